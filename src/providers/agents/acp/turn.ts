/** Runs one prompt against an ACP agent, from starting its process to its exit. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { OnSpend, Spend } from '../../../machine/ports.ts';
import { listSome, oneLine } from '../../../state/model/common/text.ts';
import { NO_SPEND } from '../clis/spend.ts';
import { Connection, type Start } from './connection.ts';
import type { AcpAgent } from './locate.ts';
import { type PermissionRequest, replySchema, type ToolCall, type Update } from './messages.ts';
import { asSetupRefusal, type Failure, failureInText, failureOfExit, failureOfRequest, setupFault } from './outcome.ts';
import { initialize, loadSession, modelsOf, newSession, type Session } from './session.ts';
import { Transcript, type View } from './transcript.ts';
import { TurnUsage } from './usage.ts';

/** Some agents keep replaying a session after reporting it loaded. This long without an update ends the replay. */
const REPLAY_QUIET_MS = 250;

export interface TurnRequest {
  agent: AcpAgent;
  start: Start;
  /** The session's folder, as the agent sees it. */
  cwd: string;
  /** Empty leaves the choice to the agent. */
  model: string;
  prompt: string;
  /** The id of a session to resume. */
  resumeId?: string | null;
  /** Whether the call may go ahead. `signal` aborts when the answer is no longer wanted. */
  permit(call: ToolCall, signal: AbortSignal): Promise<boolean>;
  /** Whether a final message is clearly an answer, and so should not be checked for an agent error. */
  isAnswer(text: string): boolean;
  view?: View;
  onOutput?(): void;
  onSession?(id: string): void;
  onSpend?: OnSpend;
  /** Called when the agent completes a tool call without asking permission. */
  onUnasked?(call: ToolCall): void;
}

/** `reason` is the protocol's stop reason. */
export type TurnEnding = { kind: 'ended'; reason: string; text: string } | { kind: 'stopped' } | Failure;

export interface TurnResult {
  ending: TurnEnding;
  spend: Spend;
  /** The prompt was sent to the agent. */
  prompted: boolean;
  exit_code: number | null;
}

/** Resolves only after the agent and its children have exited, even when aborted. */
export async function runTurn(request: TurnRequest, signal: AbortSignal): Promise<TurnResult> {
  if (signal.aborted) return { ending: { kind: 'stopped' }, spend: NO_SPEND, prompted: false, exit_code: null };
  return new Turn(request, signal).run();
}

class Turn {
  readonly #connection: Connection;
  readonly #transcript: Transcript;
  readonly #usage = new TurnUsage();
  readonly #asked = new Set<string>();
  /** Queues permission requests, since a pane can show only one question at a time. */
  #permissionQueue: Promise<unknown> = Promise.resolve();
  /** The session id, set when the prompt is sent. Updates before that are replayed history. */
  #prompted: string | null = null;
  #updates = 0;

