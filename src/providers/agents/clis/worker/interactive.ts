import type { WorkerEnding } from '../../../../machine/ports.ts';
import { describeExit, type Exit, exitedCleanly, untilGone } from '../../exit.ts';
import { activityLine, render } from '../../render.ts';
import { Silence } from '../../silence.ts';
import type { AgentCli, UiLaunch } from '../types.ts';
import { Attention } from './attention.ts';
import { launchRequest, neverStarted, type ProcessRun, type Session, showRepository, withStdin } from './launch.ts';
import { readStateReport, STATE_OSC, Turn } from './turn.ts';

const POLL_MS = 100;

const BY_HAND: WorkerEnding = {
  kind: 'claim',
  claim: { kind: 'done', summary: 'The user took over, and then closed the worker.' },
};

/**
 * Runs an agent CLI with its own UI in the pane, until the turn is over and the user has released the keyboard, or
 * until they quit it. For a takeover, no prompt is sent.
 */
export async function runInteractive(
  session: Session,
  conversation: string | null,
  { takeover = false } = {},
): Promise<ProcessRun> {
  const { agent, exec, terminal, signal } = session;
  const request = { ...launchRequest(session, conversation), promptFile: takeover ? null : session.promptFile };
  const turn = new Turn(!takeover);
  const silence = new Silence(session.idle_ms);
  session.meter.addUi();
  const exit = await follow(session, request, turn, silence);

  const { exit_code } = exit;
  if (signal.aborted) return { ending: { kind: 'stopped' }, exit_code };
  if (silence.signal.aborted) return { ending: silence.ending(agent.cli.title), exit_code };
  if (takeover && !turn.outcome && exitedCleanly(exit) && !turn.deaf) return { ending: BY_HAND, exit_code };
  const ending = endingOf(agent.cli, turn, exit, await terminal.tail(5));
  // Print the final message again, since the UI's screen vanished when it exited.
  if (ending.kind === 'message') terminal.print(render({ kind: 'text', text: ending.text }, exec.dir));
  return { ending, exit_code, resumeFailed: !turn.started && !turn.deaf && !exitedCleanly(exit) };
}

/** Starts the UI and keeps `turn` up to date until it exits. cloop never sends it keystrokes. */
async function follow(session: Session, request: UiLaunch, turn: Turn, silence: Silence): Promise<Exit> {
  const { agent, job, terminal } = session;
  const finished = new AbortController();
  const attention = new Attention({ onWaiting: (wait) => job.onWaiting(wait), onFinished: () => finished.abort() });
  const stop = AbortSignal.any([session.signal, finished.signal, silence.signal]);
  const news = agent.cli.ui.listen?.(request);
  const { started, gone } = await showRepository(session);
  const listeners = [gone];

  function readNews(): void {
    for (const event of news?.() ?? []) {
      started();
      turn.onEvent(event);
      session.conversations.note(event.conversation);
      silence.heard();
    }
  }

  function update(): void {
    if (stop.aborted) return;
    readNews();
    attention.update(turn.status, terminal.typing);
    // A UI redraws even when it hangs, so only its events and reports count as signs of life.
    silence.listen(turn.status === 'working' && !terminal.typing);
  }

  function onReport(payload: string): void {
    const report = readStateReport(payload);
    if (!report || stop.aborted) return;
    // Process the events that led to this state first.
    readNews();
    turn.onState(report.state);
    if (turn.started) started();
    silence.heard();
    if (report.state === 'working' || report.message) job.onActivity(activityLine(report.message || 'Working'));
    update();
  }

  const poll = setInterval(update, POLL_MS);
  try {
    const launch = agent.cli.ui.launch(request);
    const argv = [...agent.argv, ...launch.args];
    const child = session.spawn({
      argv: launch.stdin ? withStdin(launch.stdin, argv) : argv,
      env: { ...session.env, ...launch.env },
    });
    const answer = (): void => child.write(`\x1b]${STATE_OSC};?\x1b\\`);
    if (news) listeners.push(terminal.onOsc(STATE_OSC, (payload) => (payload === '?' ? answer() : onReport(payload))));
    listeners.push(terminal.onTyping(update));
    update();
    const exit = await untilGone(child, stop);
    // After a stop, ignore how the turn ended but still record the conversation id.
    if (stop.aborted) for (const event of news?.() ?? []) session.conversations.note(event.conversation);
    else readNews();
    return exit;
  } finally {
    clearInterval(poll);
    for (const unsubscribe of listeners) unsubscribe();
    silence.listen(false);
    attention.close();
  }
}

function endingOf(cli: AgentCli, turn: Turn, exit: Exit, printed: string): WorkerEnding {
  if (turn.outcome) return turn.outcome;
  if (turn.deaf) {
    const cause = `${cli.title} did not tell cloop how its turn ended.`;
    const message = `${cause} If hooks are off in its settings, turn them on. Otherwise set worker.mode: headless.`;
    return { kind: 'refused', refusal: { kind: 'setup', message } };
  }
  if (!turn.started) return neverStarted(cli, exit, printed);
  const how = exitedCleanly(exit) ? 'was closed' : describeExit(exit);
  return { kind: 'crashed', message: `${cli.title} ${how} before it finished its turn.` };
}
