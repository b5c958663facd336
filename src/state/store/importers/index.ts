/** Imports a plan in any supported format. The format is detected from the content, with the file name as a hint. */
import { parse as parseToml, TomlError } from 'smol-toml';
import { invalid, messageOf } from '../../model/common/errors.ts';
import { MAX_FILE_BYTES, MAX_LINES } from '../../model/common/limits.ts';
import { formatCount } from '../../model/common/text.ts';
import type { Located } from '../../model/common/values.ts';
import { plainLines, readDocument, readTitled, tooLarge, withoutTitle } from '../../model/formats/document.ts';
import { isTaskNumber, type MarkedPlan, planIn } from '../../model/formats/plan-file.ts';
import { beads } from './beads.ts';
import { closedLoop } from './closedloop.ts';
import { csv } from './csv.ts';
import { looksLikeTable } from './csv-table.ts';
import { field, type Importer, type ImportOptions, paragraphs, type Translation } from './format.ts';
import { githubIssues } from './github.ts';
import { goCloopExport, planInStatus } from './go-cloop.ts';
import { markdown } from './markdown.ts';
import { ralphFeatures, ralphStories } from './ralph.ts';
import { taskMaster } from './task-master.ts';

export type { ImportOptions };

export interface Imported extends MarkedPlan {
  /** The format that was recognised. */
  format: string;
  /** The file has an explicit goal. Otherwise the goal comes from a title or summary, and only suits a new project. */
  states_goal: boolean;
  /** What was left out or had to be interpreted. */
  notes: string[];
}

const IMPORTERS: Importer[] = [goCloopExport, ralphStories, closedLoop, beads, ralphFeatures, githubIssues, taskMaster];

export function importPlan(given: string, source: string, options: ImportOptions = {}): Imported {
  if (given.length > MAX_FILE_BYTES) throw tooLarge(source);
  const text = plainLines(given);
  if (text.trim() === '') throw invalid(`${source} is empty. A plan needs at least one task.`);
  const plan = fromText(text, source, options);
  if (options.tag !== undefined && !plan.format.startsWith('Task Master'))
    throw invalid(`--tag is for Task Master's files, and ${source} is ${plan.format}. Leave it out.`);
  if (plan.tasks.length > 0) return plan;
  throw invalid(
    `${source} has no tasks. Give it a "tasks:" list with a "title:" for each, or lines such as "- [ ] Add a login page".`,
  );
}

function fromText(text: string, source: string, options: ImportOptions): Imported {
  const table = isTable(text, source);
  if (!table && !isMarkdown(text, source)) return fromData(text, source, options);
  if (text.split('\n', MAX_LINES + 1).length > MAX_LINES)
    throw invalid(`${source} has more than ${formatCount(MAX_LINES)} lines, the most that cloop reads. Split it.`);
  if (table) return { ...validated(csv(text, source), source), states_goal: false };
  const translation = markdown(text, source);
  return { ...validated(translation, source, translation.ours ? options.existing : []), states_goal: translation.ours };
}

function fromData(text: string, source: string, options: ImportOptions): Imported {
  const document = planInStatus(readData(text, source));
  for (const importer of IMPORTERS) {
    const translation = importer(document, options);
    if (!translation) continue;
    const plan = validated(translation, source);
    return {
      ...plan,
      warnings: [...(document.warnings ?? []), ...plan.warnings],
      states_goal: importer === goCloopExport,
    };
  }
  return { ...planIn(document, source, options.existing), format: 'a cloop plan', states_goal: true, notes: [] };
}

function validated(
  { name, goal, drafts, notes }: Translation,
  source: string,
  existing?: readonly number[],
): Omit<Imported, 'states_goal'> {
  const renumbered = drafts.some(({ fields: { id } }) => id && !isTaskNumber(id));
  // Record each task's original id, since descriptions refer to other tasks by it.
  const tasks = drafts.map(({ fields }) =>
    renumbered && fields.id
      ? { ...fields, description: paragraphs(fields.description, `Imported as ${fields.id}.`) }
      : fields,
  );
  const where: Located['where'] = ([, index]) => drafts[Number(index)]?.where() ?? source;
  return { ...planIn({ value: { goal, tasks }, where }, source, existing), format: name, notes };
}

function isTable(text: string, source: string): boolean {
  if (/\.[ct]sv$/i.test(source)) return true;
  return !/\.(jsonl?|ndjson|ya?ml|toml|md|markdown)$/i.test(source) && looksLikeTable(text);
}

function isMarkdown(text: string, source: string): boolean {
  if (/\.(jsonl?|ndjson|ya?ml|toml)$/i.test(source)) return false;
  if (/^(([-*+]|\d+[.)]) *)?\[[ xX-]\] /m.test(text)) return true;
  const data = /^(["']?(tasks|userStories|goal)["']?:|\[\[tasks\]\]|- +(id|title):)|^[ \t]*(\{\s*["\w]|\[\s*[{\]])/im;
  // A .md file may quote data further down, so it counts as data only if it starts with a JSON or YAML fence.
  if (!/\.(md|markdown)$/i.test(source)) return !data.test(text);
  return !/^\s*```(json|ya?ml)/i.test(text);
}

function readData(text: string, source: string): Located {
  if (/\.toml$/i.test(source) || /^\[\[tasks\]\]/m.test(text)) return readToml(text, source);
  const rows = withoutTitle(text)
    .body.split('\n')
    .map((row, index) => ({ row: row.trim(), line: index + 1 }))
    .filter(({ row }) => row !== '' && !row.startsWith('#'));
  if (rows.length > 1 && /^\{.*\}$/.test(rows[0]?.row ?? '')) return readJsonLines(rows, source);
  const document = readTitled(text, source);
  const loneIssue = field(document.value, 'issue_type') ?? field(document.value, 'number');
  return loneIssue ? { value: [document.value], where: (path) => document.where(path.slice(1)) } : document;
}

function readJsonLines(rows: { row: string; line: number }[], source: string): Located {
  const value = rows.map(({ row, line }): unknown => {
    try {
      JSON.parse(row);
      // `JSON.parse` alone would round a long id, and accept a key that is given twice.
      return readDocument(row, source).value;
    } catch (error) {
      const cause = messageOf(error).split('\n')[0]?.replace(`${source}:1: `, '');
      throw invalid(`${source}:${line}: this line is not valid JSON (${cause}). Correct or remove it.`);
    }
  });
  return { value, where: ([index]) => `${source}:${rows[Number(index)]?.line ?? 1}` };
}

function readToml(text: string, source: string): Located {
  const where: Located['where'] = ([, index]) => {
    const starts = text.split('\n').flatMap((row, at) => (row.trim() === '[[tasks]]' ? at + 1 : []));
    return `${source}:${starts[Number(index)] ?? 1}`;
  };
  try {
    // The round trip through JSON turns TOML dates into strings.
    return { value: JSON.parse(JSON.stringify(parseToml(text))), where };
  } catch (error) {
    const line = error instanceof TomlError ? error.line : 1;
    throw invalid(`${source}:${line}: this is not valid TOML. ${messageOf(error).split('\n')[0]}.`);
  }
}
