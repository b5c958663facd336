/** Finding secrets in what is about to be committed or pushed. */
import { digestOf } from '../common/digest.ts';
import { PLACEHOLDER, piecesOf, type Secret, TOKEN_SHAPES } from '../config/secrets.ts';

/** A secret that a change adds to a file. */
export interface Leak extends Secret {
  path: string;
}

export const REMOVE_SECRETS = 'Take that out, and have the code read it from the environment.';

const SHAPES = [
  ...TOKEN_SHAPES,
  {
    name: 'a private key',
    pattern: String.raw`(?<=PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,]|\\[nr]){1,40})[A-Za-z0-9/][A-Za-z0-9+/]{39,}`,
  },
  { name: 'a Slack webhook', pattern: String.raw`hooks\.slack\.com/services/T\w+/B\w+/\w{20,}` },
].map(({ name, pattern }) => ({ name, pattern: new RegExp(pattern, 'g') }));

/** The user's own secrets, also as code tends to encode them, and tokens of a known shape that are no placeholders. */
export function secretsInText(text: string, known: readonly Secret[]): Secret[] {
  const own = known.flatMap(({ name, value }) => {
    const pieces = piecesOf(value).filter((piece) => !piece.startsWith('-----') && !piece.includes('\n'));
    const form = pieces.flatMap(encodingsOf).find((each) => text.includes(each));
    return form ? { name, value: form } : [];
  });
  const shaped = SHAPES.flatMap(({ name, pattern }) =>
    [...text.matchAll(pattern)].flatMap(([value]) => (PLACEHOLDER.test(value) ? [] : { name, value })),
  );
  return [...new Map([...shaped, ...own].map((secret) => [secret.value, secret])).values()];
}

/** Identifies a leak, so that approving one secret in one file approves no other. */
export function leakId({ path, value }: Pick<Leak, 'path' | 'value'>): string {
  return digestOf(`${path}\n${value}`).slice(0, 16);
}

export function describeLeak({ name, path }: Leak): string {
  return `${path} (${name})`;
}

function encodingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  // The last character before any padding depends on what follows the secret.
  const base64 = bytes.toString('base64').replace(/.=+$/, '');
  return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(bytes.toString()), base64];
}
