/** Takes cloop's refs out of a repository, since they hold the user's untracked files, and keeps what they held. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Change } from '../../../state/model/proof/change.ts';
import type { Context } from '../context.ts';

/** The refs that are not under one project's id. */
const COMMON = ['displaced', 'swaps', 'rescued', 'before-git-init'];

export interface RefsExport {
  /** The names under `refs/cloop/` that are the project's own. */
  names: readonly string[];
  /** By file name, the changes that are in no commit and not in the user's files. */
  shelved: ReadonlyMap<string, Change>;
  to: string;
}

/** Writes a patch for each shelved change, and one bundle with every saved state. Returns the files. */
export async function exportRefs({ git, refs }: Context, { names, shelved, to }: RefsExport): Promise<string[]> {
  const written: string[] = [];
  mkdirSync(to, { recursive: true, mode: 0o700 });
  const plain = ['--binary', '--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
  for (const [name, { base, tree }] of shelved) {
    const { code, stdout } = await git.attempt(['diff-tree', '-r', '-p', ...plain, base, tree]);
    if (code !== 0) continue;
    writeFileSync(join(to, `${name}.patch`), stdout, { flush: true });
    written.push(`${name}.patch`);
  }

  const found = [...(await refs.read([...names, ...COMMON].map((name) => `refs/cloop/${name}`))).keys()];
  if (found.length === 0) return written;
  // Leave out what a branch holds. It stays in the repository, and would make the bundle very large.
  const input = `${found.join('\n')}\n`;
  const hasOwn = await git.run(['rev-list', '-1', '--stdin', '--not', '--branches'], { input });
  if (hasOwn)
    await git.run(['bundle', 'create', '-q', join(to, 'refs.bundle'), '--stdin', '--not', '--branches'], { input });
  await refs.moveAll(
    found.map((ref) => ({ ref, to: null })),
    'clean',
  );
  return hasOwn ? [...written, 'refs.bundle'] : written;
}
