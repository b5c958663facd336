/** Texts in the browser's storage. Where that is turned off or full, they last as long as the page. */
export class Stored {
  readonly #storage: () => Storage;
  readonly #unsaved = new Map<string, string>();

  /** Even naming a storage can throw, so it is passed as a function. */
  constructor(storage: () => Storage) {
    this.#storage = storage;
  }

  /** Empty if there is none. */
  get(name: string): string {
    try {
      return this.#unsaved.get(name) ?? this.#storage().getItem(name) ?? '';
    } catch {
      return '';
    }
  }

  set(name: string, text: string): void {
    try {
      if (text) this.#storage().setItem(name, text);
      else this.#storage().removeItem(name);
      this.#unsaved.delete(name);
    } catch {
      this.#unsaved.set(name, text);
    }
  }
}
