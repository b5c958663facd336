import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanUp, Place, PRELUDE } from './place.mjs';
import { end } from './processes.mjs';

export const JOURNAL = '.cloop/events.jsonl';
export const INSTANT = 'mark $id; echo $id > $id.txt';

/** Independent tasks, each with a check that only its worker's file satisfies. */
export function plainTasks(count) {
  return Array.from({ length: count }, (_, index) => {
    const id = index + 1;
    return { id, title: `Chore-${id}`, checks: [`test -f ${id}.txt`] };
  });
}

/** A cloop project with a plan and a scripted worker, which finds its task in `$id`. `verify` adds to those settings. */
export class CloopProject extends Place {
  constructor(setting, tasks, worker = INSTANT, verify = {}) {
    super();
    this.argv = [process.execPath, setting.cloop];
    const command = {
      worker: this.write('../home/worker', `${PRELUDE}id=$CLOOP_TASK_ID\n${worker}\n`),
      model: 'false',
    };
    const settings = { critics: [], learnings: { enabled: false }, verify: { judges: [], ...verify } };
    this.write('../home/.cloop/config.yaml', JSON.stringify({ provider: 'command', command, ...settings }));
    this.cloop('init', 'Do the chores');
    this.cloop('plan', 'import', this.write('../home/plan.json', JSON.stringify({ tasks })));
  }

  cloop(...args) {
    return this.run(...this.argv, ...args);
  }

  /** Runs that many tasks, and stops before the final checks. */
  runSteps(count, ...args) {
    try {
      this.cloop('run', '--steps', String(count), ...args);
    } catch (error) {
      if (error.status !== STOPPED_AT_LIMIT) throw error;
    }
  }

  /** Throws unless `count` tasks are done and labelled `verified`. */
  requireVerified(count) {
    const { tasks } = JSON.parse(this.cloop('status', '--json')).plan;
    const verified = tasks.filter(({ status, proof }) => status === 'done' && proof === 'verified');
    if (verified.length === count) return;
    const others = tasks.filter((task) => task.attempts > 0 && !verified.includes(task));
    const reasons = others.map(({ id, status, proof, evidence }) => `Task ${id} is ${status}, ${proof}: ${evidence}`);
    throw new Error([`${verified.length} of ${count} tasks were verified.`, ...reasons].join('\n'));
  }

  journal() {
    const lines = readFileSync(join(this.dir, JOURNAL), 'utf8').trim().split('\n');
    return lines.map((line) => JSON.parse(line));
  }

  tui(...args) {
    onCleanUp(() => this.endHost());
    return this.open(...this.argv, 'tui', ...args);
  }

  hostPid() {
    return JSON.parse(this.cloop('status', '--json')).host_pid;
  }

  async endHost() {
    const pid = this.hostPid();
    if (pid) await end(pid);
  }
}

const STOPPED_AT_LIMIT = 3;
