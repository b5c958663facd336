import { realpathSync } from 'node:fs';
import { missingIdentity } from '../context.ts';
import { Git, nulTerminated } from './git.ts';
import { findRepository } from './location.ts';
import { listUntracked } from './untracked.ts';

const NEVER_COMMITTED = ['.env', '.env.*', '*.env', '.cloop'];
const TEMPLATES = ['!.env.example', '!.env.sample', '!.env.template'];

/** False too for a folder that the repository around it ignores. */
export async function isRepository(dir: string): Promise<boolean> {
  return (await findRepository(dir)) !== null;
}

/** The top of the repository, if `dir` lies below it. */
export async function repositoryAbove(dir: string): Promise<string | null> {
  const found = await findRepository(dir);
  return found?.prefix ? found.top : null;
}

/** `git init`, and a first commit of the files that are there, less dependency folders and `.env` files. */
export async function initRepository(dir: string): Promise<void> {
  if (await isRepository(dir)) return;
  const git = new Git(realpathSync(dir));
  await git.run(['init', '--quiet']);
  const paths = await listUntracked(git, [...NEVER_COMMITTED, ...TEMPLATES]);
  if (paths.length === 0) return;
  await git.run(['update-index', '--add', '-z', '--stdin'], { input: nulTerminated(paths) });
  await git.run(['commit', '--quiet', '-m', 'Add the existing files'], { env: await missingIdentity(git) });
}
