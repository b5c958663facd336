/** What `cloop learn` does to a folder of learnings. None of it needs the host. */

import { join } from 'node:path';
import { invalid } from '../../state/model/common/errors.ts';
import { flagOf, type Pattern, patternProblem, sameLesson } from '../../state/model/run/learning.ts';
import { readText, writeWhole } from '../../state/store/disk.ts';
import { cloopHome, type Layout, settingsOwner } from '../../state/store/layout.ts';
import { LearningFolder } from '../../state/store/learnings.ts';
import { parsePatterns, teamFileText } from '../../state/store/shared-learnings.ts';
import { readInput } from './files.ts';
import { projectRedactor, redactorFor } from './setup/keys.ts';

/** The project's learnings, or with no project the user's own. */
export function learningsIn(layout: Layout | null): LearningFolder {
  return new LearningFolder(layout ? settingsOwner(layout).dir : cloopHome());
}

export function teamFileOf({ dir }: Layout): string {
  return join(dir, 'learnings', 'team.yaml');
}

/** Throws if the learning holds code or is too long. */
export async function soundPattern(layout: Layout | null, { text, paths }: Pattern): Promise<Pattern> {
  const problem = patternProblem(text);
  if (problem) throw invalid(problem);
  const redactor = layout ? await projectRedactor(layout) : redactorFor(cloopHome());
  return redactor.data({ text: text.trim(), paths });
}

/** Adds the learnings that have helped to a shared file. It removes nothing from that file. */
export function push(folder: LearningFolder, file: string): number {
  const shared = parsePatterns(readText(file) ?? '', file);
  if (/\.toon$/i.test(file)) throw invalid('cloop reads TOON and does not write it. Name a .yaml file.');
  const fresh = folder
    .all()
    .filter((each) => flagOf(each) !== 'unhelpful' && !shared.some(({ text }) => sameLesson(text, each.text)));
  if (fresh.length > 0) writeWhole(file, teamFileText([...shared, ...fresh]), { durable: true });
  return fresh.length;
}

export async function pull(folder: LearningFolder, file: string): Promise<{ added: number; refused: string[] }> {
  const patterns = parsePatterns(await readInput(file), file);
  const refused = patterns.flatMap(({ text }) => {
    const problem = patternProblem(text);
    return problem ? `Left out "${text.slice(0, 40)}…". ${problem}` : [];
  });
  const before = folder.all().length;
  for (const pattern of patterns) if (!patternProblem(pattern.text) && !folder.twinOf(pattern)) folder.add(pattern);
  folder.prune();
  return { added: Math.max(0, folder.all().length - before), refused };
}
