import type { Store } from '../../machine/ports.ts';

interface Hold {
  options: { settings: boolean };
  undo: () => void;
}

/** Lets the user change a setting while a worker runs, without that being undone as the worker's meddling. */
export class Holds {
  readonly #holds = new Set<Hold>();

  constructor(private readonly store: Store) {}

  /** The store for a run, whose holds on the settings are known here. */
  watched(): Store {
    return new Proxy(this.store, {
      get: (store, name: keyof Store) => (name === 'protect' ? this.#protect : store[name].bind(store)),
    });
  }

  /** What a worker has done so far is undone first, so that the edit does not make it the user's. */
  around(edit: () => void): void {
    for (const hold of this.#holds) hold.undo();
    try {
      edit();
    } finally {
      for (const hold of this.#holds) hold.undo = this.store.protect(hold.options);
    }
  }

  readonly #protect: Store['protect'] = (options) => {
    const hold = { options, undo: this.store.protect(options) };
    this.#holds.add(hold);
    return () => {
      this.#holds.delete(hold);
      hold.undo();
    };
  };
}
