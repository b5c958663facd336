import { checkName, type ProjectCheck } from '../../state/model/check.ts';
import type { Ports, Repository } from '../ports.ts';

const MOST_FILES = 300;
const EXCERPT_LENGTH = 4000;
const TELLING = /^(readme(\.\w+)?|agents\.md|claude\.md|package\.json|pyproject\.toml|cargo\.toml|go\.mod|makefile)$/i;

/** A first look at the repository, and the only one for a supervisor that has no tools to read with. */
export interface Overview {
  files: string[];
  unlisted: number;
  excerpts: { path: string; text: string }[];
  projectChecks: string[];
}

export function lookAround({ repository, projectChecks }: Ports): Promise<Overview> {
  return overviewOf(repository, projectChecks(repository.inPlace().files.dir));
}

export async function overviewOf(
  repository: Pick<Repository, 'listFiles' | 'readWorkingFile'>,
  projectChecks: readonly ProjectCheck[],
): Promise<Overview> {
  const all = await repository.listFiles();
  const depth = (path: string): number => path.split('/').length;
  const files = all
    .toSorted((a, b) => depth(a) - depth(b))
    .slice(0, MOST_FILES)
    .sort();
  const excerpts: Overview['excerpts'] = [];
  for (const path of all.filter((each) => TELLING.test(each))) {
    const text = (await repository.readWorkingFile(path))?.trim();
    if (text)
      excerpts.push({ path, text: text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}\n[…]` : text });
  }
  const shown = projectChecks.filter(({ hidden, unless }) => !hidden && unless === undefined);
  return { files, unlisted: all.length - files.length, excerpts, projectChecks: shown.map(checkName) };
}
