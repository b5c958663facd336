import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../../../src/state/store/layout.ts';
import { setEnv } from '../../support/agents.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

/** Stands in for the system's keychain under both of its names, so that no test reaches the real one. */
export function keychain(script: string) {
  return { 'bin/secret-tool': `#!/bin/sh\n${script}\n`, 'bin/security': `#!/bin/sh\n${script}\n` };
}

export const NO_KEYCHAIN = keychain('exit 1');

export const KEYCHAIN = keychain(`echo "$@" >> "$HOME/keychain-args"
[ -e "$HOME/locked" ] && exit 1
case $1 in
  store) cat > "$HOME/vault-$6" ;;
  -i) read -r _ _ _ _ _ account _ hex; node -e 'process.stdout.write(Buffer.from(process.argv[1], "hex"))' "$hex" > "$HOME/vault-$account" ;;
  lookup | find-generic-password) cat "$HOME/vault-$5" ;;
  clear | delete-generic-password) rm "$HOME/vault-$5" ;;
esac`);

/** A folder and a home for this process. `committed` makes the folder a repository that tracks its files. */
export function place(files = {}, { home: homeFiles = {}, committed = false } = {}) {
  const [root, home] = [scratchDir(), scratchDir()];
  writeFiles(root, files);
  writeFiles(home, { ...NO_KEYCHAIN, ...homeFiles });
  const inherited = Object.keys(process.env).filter((name) =>
    /^(CLOOP|ANTHROPIC|CLAUDE|OPENAI|OLLAMA|CODEX)_/.test(name),
  );
  setEnv({
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    HOME: home,
    PATH: `${home}/bin:${process.env.PATH}`,
  });
  if (committed) execFileSync('sh', ['-c', 'git init -q && git add -Af'], { cwd: root });
  const reader = (dir: string) => (path: string) =>
    existsSync(join(dir, path)) ? readFileSync(join(dir, path), 'utf8') : null;
  return { layout: layoutOf(root, join(home, '.cloop')), root, home, read: reader(root), readHome: reader(home) };
}
