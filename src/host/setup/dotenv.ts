/** The secrets in the user's `.env` files. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { parse } from 'dotenv';
import { glob } from 'tinyglobby';
import { type Secret, secretsOfDotenv } from '../../state/model/secrets.ts';

const NAMES = ['.env', '.env.*', '*.env', '.envrc', '.dev.vars'];
const SAMPLE = /\b(example|sample|template|dist|defaults?)\b[^/]*$/i;
const NOT_THE_USERS = ['node_modules', '.git', '.venv', 'venv', 'vendor', 'target', '.cache', '.claude'];
const DEEPEST = 4;
const LARGEST = 1_000_000;

export async function dotenvSecrets(root: string): Promise<Secret[]> {
  const options = { dot: true, absolute: true, followSymbolicLinks: false, onlyFiles: false, expandDirectories: false };
  const ignore = NOT_THE_USERS.map((name) => `**/${name}/**`);
  const found = await Promise.all([
    glob(
      NAMES.map((name) => `**/${name}`),
      { ...options, cwd: root, ignore, deep: DEEPEST },
    ),
    ...foldersAbove(root).map((cwd) => glob(NAMES, { ...options, cwd })),
  ]);
  const files = found.flat().map((path) => ({ path, variables: variablesIn(path) }));
  // What a sample file has too is a stand-in, or is no secret.
  const samples = new Set(files.flatMap(({ path, variables }) => (SAMPLE.test(path) ? Object.values(variables) : [])));
  return files
    .flatMap(({ path, variables }) => secretsOfDotenv(variables, relative(root, path)))
    .filter(({ value }) => !samples.has(value));
}

/** Up to the top of the repository, for a project in one of its folders. */
function foldersAbove(folder: string, passed: string[] = []): string[] {
  if (existsSync(join(folder, '.git'))) return passed;
  return dirname(folder) === folder ? [] : foldersAbove(dirname(folder), [...passed, dirname(folder)]);
}

/** What cloop cannot read, its workers cannot either. */
function variablesIn(path: string): Record<string, string> {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LARGEST ? parse(new TextDecoder().decode(readFileSync(path))) : {};
  } catch {
    return {};
  }
}
