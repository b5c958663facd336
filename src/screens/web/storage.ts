/** Strings in the browser's storage. If that is disabled or full, they are kept in memory instead. */
export class SafeStorage {
  readonly #storage: () => Storage;
  readonly #unsaved = new Map<string, string>();

  /** Even reading `localStorage` or `sessionStorage` can throw, so it is passed as a function. */
  constructor(storage: () => Storage) {
    this.#storage = storage;
  }

  /** Returns an empty string if nothing is stored. */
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
