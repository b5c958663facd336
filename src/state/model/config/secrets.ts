/** What counts as a secret. */

export interface Secret {
  /** Such as `PAY_KEY from .env`. It is safe to show. */
  name: string;
  value: string;
}

/** A shorter value is more likely a port or a flag than a secret, and hiding it would mangle ordinary text. */
const SHORTEST_SECRET = 8;
export const PLAIN =
  /^(production|development|disabled|postgres|minioadmin|(https?:\/\/)?(localhost|127\.0\.0\.1)(:\d+)?\/?)$/;
export const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;

/** Each is one word, made of `\w` and dashes, and begins with one of its `starts`. */
export const TOKEN_SHAPES = [
  { name: 'an API key', starts: ['sk-ant-', 'sk-proj-', 'sk-svcacct-', 'sk-admin-', 'sk-or-'], rest: /[\w-]{20,}/ },
  { name: 'an API key', starts: ['sk-', 'xai-', 'gsk_', 'hf_'], rest: /[A-Za-z0-9]{32,}/ },
  { name: 'a GitHub token', starts: [...'pousr'].map((kind) => `gh${kind}_`), rest: /[A-Za-z0-9]{30,}/ },
  { name: 'a GitHub token', starts: ['github_pat_'], rest: /\w{30,}/ },
  { name: 'a GitLab token', starts: ['glpat-'], rest: /[\w-]{20,}/ },
  { name: 'a Slack token', starts: [...'abprs'].map((kind) => `xox${kind}-`), rest: /[\w-]{20,}/ },
  { name: 'an AWS key', starts: ['AKIA', 'ASIA'], rest: /[A-Z0-9]{16}\b/ },
  { name: 'a Google key', starts: ['AIza'], rest: /[\w-]{35}/ },
  { name: 'a Google secret', starts: ['GOCSPX-'], rest: /[\w-]{28}/ },
  { name: 'a Stripe key', starts: ['sk_live_', 'rk_live_'], rest: /[A-Za-z0-9]{20,}/ },
  { name: 'an npm token', starts: ['npm_'], rest: /[A-Za-z0-9]{36}/ },
  { name: 'a PyPI token', starts: ['pypi-AgE'], rest: /[\w-]{50,}/ },
].map(({ name, starts, rest }) => ({ name, starts, pattern: `\\b(?:${starts.join('|')})${rest.source}` }));

export const PLACEHOLDER = /example|placeholder|change_?-?me|your[_-]|dummy|x{6}|^(secret|password|undefined)$/i;

/**
 * The strings to search for: the value, and each of its lines, since a diff or a terminal puts text between the lines.
 */
export function piecesOf(value: string): string[] {
  return [value, ...value.split('\n').map((line) => line.trim())].filter(
    (piece) => piece.length >= SHORTEST_SECRET && !PLAIN.test(piece),
  );
}

/** The variables whose names say that they are secret. */
export function secretVariables(env: Record<string, string | undefined>): Secret[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && SECRET_NAME.test(name) ? { name: `${name} from the environment`, value } : [],
  );
}
