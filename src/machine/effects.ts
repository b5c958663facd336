import { fromPromise, type PromiseActorLogic } from 'xstate';

/** Names an effect in a chart. The real one is injected with `provide()`. */
export function declared<Output, Input = undefined>(name: string): PromiseActorLogic<Output, Input> {
  return fromPromise<Output, Input>(() => Promise.reject(new Error(`The effect "${name}" was not provided`)));
}

/**
 * Leaving a state aborts its effect but does not wait for it. This keeps hold of such effects, so that `stopping`
 * can wait until what they started is really gone.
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