  constructor(
    private readonly request: TurnRequest,
    private readonly signal: AbortSignal,
  ) {
    this.#transcript = new Transcript(request.view);
    this.#connection = new Connection(request.start, {
      onOutput: request.onOutput,
      onStray: (line) => this.#notice(line),
      onUpdate: (sessionId, update) => this.#read(sessionId, update),
      onPermission: (permission) => this.#permit(permission),
    });
  }

  async run(): Promise<TurnResult> {
    const { agent } = this.request;
    const connection = this.#connection;
    const cancel = (): void => this.#cancel();
    this.signal.addEventListener('abort', cancel);
    const ended = await this.#converse().catch((error: unknown): TurnEnding | null => {
      if (this.signal.aborted) return { kind: 'stopped' };
      return connection.closed.aborted && error === connection.closed.reason ? null : failureOfRequest(agent, error);
    });
    this.signal.removeEventListener('abort', cancel);
    const exit = await connection.end().finally(() => this.#permissionQueue);

    const prompted = this.#prompted !== null;
    const ending = ended ?? failureOfExit(agent, exit, connection.printed, prompted);
    const refusedBeforeWork = ending.kind === 'refused' && !this.#worked;
    return {
      ending: ending.kind === 'crashed' && !prompted ? asSetupRefusal(agent, ending) : ending,
      spend: !prompted || refusedBeforeWork ? NO_SPEND : this.#usage.spend(),
      prompted,
      exit_code: exit?.exit_code ?? null,
    };
  }

  get #worked(): boolean {
    return this.#usage.reported || this.#transcript.usedTools;
  }

  async #converse(): Promise<TurnEnding> {
    const { agent, prompt, isAnswer, onSession } = this.request;
    const session = await this.#open();
    const unusable = await this.#chooseModel(session);
    if (unusable) return unusable;
    this.signal.throwIfAborted();

    const { sessionId } = session;
    this.#prompted = sessionId;
    onSession?.(sessionId);
    const sent = this.#connection.agent.request('session/prompt', {
      sessionId,
      prompt: [{ type: 'text', text: prompt }],
    });
    const { stopReason: reason, usage } = replySchema.parse(await sent);
    if (usage) this.#usage.noteTokens(usage);
    if (this.signal.aborted) return { kind: 'stopped' };

    const { pieces } = this.#transcript;
    const text = pieces.join('').trim();
    const failure = reason === 'end_turn' && !isAnswer(text) ? failureInText(agent, pieces, this.#worked) : null;
    return failure ?? { kind: 'ended', reason, text };
  }

  async #open(): Promise<Session> {
    const { agent } = this.#connection;
    const { cwd, resumeId } = this.request;
    const { agentCapabilities } = await initialize(agent);
    if (!resumeId) return newSession(agent, cwd);

    const loaded = agentCapabilities?.loadSession ? await loadSession(agent, cwd, resumeId) : null;
    if (!loaded) {
      this.#notice(`${this.request.agent.title} could not continue the conversation, so a new one starts.`);
      return newSession(agent, cwd);
    }
    for (let seen = -1; seen !== this.#updates; ) {
      seen = this.#updates;
      await sleep(REPLAY_QUIET_MS, undefined, { signal: this.signal });
    }
    this.#usage.continued();
    return loaded;
  }

  async #chooseModel(session: Session): Promise<Failure | null> {
    const { agent, model } = this.request;
    const models = modelsOf(this.#connection.agent, session);
    this.#usage.model = models ? model || models.current : undefined;
    if (!model || model === models?.current) return null;
    if (!models) {
      this.#notice(`${agent.title} offers no choice of model, so it uses its own. Choose ${model} in ${agent.key}.`);
      return null;
    }
    try {
      await models.choose(model);
      return null;
    } catch (error) {
      if (this.#connection.closed.aborted) throw error;
      const failure = failureOfRequest(agent, error);
      if (failure.kind === 'refused' && failure.refusal.kind !== 'setup') return failure;
      const offered = models.names.length > 0 ? ` It offers ${oneLine(listSome(models.names), 300)}.` : '';
      return setupFault(
        `${agent.title} cannot use the model ${model}.${offered} Check the model in .cloop/config.yaml.`,
      );
    }
  }

  #read(sessionId: string, update: Update): void {
    this.#updates++;
    if (this.#prompted !== null && sessionId !== this.#prompted) return;
    if (update.sessionUpdate === 'usage_update' && update.cost) {
      this.#usage.noteCost(update.cost);
      if (this.#prompted !== null && this.#usage.reported) this.request.onSpend?.(this.#usage.spend());
    }
    if (this.#prompted === null) return;
    const call = this.#transcript.read(update);
    if (call?.status === 'completed' && !this.#asked.has(call.toolCallId)) this.request.onUnasked?.(call);
  }

  #permit({ toolCall, options }: PermissionRequest): Promise<string | null> {
    const call = this.#transcript.track(toolCall, true);
    this.#asked.add(call.toolCallId);
    const signal = AbortSignal.any([this.signal, this.#connection.closed]);
    const option = (kind: string): string | undefined => options.find((each) => each.kind === kind)?.optionId;
    const answer = this.#permissionQueue.then(async () => {
      if (signal.aborted) return null;
      // Prefer "allow once": an agent may save "always" in the user's settings, beyond this turn.
      const allowed = await this.request.permit(call, signal);
      return (allowed ? (option('allow_once') ?? option('allow_always')) : option('reject_once')) ?? null;
    });
    const settled = answer.catch(() => null);
    this.#permissionQueue = settled;
    return settled;
  }

  #cancel(): void {
    if (this.#prompted === null) {
      this.#connection.kill();
      return;
    }
    this.#connection.agent.notify('session/cancel', { sessionId: this.#prompted }).catch(() => {});
    this.#connection.endSoon();
  }

  #notice(text: string): void {
    this.request.view?.show({ kind: 'notice', text });
  }
}
