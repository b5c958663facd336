/** The secrets in the user's `.env` files. */

import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { parse } from 'dotenv';
import { glob } from 'tinyglobby';
import { PLACEHOLDER, PLAIN, SECRET_NAME, type Secret } from '../../../state/model/config/secrets.ts';
import { decodeText } from '../../../state/model/formats/decode.ts';

const NAMES = ['.env', '.env.*', '*.env', '.envrc', '.dev.vars'];
const SAMPLE = /\b(example|sample|template|dist|defaults?)\b[^/]*$/i;
const NOT_THE_USERS = ['node_modules', '.git', '.venv', 'venv', 'vendor', 'target', '.cache', '.claude'];
const DEEPEST = 4;
const LARGEST = 1_000_000;

export async function dotenvSecrets(root: string): Promise<Secret[]> {
  const options = { dot: true, absolute: true, followSymbolicLinks: false, onlyFiles: false, expandDirectories: false };
  const ignore = NOT_THE_USERS.map((name) => `**/${name}/**`);
  const found = await Promise.all([
    glob(
      NAMES.map((name) => `**/${name}`),
      { ...options, cwd: root, ignore, deep: DEEPEST },
    ),
    ...foldersAbove(root).map((cwd) => glob(NAMES, { ...options, cwd })),
  ]);
  const files = found.flat().map((path) => ({ path, variables: variablesIn(path) }));
  // A value that a sample file such as `.env.example` also has is a placeholder, not a secret.
  const samples = new Set(
    files.flatMap(({ path, variables }) => (SAMPLE.test(path) ? variables.map(([, value]) => value) : [])),
  );
  return files
    .flatMap(({ path, variables }) => secretsOfDotenv(variables, relative(root, path)))
    .filter(({ value }) => !samples.has(value));
}

/** Up to the top of the repository, for a project in one of its folders. */
function foldersAbove(folder: string, passed: string[] = []): string[] {
  if (existsSync(join(folder, '.git'))) return passed;
  return dirname(folder) === folder ? [] : foldersAbove(dirname(folder), [...passed, dirname(folder)]);
}

/** An unreadable file gives no variables: workers cannot read it either. */
function variablesIn(path: string): [string, string][] {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LARGEST ? readings(decodeText(readFileSync(path))) : [];
  } catch {
    return [];
  }
}

/**
 * Every value that a line may stand for. A key that is commented out or set again may still be valid, and a shell keeps
 * a `#` inside a word, where dotenv starts a comment.
 */
function readings(text: string): [string, string][] {
  const lines = text
    .split('\n')
    .map((line) => line.replace(/^[\s#]+/, '').replace(/^([\w ]+=)([^\s'"]+#[^\s']*)/, "$1'$2'"));
  const all = [text, ...lines].flatMap((each) => Object.entries(parse(each)));
  return [...new Map(all.map((entry) => [entry.join('='), entry])).values()];
}

/** Picks out the secrets. A `.env` file also holds ports, hosts and modes, which code may rightly repeat. */
function secretsOfDotenv(variables: readonly [string, string][], file: string): Secret[] {
  return variables.flatMap(([key, value]) => {
    if (/PUBLIC|PUBLISHABLE/i.test(key)) return [];
    const inside = credentialsIn(value);
    const values = inside.length > 0 ? inside : isNamedSecret(key, value) || looksRandom(key, value) ? [value] : [];
    const real = values.filter((each) => !PLACEHOLDER.test(each) && !PLAIN.test(each));
    // Include the whole address, which catches a password that is too short to be searched for alone.
    return [...new Set(real.length > 0 ? [value, ...real] : [])].map((each) => ({
      name: `${key} from ${file}`,
      value: each,
    }));
  });
}

/** The passwords and keys within an address or a connection string. */
function credentialsIn(value: string): string[] {
  const [, password, token] = /^[a-z][\w+.:-]*:\/\/(?:[^\s/:@]*:([^\s/@]+)|(\w{20,}))@/i.exec(value) ?? [];
  const fields = value.matchAll(/[;?&\s]\w{0,30}(?:password|pwd|key|secret|token|sig(?:nature)?)=([^;&\s]+)/gi);
  return [password, token, ...[...fields].map((field) => field[1])].flatMap((each) =>
    each ? [each, percentDecoded(each)] : [],
  );
}

function isNamedSecret(key: string, value: string): boolean {
  const isLast = SECRET_NAME.test(key) || /(^|_)(PASS|PWD)$/i.test(key);
  if (!isLast && !/(^|_)(KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|PWD|CREDENTIALS?|DSN|SALT|WEBHOOK)(_|$)/i.test(key))
    return false;
  const namesAPlace =
    /_(FILE|PATH|DIR|NAME|HEADER|PREFIX|TYPE|ALGORITHM)$/i.test(key) ||
    (/_UR[LI]$/i.test(key) && !/WEBHOOK/i.test(key));
  const isAmount = !isLast && /^\d+ ?[a-z]{0,7}$/.test(value);
  const isLookupKey =
    /(CACHE|PRIMARY|PARTITION|SORT|ROUTING)_KEY/i.test(key) ||
    (/(SESSION|COOKIE|LOCAL_?STORAGE)_KEY$/i.test(key) && /^[a-z]+[_.:][a-z]+$/.test(value));
  return !namesAPlace && !isAmount && !isLookupKey;
}

function looksRandom(key: string, value: string): boolean {
  return /^[\w+=-][\w+/=-]{23,}$/.test(value) && /\d\D+\d\D+\d/.test(value.slice(0, 200)) && !/_ID$/i.test(key);
}
