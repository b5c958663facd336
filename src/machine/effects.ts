import { fromPromise, type PromiseActorLogic } from 'xstate';
import type { Store } from './ports.ts';

/** Names an effect in a chart. The real one is injected with `provide()`. */
export function declared<Output, Input = undefined>(name: string): PromiseActorLogic<Output, Input> {
  return fromPromise<Output, Input>(() => Promise.reject(new Error(`The effect "${name}" was not provided`)));
}

/**
 * Leaving a state aborts its effect but does not wait for it. This tracks such effects, so that `stopping` can wait
 * until their processes are really gone.
 */
export class InFlight {
  readonly #effects = new Set<Promise<unknown>>();

  get isEmpty(): boolean {
    return this.#effects.size === 0;
  }

  track<T>(effect: Promise<T>): Promise<T> {
    const forget = (): boolean => this.#effects.delete(effect);
    this.#effects.add(effect);
    effect.then(forget, forget);
    return effect;
  }

  /** Waits for the effects that are in flight now. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#effects);
  }
}

/** Like `Promise.all`, but rejects only once all have settled, so that no call outlives a pause. */
export async function allOver<T>(calls: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(calls);
  return Promise.all(calls);
}

/** Stops waiting once `signal` aborts. The awaited work goes on, since others may share it. */
export function unlessAborted<T>(awaited: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    awaited.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export function inform(store: Pick<Store, 'note'>, message: string): void {
  store.note({ type: 'notice', level: 'info', message });
}

export function warn(store: Pick<Store, 'note'>, message: string): void {
  store.note({ type: 'notice', level: 'warning', message });
}

/**
 * Chart helpers: `whole` gives an effect the whole context as input, and `outputOf` reads its result from the event.
 */
export const whole = <Context>({ context }: { context: Context }): Context => context;
export const outputOf = <Output>({ event }: { event: { output: Output } }): Output => event.output;
