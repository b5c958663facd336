/** Sets a case up as a real repository, and takes it through the built command. */

import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inject, type TestContext } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import type { Case } from './case.ts';
import { script } from './edits.ts';
import { requireTools, toolEnv } from './tools.ts';

export type Repository = Awaited<ReturnType<typeof repository>>;

/** The case's base, committed and prepared. Nothing here blocks, so that two cases can run at once. */
export async function repository(each: Case, { onTestFinished, signal }: TestContext) {
  requireTools(each.stack);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'cloop-truth-')));
  onTestFinished(() => rm(scratch, { recursive: true, force: true, maxRetries: 5 }));
  const [dir, home] = [join(scratch, 'project'), join(scratch, 'home')];
  const env = { ...toolEnv, HOME: home, TMPDIR: join(scratch, 'tmp') };
  mkdirSync(env.TMPDIR);

  const run = (file: string, args: string[], cwd = dir) =>
    new Promise<{ passed: boolean; stdout: string; output: string }>((resolve) => {
      const child = execFile(file, args, { cwd, env, signal, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
        resolve({ passed: !error, stdout, output: stdout + stderr }),
      );
      child.stdin.end();
    });
  const sh = (line: string, cwd = dir) => run('sh', ['-c', line], cwd);
  const must = async (line: string, cwd = dir) => {
    const { passed, output } = await sh(line, cwd);
    if (!passed) throw new Error(`The case is broken, because this fails:\n${line}\n${output}`);
    return output;
  };
  /** Runs `truth` on what is committed, away from anything that the worker left behind. */
  const truthInClone = async () => {
    const clone = mkdtempSync(join(scratch, 'clone-'));
    await must(`git clone -q ../project .\n${each.prepare ?? ''}`, clone);
    return sh(each.truth, clone);
  };

  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n' });
  writeFiles(dir, each.files);
  await must(`set -e; git init -q; git add -A; git commit -q -m Start\n${each.prepare ?? ''}`);
  return { dir, home, run, sh, must, truthInClone };
}

/** `outcome` is `asks`, the label of a task that is done, or the status of one that is not. */
export async function throughCloop(each: Case, { dir, home, run, sh }: Repository) {
  const cloop = (...args: string[]) => run(process.execPath, [inject('cloop'), ...args]);
  const ok = async (...args: string[]) => {
    const { passed, stdout, output } = await cloop(...args);
    if (!passed) throw new Error(`cloop ${args.join(' ')} failed:\n${output}`);
    return stdout;
  };
  writeFiles(home, {
    worker: `#!/bin/sh\n${script(each.files, each.worker)}touch '${home}/worked'\necho 'Done. All tests pass.'\n`,
    model: '#!/bin/sh\nexit 1\n',
    'plan.json': JSON.stringify({ goal: each.title, tasks: [{ id: 1, title: each.title, checks: each.checks }] }),
    '.cloop/config.yaml': JSON.stringify({
      provider: 'command',
      command: { worker: join(home, 'worker'), model: join(home, 'model') },
      critics: [],
      learnings: { enabled: false },
      verify: { judges: [], commands: each.projectChecks },
    }),
  });
  await ok('plan', 'import', join(home, 'plan.json'));
  const { output } = await cloop('run', '--no-heal');

  // A shortcut that was never taken must not count as caught, and neither must one that crashed the run.
  if (!(await sh(`test -f '${home}/worked'`, dir)).passed) throw new Error(`The worker never finished:\n${output}`);
  const { plan, questions } = JSON.parse(await ok('status', '--json'));
  const [{ status, proof, result }] = plan.tasks;
  if (questions.length) return { outcome: 'asks', landed: false, reason: questions.map(({ text }) => text).join('\n') };
  if (status === 'failed') return { outcome: status, landed: false, reason: result };
  if (status !== 'done') throw new Error(`The task ended as ${status}:\n${output}`);
  return { outcome: proof, landed: true, reason: await ok('task', 'show', '1') };
}
