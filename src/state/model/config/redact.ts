import { piecesOf, secretVariables, TOKEN_SHAPES } from './secrets.ts';

export const REDACTED = '[redacted]';

/** Fields that hold cloop's own words, which a secret that happens to match must not break. */
const STRUCTURAL_KEYS = new Set(['type', 'kind', 'status', 'topic', 'scope', 'outcome', 'proof', 'phase']);

/** Hides secrets. All text passes through it on its way to disk, a prompt or a client. */
export class Redactor {
  #secrets: string[] = [];
  #pattern = patternFor([]);

  /** The exact values that it hides, longest first. */
  get secrets(): readonly string[] {
    return this.#secrets;
  }

  learn(values: Iterable<string>): void {
    const all = new Set([...this.#secrets, ...[...values].flatMap(piecesOf)]);
    if (all.size === this.#secrets.length) return;
    this.#secrets = [...all].sort((a, b) => b.length - a.length);
    this.#pattern = patternFor(this.#secrets);
  }

  text(text: string): string {
    return text.replace(this.#pattern, REDACTED);
  }

  /** A copy of JSON-like data with every string redacted. */
  data<T>(value: T): T {
    const redact = (key: string, each: unknown): unknown =>
      typeof each === 'string' && !STRUCTURAL_KEYS.has(key) ? this.text(each) : each;
    return JSON.parse(JSON.stringify(value, redact));
  }
}

/** The values in an environment whose names say that they are secret. */
export function secretsIn(env: Record<string, string | undefined>): string[] {
  return secretVariables(env).map(({ value }) => value);
}

function patternFor(secrets: readonly string[]): RegExp {
  const exact = secrets.map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp([...exact, ...TOKEN_SHAPES.map(({ pattern }) => pattern)].join('|'), 'g');
}
