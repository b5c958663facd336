import { isAbsolute, relative, resolve } from 'node:path';
import { digestOf } from '../../state/model/common/digest.ts';
import { invalid } from '../../state/model/common/errors.ts';
import type { Spec } from '../../state/model/plan/spec.ts';
import type { Project } from '../../state/model/project.ts';
import { readText } from '../../state/store/disk.ts';
import type { Layout } from '../../state/store/layout.ts';
import { readInput } from './files.ts';

/** The spec in this file, and the goal that its title suggests. */
export async function readSpec({ root }: Layout, file: string): Promise<{ spec: Spec; goal: string }> {
  if (file === '-')
    throw invalid('A spec has to be a file, so that changes to it can be noticed. Save it, and name that file.');
  const text = await readInput(file);
  if (!text.trim()) throw invalid(`${file} is empty. Write the spec there first.`);
  const { readLines, refuseUnclear } = await import('../../state/model/formats/markdown.ts');
  refuseUnclear(readLines(text), file);
  const { readCriteria, titleOf } = await import('../../state/model/formats/spec-criteria.ts');
  const inside = relative(root, resolve(file));
  const path = inside.startsWith('..') || isAbsolute(inside) ? resolve(file) : inside;
  const spec = { path, digest: digestOf(readText(file) ?? text), ...readCriteria(text, null) };
  return { spec, goal: `Build what ${path} describes: ${titleOf(text)}` };
}

/** Warns that the spec has changed. Read-only commands leave it to the next run to apply the change. */
export function specWarnings({ root }: Layout, { spec }: Project): string[] {
  if (!spec) return [];
  const text = readText(resolve(root, spec.path));
  if (text === null) return [`The spec ${spec.path} is gone. Its criteria still hold, as they were last read.`];
  return digestOf(text) === spec.digest
    ? []
    : [`The spec ${spec.path} has changed since it was last read. The next run takes that in.`];
}
