import { onCleanUp, Place, PRELUDE } from './place.mjs';
import { end } from './processes.mjs';

export const INSTANT = 'mark $id; echo $id > $id.txt';

/** Independent tasks, each with a check that only its worker's file satisfies. */
export function plainTasks(count) {
  return Array.from({ length: count }, (_, index) => {
    const id = index + 1;
    return { id, title: `Chore-${id}`, checks: [`test -f ${id}.txt`] };
  });
}

/** A cloop project with a plan and a scripted worker, which finds its task in `$id`. */
export class CloopProject extends Place {
  constructor(setting, tasks, worker = INSTANT) {
    super();
    this.argv = [process.execPath, setting.cloop];
    const command = {
      worker: this.write('../home/worker', `${PRELUDE}id=$CLOOP_TASK_ID\n${worker}\n`),
      model: 'false',
    };
    const noModel = { critics: [], learnings: { enabled: false }, verify: { judges: [] } };
    this.write('../home/.cloop/config.yaml', JSON.stringify({ provider: 'command', command, ...noModel }));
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
