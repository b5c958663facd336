import type { WorkerEnding, WorkerResult } from '../../machine/ports.ts';
import { oneLine } from '../../state/model/text.ts';
import { eventOn, Lines } from '../clis/json-lines.ts';
import type { Progress, StreamReader } from '../clis/types.ts';
import type { Attempt } from './attempt.ts';
import { describeExit, type Exit, untilGone } from './exit.ts';
import { type Agent, neverStarted, withStdin } from './launch.ts';
import { activityOf, render } from './render.ts';

/** How long a CLI that has given its result may take to exit, before it is ended and the result kept. */
const GRACE_MS = 2000;
const STRAY_LINES = 8;

/** Runs an agent CLI without its UI, and shows its events in the pane as text. */
export async function runHeadless(agent: Agent, attempt: Attempt): Promise<WorkerResult> {
  const { site, terminal, signal } = attempt;
  const launch = agent.cli.headless({ ...agent, env: { ...process.env, ...site.env } });
  const stream = new Stream(agent.cli.reader(), attempt);
  let grace: NodeJS.Timeout | undefined;

  const child = terminal.spawn({
    argv: withStdin(attempt.promptFile, [...agent.argv, ...launch.args]),
    cwd: site.dir,
    env: { ...site.env, ...launch.env },
    onOutput(data) {
      stream.push(data);
      const outcome = stream.reader.outcome();
      if (outcome) grace ??= setTimeout(() => void child.end(), outcome.kind === 'refused' ? 0 : GRACE_MS);
    },
  });
  const exit = await untilGone(child, signal);
  clearTimeout(grace);
  stream.push('\n');

  const ending: WorkerEnding = signal.aborted ? { kind: 'stopped' } : endingOf(agent, stream, exit);
  return { ending, usage: stream.reader.usage(), exit_code: exitCode(ending, exit) };
}

function endingOf({ cli }: Agent, stream: Stream, exit: Exit): WorkerEnding {
  const outcome = stream.reader.outcome();
  if (outcome) return outcome;
  const printed = stream.stray.join('\n');
  if (!stream.started && !exit.signal) return neverStarted(cli, exit, printed);
  return { kind: 'crashed', message: `${cli.title} ${describeExit(exit)} without a result.\n${printed}`.trim() };
}

/** A turn that ended well is a success, even if cloop then had to end the process. */
function exitCode(ending: WorkerEnding, exit: Exit): number | null {
  return ending.kind === 'message' ? 0 : exit.exit_code;
}

/** The CLI's output, on its way to the reader and the pane. */
class Stream {
  started = false;
  /** The last lines that were no events: what the CLI wrote to stderr. */
  stray: string[] = [];
  private readonly lines = new Lines();

  constructor(
    readonly reader: StreamReader,
    private readonly attempt: Attempt,
  ) {}

  push(data: string): void {
    for (const line of this.lines.push(data)) {
      const event = eventOn(line);
      this.started ||= event !== undefined;
      for (const progress of event === undefined ? this.readStray(line) : this.reader.read(event)) this.show(progress);
    }
  }

  private readStray(line: string): Progress[] {
    const text = oneLine(line, 500);
    if (text === '') return [];
    this.stray = [...this.stray, text].slice(-STRAY_LINES);
    return [{ kind: 'notice', text }];
  }

  private show(progress: Progress): void {
    const { terminal, job, site } = this.attempt;
    terminal.print(render(progress, site.dir));
    const activity = activityOf(progress, site.dir);
    if (activity) job.onActivity(activity);
  }
}
