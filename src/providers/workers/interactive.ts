import { join } from 'node:path';
import type { WorkerEnding, WorkerResult } from '../../machine/ports.ts';
import { usageOf } from '../../state/model/usage.ts';
import type { AgentCli, AgentUi, Env } from '../clis/types.ts';
import type { Attempt } from './attempt.ts';
import { Attention } from './attention.ts';
import { describeExit, type Exit, exitedCleanly, untilGone } from './exit.ts';
import { HOOK_COMMAND, HookFile } from './hook-file.ts';
import { type Agent, neverStarted, withStdin } from './launch.ts';
import { activityLine, render } from './render.ts';
import { readStateReport, STATE_OSC, Turn } from './turn.ts';

/** Runs an agent CLI with its own UI in the pane, until its turn is over and the user has let go of the keyboard. */
export async function runInteractive(agent: Agent, ui: AgentUi, attempt: Attempt): Promise<WorkerResult> {
  const { site, terminal, signal } = attempt;
  const env = { ...process.env, ...site.env };
  const since = new Date();
  const turn = new Turn();
  const exit = await follow(agent, ui, attempt, env, turn);

  const usage = turn.deaf ? usageOf(0, 0, null) : await ui.usage([...turn.transcripts], env, since);
  const ending = signal.aborted
    ? { kind: 'stopped' as const }
    : endingOf(agent.cli, turn, exit, await terminal.tail(5));
  if (ending.kind !== 'message') return { ending, usage, exit_code: exit.exit_code };
  // The UI took its screen with it.
  terminal.print(render({ kind: 'text', text: ending.text }, site.dir));
  return { ending, usage, exit_code: 0 };
}

/** Starts the UI and keeps `turn` up to date until it is gone. cloop never presses a key in it. */
async function follow(agent: Agent, ui: AgentUi, attempt: Attempt, env: Env, turn: Turn): Promise<Exit> {
  const { job, site, terminal, promptFile } = attempt;
  const finished = new AbortController();
  const attention = new Attention({ onWaiting: (is) => job.onWaiting(is), onFinished: () => finished.abort() });
  const stop = AbortSignal.any([attempt.signal, finished.signal]);
  const hooks = new HookFile(join(attempt.folder, 'hooks.jsonl'), update);
  const listeners: (() => void)[] = [];

  function readHooks(): void {
    for (const event of hooks.read().map(ui.readHook)) if (event) turn.onHook(event);
  }

  function update(): void {
    if (stop.aborted) return;
    readHooks();
    attention.update(turn.status, terminal.typing);
  }

  function onReport(payload: string): void {
    const report = readStateReport(payload);
    if (!report || stop.aborted) return;
    // A hook has run by the time the state that follows from it is reported.
    readHooks();
    turn.onState(report.state);
    if (report.state === 'working' || report.message) job.onActivity(activityLine(report.message || 'Working'));
    update();
  }

  try {
    const launch = ui.launch({ ...agent, env, promptFile, hook: HOOK_COMMAND });
    const argv = [...agent.argv, ...launch.args];
    const child = terminal.spawn({
      argv: launch.stdin ? withStdin(launch.stdin, argv) : argv,
      cwd: site.dir,
      env: { ...site.env, ...launch.env, ...hooks.env },
    });
    const answer = (): void => child.write(`\x1b]${STATE_OSC};?\x1b\\`);
    listeners.push(terminal.onOsc(STATE_OSC, (payload) => (payload === '?' ? answer() : onReport(payload))));
    listeners.push(terminal.onTyping(update));
    update();
    const exit = await untilGone(child, stop);
    if (!stop.aborted) readHooks();
    return exit;
  } finally {
    for (const unsubscribe of listeners) unsubscribe();
    hooks.close();
    attention.close();
  }
}

function endingOf(cli: AgentCli, turn: Turn, exit: Exit, printed: string): WorkerEnding {
  if (turn.outcome) return turn.outcome;
  if (turn.deaf) {
    const cause = `${cli.title} ran no hooks, so cloop cannot tell how its turn ended.`;
    const message = `${cause} Turn hooks on in its settings, or set worker.mode: headless.`;
    return { kind: 'refused', refusal: { kind: 'setup', message } };
  }
  if (!turn.started) return neverStarted(cli, exit, printed);
  const how = exitedCleanly(exit) ? 'was closed' : describeExit(exit);
  return { kind: 'crashed', message: `${cli.title} ${how} before it finished its turn.` };
}
