/** The files through which learnings travel: a team's own in git, and ClosedLoop's TOON. */

import { stringify } from 'yaml';
import * as z from 'zod';
import { invalid } from '../model/common/errors.ts';
import { validate } from '../model/common/values.ts';
import { conform } from '../model/formats/conform.ts';
import { readDocument } from '../model/formats/document.ts';
import { LEARNING_FORMAT, type Pattern } from '../model/run/learning.ts';
import { refuseNewer } from './stored.ts';

const TOON_HEADER = /^\s*patterns\[\d*\]\{(.*)\}:\s*$/m;

const teamFileSchema = z.object({
  patterns: z.array(z.object({ text: z.string().trim(), paths: z.array(z.string()).default([]) })).default([]),
});

export function parsePatterns(text: string, source: string): Pattern[] {
  if (TOON_HEADER.test(text)) return parseToon(text, source);
  const document = readDocument(text, source);
  const value = conform(document, teamFileSchema);
  refuseNewer(value, LEARNING_FORMAT, source);
  return validate(teamFileSchema, value ?? {}, document).patterns;
}

/** Without counts, which differ from one checkout to the next and would make every push a conflict. */
export function teamFileText(patterns: readonly Pattern[]): string {
  const file = { format: LEARNING_FORMAT, patterns: patterns.map(({ text, paths }) => ({ text, paths })) };
  return `# Shared with: cloop learn push. Taken in with: cloop learn pull\n${stringify(file, { lineWidth: 0 })}`;
}

/** ClosedLoop's writer escapes quotes as CSV does and its docs as JSON does, so no strict TOON reader accepts both. */
function parseToon(text: string, source: string): Pattern[] {
  const lines = text.split(/\r\n?|\n/);
  const start = lines.findIndex((line) => TOON_HEADER.test(line));
  const column = (TOON_HEADER.exec(lines[start] ?? '')?.[1] ?? '')
    .split(',')
    .findIndex((name) => name.trim() === 'summary');
  return lines.flatMap((line, index) => {
    if (index <= start || /^\s*(#|$)/.test(line)) return [];
    const cell = [...line.trim().matchAll(/(?:^|,)(?:"((?:\\.|""|[^"])*)"|([^,]*))/g)][column];
    const summary = cell?.[1]?.replace(/""|\\(.)/g, (_, escaped = '"') => escaped) ?? cell?.[2];
    if (!summary) throw invalid(`${source}:${index + 1}: this row has no summary. Correct it or remove it.`);
    return { text: summary.trim(), paths: [] };
  });
}
