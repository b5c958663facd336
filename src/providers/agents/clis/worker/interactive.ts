import type { WorkerEnding } from '../../../../machine/ports.ts';
import { describeExit, type Exit, exitedCleanly, waitForExit } from '../../exit.ts';
import { IdleTimer } from '../../idle-timer.ts';
import { activityLine, render } from '../../render.ts';
import type { AgentCli, UiLaunch } from '../types.ts';
import { Attention } from './attention.ts';
import { type CliAttempt, launchRequest, neverStarted, type ProcessRun, showAsWorktree, withStdin } from './launch.ts';
import { readStateReport, STATE_OSC, Turn } from './turn.ts';

const POLL_MS = 100;

const TAKEN_OVER: WorkerEnding = {
  kind: 'claim',
  claim: { kind: 'done', summary: 'The user took over, and then closed the worker.' },
};

/**
 * Runs an agent CLI with its own UI in the pane, until the turn is over and the user has released the keyboard, or
 * until they quit it. For a takeover, no prompt is sent.
 */
export async function runInteractive(
  attempt: CliAttempt,
  conversation: string | null,
  { takeover = false } = {},
): Promise<ProcessRun> {
  const { agent, exec, terminal, signal } = attempt;
  const uiLaunch = { ...launchRequest(attempt, conversation), promptFile: takeover ? null : attempt.promptFile };
  const turn = new Turn(!takeover);
  const idle = new IdleTimer(attempt.idle_ms);
  attempt.meter.addUi();
  const exit = await follow(attempt, uiLaunch, turn, idle);

  const { exit_code } = exit;
  if (signal.aborted) return { ending: { kind: 'stopped' }, exit_code };
  if (idle.signal.aborted) return { ending: idle.ending(agent.cli.title), exit_code };
  if (takeover && !turn.outcome && exitedCleanly(exit) && !turn.unreported) return { ending: TAKEN_OVER, exit_code };
  const ending = endingOf(agent.cli, turn, exit, await terminal.tail(5));
  // Print the final message again, since the UI's screen vanished when it exited.
  if (ending.kind === 'message') terminal.print(render({ kind: 'text', text: ending.text }, exec.dir));
  return { ending, exit_code, resumeFailed: !turn.started && !turn.unreported && !exitedCleanly(exit) };
}

/** Starts the UI and keeps `turn` up to date until it exits. cloop never sends it keystrokes. */
async function follow(attempt: CliAttempt, uiLaunch: UiLaunch, turn: Turn, idle: IdleTimer): Promise<Exit> {
  const { agent, request, terminal } = attempt;
  const finished = new AbortController();
  const attention = new Attention({ onWaiting: (wait) => request.onWaiting(wait), onFinished: () => finished.abort() });
  const stop = AbortSignal.any([attempt.signal, finished.signal, idle.signal]);
  const readEvents = agent.cli.ui.listen?.(uiLaunch);
  const { started, gone } = await showAsWorktree(attempt);
  const listeners = [gone];

  function applyEvents(): void {
    for (const event of readEvents?.() ?? []) {
      started();
      turn.onEvent(event);
      attempt.conversations.note(event.conversation);
      idle.reset();
    }
  }

  function update(): void {
    if (stop.aborted) return;
    applyEvents();
    attention.update(turn.status, terminal.typing);
    // A UI redraws even when it hangs, so only its events and reports count as signs of life.
    idle.setRunning(turn.status === 'working' && !terminal.typing);
  }

  function onReport(payload: string): void {
    const report = readStateReport(payload);
    if (!report || stop.aborted) return;
    // Process the events that led to this state first.
    applyEvents();
    turn.onState(report.state);
    if (turn.started) started();
    idle.reset();
    if (report.state === 'working' || report.message) request.onActivity(activityLine(report.message || 'Working'));
    update();
  }

  const poll = setInterval(update, POLL_MS);
  try {
    const launch = agent.cli.ui.launch(uiLaunch);
    const argv = [...agent.argv, ...launch.args];
    const child = attempt.spawn({
      argv: launch.stdin ? withStdin(launch.stdin, argv) : argv,
      env: { ...attempt.env, ...launch.env },
    });
    const answer = (): void => child.write(`\x1b]${STATE_OSC};?\x1b\\`);
    if (readEvents)
      listeners.push(terminal.onOsc(STATE_OSC, (payload) => (payload === '?' ? answer() : onReport(payload))));
    listeners.push(terminal.onTyping(update));
    update();
    const exit = await waitForExit(child, stop);
    // After a stop, ignore how the turn ended but still record the conversation id.
    if (stop.aborted) for (const event of readEvents?.() ?? []) attempt.conversations.note(event.conversation);
    else applyEvents();
    return exit;
  } finally {
    clearInterval(poll);
    for (const unsubscribe of listeners) unsubscribe();
    idle.setRunning(false);
    attention.close();
  }
}

function endingOf(cli: AgentCli, turn: Turn, exit: Exit, printed: string): WorkerEnding {
  if (turn.outcome) return turn.outcome;
  if (turn.unreported) {
    const cause = `${cli.title} did not tell cloop how its turn ended.`;
    const message = `${cause} If hooks are off in its settings, turn them on. Otherwise set worker.mode: headless.`;
    return { kind: 'refused', refusal: { kind: 'setup', message } };
  }
  if (!turn.started) return neverStarted(cli, exit, printed);
  const how = exitedCleanly(exit) ? 'was closed' : describeExit(exit);
  return { kind: 'crashed', message: `${cli.title} ${how} before it finished its turn.` };
}
