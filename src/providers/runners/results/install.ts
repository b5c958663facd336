/** Puts the hooks into a folder, and makes a check's shell load them. */

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import hook from './hooks/hook.cjs?raw';
import jest from './hooks/jest.cjs?raw';
import mocha from './hooks/mocha.cjs?raw';
import nodeTest from './hooks/node-test.cjs?raw';
import packageScripts from './hooks/package-scripts.cjs?raw';
import record from './hooks/record.cjs?raw';
import recorder from './hooks/recorder.py?raw';
import shim from './hooks/shim.sh?raw';
import sitecustomize from './hooks/sitecustomize.py?raw';
import vitest from './hooks/vitest.cjs?raw';
import { SHIMS, type Shimmed } from './records.ts';

const FILES = {
  'hook.cjs': hook,
  'jest.cjs': jest,
  'mocha.cjs': mocha,
  'node-test.cjs': nodeTest,
  'package-scripts.cjs': packageScripts,
  'record.cjs': record,
  'vitest.cjs': vitest,
  'python/recorder.py': recorder,
  'python/sitecustomize.py': sitecustomize,
};

const QUOTED = String.raw`\\.|'[^']*'|"(?:\\.|[^"\\])*"`;
const BEFORE_COMMAND = String.raw`(?:^|[;&|(\n])\s*(?:(?:export|env|cross-env|\w+=[^\s'";&|]*) +)*`;
/** Matches quoted text, to skip it, or an assignment that would drop a hook. The second group is set if that is empty. */
const ASSIGNMENT = String.raw`${QUOTED}|${BEFORE_COMMAND}(NODE_OPTIONS|PYTHONPATH)=(?!~)((?=\s|$))?`;

/** What is prepended to each environment variable. */
function additionsFor(folder: string): Record<string, { text: string; separator: string }> {
  const path = (name: string): string => (/\s/.test(folder) ? `"${join(folder, name)}"` : join(folder, name));
  return {
    NODE_OPTIONS: { text: `--require ${path('hook.cjs')}`, separator: ' ' },
    PYTHONPATH: { text: join(folder, 'python'), separator: ':' },
    // A fallback for when PYTHONPATH is replaced where cloop cannot see it. If the hook does load, it removes this
    // before pytest reads it.
    PYTEST_ADDOPTS: {
      text: `--junitxml=${path('runs/pytest.xml')} --override-ini=junit_family=xunit1`,
      separator: ' ',
    },
    PATH: { text: join(folder, 'bin'), separator: ':' },
  };
}

/**
 * Returns the script to run in place of `script`. It is unchanged if the folder's name cannot be quoted in the
 * variables.
 */
export function installHooks(folder: string, script: string, programs: readonly Shimmed[]): string {
  if (/['"\\:$`\n]/.test(folder)) return script;
  const additions = additionsFor(folder);
  const entries = Object.entries(additions);
  const write = (name: string, text: string): void => writeFileSync(join(folder, name), text, { mode: 0o700 });

  for (const name of ['bin', 'python', 'runs']) mkdirSync(join(folder, name), { recursive: true });
  for (const [name, text] of Object.entries(FILES)) write(name, text);
  write('settings.json', JSON.stringify({ additions, assignment: ASSIGNMENT }));
  const removals = entries.map(([name, { text, separator }]) => `remove ${name} '${text}' '${separator}';`);
  for (const name of programs)
    write(
      `bin/${name}`,
      `#!/bin/sh\nfolder='${folder}'\nunhook() { ${removals.join(' ')} }\n${shim}\n${SHIMS[name].shim}`,
    );
  const exports = entries
    .filter(([name]) => name !== 'PATH' || programs.length > 0)
    .map(([name, { text, separator }]) => `export ${name}='${text}'"\${${name}:+${separator}$${name}}"\n`);
  // If cloop itself runs under `node --test`, the hook would take every Node process for a test file.
  write('env.sh', `unset NODE_TEST_CONTEXT\n${exports.join('')}`);

  const keepHook = (match: string, name?: string, empty?: string): string => {
    const addition = additions[name ?? ''];
    return addition ? `${match}'${addition.text}${empty === undefined ? addition.separator : ''}'` : match;
  };
  const kept = script.includes('<<') ? script : script.replace(new RegExp(ASSIGNMENT, 'g'), keepHook);
  // Only the check's shell can tell whether a sandbox hides the folder. If it does, NODE_OPTIONS would stop Node from
  // starting.
  return `if [ -w '${folder}/runs' ]; then . '${folder}/env.sh'; fi; ${kept}`;
}
