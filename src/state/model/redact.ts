export const REDACTED = '[redacted]';

/** A shorter value is more likely a port or a flag than a secret, and hiding it would mangle ordinary text. */
const SHORTEST_SECRET = 8;
const PLAIN_WORDS = new Set(['production', 'development', 'localhost', '127.0.0.1', 'disabled', 'postgres']);
const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;

const TOKEN_SHAPES = [
  /\bsk-(?:ant-|proj-)[\w-]{20,}|\bsk-[A-Za-z0-9]{32,}/,
  /\bgh[pousr]_[A-Za-z0-9]{30,}|\bgithub_pat_\w{30,}/,
  /\bxox[abprs]-[\w-]{20,}/,
  /\bAKIA[A-Z0-9]{16}\b/,
  /\bAIza[\w-]{35}/,
  /\bnpm_[A-Za-z0-9]{36}/,
];

/** Fields that hold cloop's own words, which a secret that happens to match must not break. */
const STRUCTURAL_KEYS = new Set(['type', 'kind', 'status', 'topic', 'scope', 'outcome', 'proof', 'phase']);

/** The one door for text on its way to disk, a prompt or a client. */
export class Redactor {
  #secrets: string[] = [];
  #pattern = patternFor([]);

  /** The exact values that it hides, longest first. */
  get secrets(): readonly string[] {
    return this.#secrets;
  }

  learn(values: Iterable<string>): void {
    // Line by line too, because a diff or a terminal puts something else between them.
    const pieces = [...values].flatMap((value) => [value, ...value.split('\n').map((line) => line.trim())]);
    const secret = (value: string): boolean => value.length >= SHORTEST_SECRET && !PLAIN_WORDS.has(value);
    const all = new Set([...this.#secrets, ...pieces.filter(secret)]);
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
  return Object.entries(env).flatMap(([name, value]) => (value && SECRET_NAME.test(name) ? [value] : []));
}

function patternFor(secrets: readonly string[]): RegExp {
  const exact = secrets.map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp([...exact, ...TOKEN_SHAPES.map((shape) => shape.source)].join('|'), 'g');
}
