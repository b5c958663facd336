import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { processIdentity } from '../../../src/providers/process/identity.ts';
import { Processes } from '../../../src/providers/process/processes.ts';
import { createRunProgram } from '../../../src/providers/process/run-program.ts';
import { Panes } from '../../../src/providers/terminal/panes.ts';
import { Redactor } from '../../../src/state/model/config/redact.ts';
import { scratchDir } from '../../support/scratch.ts';
import { waitFor } from '../../support/wait.ts';

export const SECRET = 'made-up-secret-value';
export const never = new AbortController().signal;

/** Real processes and panes in a scratch folder, with one pane open, named `main`. */
export function rig() {
  const dir = scratchDir();
  const redactor = new Redactor();
  redactor.learn([SECRET]);
  const processTrees = new Processes({ dir: join(dir, 'records'), env: { CLOOP_WORKER: '1' } });
  const panes = new Panes({ processTrees: processTrees, redactor });
  onTestFinished(async () => {
    await panes.closeAll();
    await processTrees.close();
  });
  panes.open('main');
  return {
    dir,
    processTrees,
    panes,
    run: createRunProgram({ processTrees: processTrees, terminals: panes, redactor }),
    sh: (script: string, more = {}) => panes.terminal('main').spawn({ argv: ['sh', '-c', script], cwd: dir, ...more }),
    shown: (text: string) => waitFor(async () => (await panes.log('main')).text.includes(text), text),
  };
}

export const alive = (pid: number) => processIdentity(pid) !== null;

/** The pids that a script writes to files of these names. */
export function pidsIn(dir: string, ...names: string[]): Promise<number[]> {
  const read = (file: string) => existsSync(file) && Number(readFileSync(file, 'utf8'));
  return Promise.all(names.map((name) => waitFor(() => read(join(dir, name)), `the pid in ${name}`)));
}

/** A command that starts `sleep` in a new session, writes its pid to `file`, and exits. */
export function daemon(file: string, env = 'process.env') {
  const start = `child_process.spawn("/bin/sleep", ["120"], { detached: true, stdio: "ignore", env: ${env} })`;
  return `"${process.execPath}" -e 'const child = ${start}; fs.writeFileSync("${file}", String(child.pid)); child.unref()'`;
}
