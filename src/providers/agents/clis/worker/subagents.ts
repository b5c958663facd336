import { join } from 'node:path';
import type { Spend } from '../../../../machine/ports.ts';
import { PLAIN_ID } from '../records.ts';
import { UNKNOWN_SPEND } from '../spend.ts';
import type { CliAttempt } from './launch.ts';

const TIMEOUT_MS = 60_000;
const MAX_BYTES = 64_000_000;

/** Asks a CLI for each finished subagent's usage, when neither its stream nor its record has it. */
export class Subagents {
  private asked = 0;
  private queue = Promise.resolve();

  constructor(private readonly attempt: CliAttempt) {}

  /** `finished` lists every subagent that has finished so far. One that was given more work appears again. */
  count(finished: readonly string[]): void {
    for (const id of finished.slice(this.asked)) {
      this.queue = this.queue.then(async () => {
        const spend = await this.ask(id).catch(() => undefined);
        this.attempt.meter.setSubagent(id, spend ?? UNKNOWN_SPEND);
      });
    }
    this.asked = finished.length;
  }

  counted(): Promise<void> {
    return this.queue;
  }

  private async ask(id: string): Promise<Spend | undefined> {
    const { agent, folder, exec, env, meter } = this.attempt;
    const { subagents } = agent.cli;
    if (!subagents || !PLAIN_ID.test(id)) return undefined;
    const file = join(folder, 'subagent.json');
    // Redirect to a file: a program that exits quickly can leave long output unflushed in a pipe.
    const argv = ['/bin/sh', '-c', 'exec "$@" > "$0"', file, agent.argv[0], ...subagents.args(id)];
    await this.attempt.run({ argv, env, timeout_ms: TIMEOUT_MS });
    return subagents.spend((await exec.readFile(file, MAX_BYTES)) ?? '', meter.since);
  }
}
