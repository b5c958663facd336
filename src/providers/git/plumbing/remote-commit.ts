/** `git commit` in a box. It leaves the workspace's git directory as if it had run here. */
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Executor, ProgramResult } from '../../../machine/ports.ts';
import { readLine } from './disk.ts';
import type { Git } from './git.ts';
import { CLOOP_IDENTITY } from './refs.ts';
import { WRITE_TREE } from './trees.ts';

const PACK = ['pack-objects', '-q', '--revs', '--stdout', '--missing=allow-any'];
/** `$0` is the lent folder. The command gets the script's stdin. */
const SCRIPT = `before=$(git rev-parse -q --verify HEAD)
git unpack-objects -q < "$0/staged.pack" || exit
message=$(git rev-parse --git-path COMMIT_EDITMSG); rm -f "$message"
"$@"; code=$?
[ ! -e "$message" ] || : > "$0/reached-message"
after=$(git rev-parse -q --verify HEAD)
if [ "$after" != "$before" ]; then
  echo "$after" > "$0/head"
  printf '%s\\n' "$after" \${before:+^$before} | git ${PACK.join(' ')} > "$0/made.pack"
fi
exit $code`;

export function commitInBox(
  git: Git,
  exec: Executor,
  request: Parameters<Executor['run']>[0],
  signal: AbortSignal,
): Promise<ProgramResult> {
  return exec.withFolder(async (folder) => {
    const lent = (name: string): string => join(folder, name);
    const { GIT_INDEX_FILE: index = '', GIT_TRACE: trace } = request.env ?? {};
    const [staged, head] = await Promise.all([
      git.onIndex(index).run(WRITE_TREE),
      git.ask(['rev-parse', '-q', '--verify', 'HEAD^{tree}']),
    ]);
    writeFileSync(lent('staged.pack'), await git.bytes(PACK, { input: `${staged}\n${head ? `^${head}\n` : ''}` }));
    copyFileSync(index, lent('index'));
    const env = { ...request.env, GIT_INDEX_FILE: lent('index'), GIT_TRACE: trace && lent('trace') };
    const result = await exec.run({ ...request, argv: ['sh', '-c', SCRIPT, folder, ...request.argv], env }, signal);

    copyFileSync(lent('index'), index);
    if (trace && existsSync(lent('trace'))) copyFileSync(lent('trace'), trace);
    if (existsSync(lent('reached-message'))) writeFileSync(join(git.gitDir ?? '', 'COMMIT_EDITMSG'), '');
    const made = readLine(lent('head'));
    if (made && /^[0-9a-f]+$/.test(made)) {
      await git.run(['unpack-objects', '-q'], { input: readFileSync(lent('made.pack')) });
      await git.run(['update-ref', 'HEAD', made], { env: CLOOP_IDENTITY.COMMITTER });
    }
    return result;
  });
}
