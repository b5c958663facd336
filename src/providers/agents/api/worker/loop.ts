/** cloop's own agent: asks a model, runs the tools that it calls, and asks again until it answers. */

import { once } from 'node:events';
import type { Refusal, Spend } from '../../../../machine/ports.ts';
import { NO_USAGE, usageOf } from '../../../../state/model/run/usage.ts';
import { connect } from '../endpoint.ts';
import { isOverflow, refusalOf } from '../errors.ts';
import type { Draft, Exchange, OnText, Tokens, Wire } from '../wires/types.ts';
import { Conversation } from './conversation.ts';
import { Toolbox } from './tools/toolbox.ts';
import type { AgentOptions, AgentRequest } from './types.ts';

/** The SDKs retry a request that fails, but not a reply that breaks off. */
const STREAM_TRIES = 3;
const MOST_CUTS_IN_A_ROW = 3;

const NOTES = {
  cut: 'Your reply was cut off at the token limit, and no tool call in it was run. Carry on in smaller steps.',
  lastTurn: 'Your next reply is your last, and no tool call in it will be run. Give your final answer now.',
};

export type Outcome =
  | { kind: 'answered' | 'cut' | 'declined'; text: string }
  | { kind: 'refused'; refusal: Refusal }
  | { kind: 'out_of_turns' }
  | { kind: 'stopped' };

/** Resolves only after all of the agent's processes have exited, even when aborted. */
export async function runAgent(
  options: AgentOptions,
  request: AgentRequest,
): Promise<{ outcome: Outcome; spent: Spend }> {
  const key = options.apiKey(request.backend);
  if (key) options.redactor.learn([key]);
  const agent = new Agent(await connect(options.config, request.backend, key), options, request);
  const outcome = await agent.work().catch((error: unknown): Outcome => {
    if (request.signal.aborted) return { kind: 'stopped' };
    throw error;
  });
  return { outcome, spent: agent.spent() };
}

class Agent {
  readonly #conversation: Conversation;
  readonly #toolbox: Toolbox;
  /** The tokens of every reply that began, even if it broke off. Null where the server reported none. */
  readonly #counts: (Tokens | null)[] = [];

  constructor(
    private readonly wire: Wire,
    private readonly options: AgentOptions,
    private readonly request: AgentRequest,
  ) {
    const { context_tokens } = options.config[request.backend];
    this.#conversation = new Conversation(request.system, request.prompt, context_tokens, options.redactor);
    this.#toolbox = new Toolbox(options, request);
  }

  async work(): Promise<Outcome> {
    const { max_turns, needsWholeAnswer, observer } = this.request;
    let cuts = 0;
    for (let turn = 1; turn <= max_turns; turn++) {
      observer?.asking(true);
      const reply = await this.#ask().finally(() => observer?.asking(false));
      if ('refusal' in reply) return { kind: 'refused', refusal: reply.refusal };
      const { text, calls, stop } = reply;
      if (stop === 'declined') return { kind: 'declined', text };
      if (stop === 'ended' && calls.length === 0) return { kind: 'answered', text };
      cuts = stop === 'cut' ? cuts + 1 : 0;
      const cutAnswerWillDo = cuts > 0 && calls.length === 0 && !needsWholeAnswer;
      if (cutAnswerWillDo || cuts === MOST_CUTS_IN_A_ROW) return { kind: 'cut', text };
      if (turn === max_turns) break;

      const exchange = cuts > 0 ? this.#discard(reply) : await this.#act(reply);
      const note = [exchange.note, turn === max_turns - 1 && NOTES.lastTurn].filter(Boolean).join('\n');
      this.#conversation.add({ ...exchange, note }, reply.tokens);
    }
    return { kind: 'out_of_turns' };
  }

  spent(): Spend {
    const reported = this.#counts.filter((each): each is Tokens => each !== null && each.input + each.output > 0);
    const sum = (kind: keyof Tokens): number => reported.reduce((total, each) => total + each[kind], 0);
    const unreported_calls = this.#counts.length - reported.length;
    return {
      usage: this.#counts.length > 0 ? usageOf(sum('input'), sum('output'), null) : NO_USAGE,
      model: this.request.model,
      cached_tokens: sum('cached'),
      ...(sum('written') > 0 && { cache_write_tokens: sum('written') }),
      ...(unreported_calls > 0 && { unreported_calls }),
    };
  }

  async #act({ text, native, calls }: Draft): Promise<Exchange> {
    const exchange: Exchange = { text, native, calls: [], note: '' };
    for (const call of calls) exchange.calls.push({ ...call, result: await this.#toolbox.use(call) });
    return exchange;
  }

  /** Keeps only the text of a reply that was cut off: a partial tool call could write a partial file. */
  #discard({ text }: Draft): Exchange {
    this.#notice('The reply was cut off at the token limit.');
    return { text: text.trim() || '(cut off)', native: [], calls: [], note: NOTES.cut };
  }

  async #ask(): Promise<Draft | { refusal: Refusal }> {
    const conversation = this.#conversation;
    for (let tries = 1; ; tries++) {
      if (conversation.full) {
        this.#notice('The context is full. Carrying on from a recap.');
        conversation.restart();
      }
      const { draft, failure } = await this.#stream();
      if (draft.stop) return draft;
      this.request.signal.throwIfAborted();
      if (isOverflow(failure) && conversation.lowerBudget()) continue;
      const refusal = refusalOf(this.request.backend, this.options.config, failure);
      if (!draft.started || refusal.kind !== 'unavailable' || tries >= STREAM_TRIES) return { refusal };
      this.#notice('The reply broke off. Asking again.');
    }
  }

  async #stream(): Promise<{ draft: Draft; failure: unknown }> {
    const { model, shared, signal, observer, onSpend, onReplying } = this.request;
    const { system, prompt, exchanges } = this.#conversation;
    const modelRequest = { model, system, prompt, shared, exchanges, tools: this.#toolbox.specs };
    const draft: Draft = { text: '', calls: [], native: [], tokens: null, started: false, stop: null };
    signal.throwIfAborted();

    // Use a derived signal, so that abort listeners do not pile up on the caller's in a long conversation.
    const stop = AbortSignal.any([signal]);
    const over = new AbortController();
    // The SDKs ignore the signal while sleeping between retries, so race them against the abort.
    const aborted = once(stop, 'abort', { signal: over.signal });
    const onText: OnText = (kind, piece) => {
      onReplying?.();
      observer?.stream(kind, piece);
    };
    const streaming = this.wire.stream(modelRequest, draft, onText, stop);
    const failure = await Promise.race([streaming, aborted]).then(
      () => new Error('the reply broke off'),
      (error: unknown) => error,
    );
    over.abort();
    const interrupted = signal.aborted;
    if (draft.started) {
      this.#counts.push(draft.tokens);
      onSpend?.(this.spent());
    }
    if (interrupted) throw signal.reason;
    return { draft, failure };
  }

  #notice(text: string): void {
    this.request.observer?.show({ kind: 'notice', text });
  }
}
