/**
 * Runs short programs that cloop trusts, such as git's plumbing. Forking a process as large as Node costs several times
 * more than running such a program, so a small pool of shells does the forking.
 */

import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { quote, Shell } from './shell.ts';

type Variables = Readonly<Record<string, string>>;

export interface ShortProgram {
  argv: readonly [string, ...string[]];
  cwd: string;
  /** The base environment, which many programs share. A shell is reused only for the same one. */
  inherited: Variables;
  /** The variables that this program adds. */
  env: Variables;
  input?: string | Uint8Array;
}

export interface ShortProgramResult {
  code: number;
  stdout: Buffer;
  stderr: Buffer;
}

const SHELLS = 4;
/** A shell inherits the terminals that are open when it starts, so it must not linger. */
const IDLE_MS = 3000;
/** Bash reads its script a byte at a time, so for larger input it is cheaper to fork from Node. */
const SCRIPT_INPUT_BYTES = 8192;
/** How a shell reports that a signal ended a program. */
const SIGNALLED = { from: 129, to: 192 };

const limit = pLimit(SHELLS);
const idle: { shell: Shell; inherited: Variables; timer: NodeJS.Timeout }[] = [];

/** Rejects, with the cause, if the program could not start or was killed. */
export async function runShortProgram(program: ShortProgram): Promise<ShortProgramResult> {
  const words = [program.cwd, ...program.argv, ...Object.values(program.env)];
  if (words.some((word) => word.includes('\0'))) throw new Error('its command holds a null byte');
  return (program.input?.length ?? 0) > SCRIPT_INPUT_BYTES ? runDirectly(program) : limit(runInShell, program);
}

async function runInShell(program: ShortProgram): Promise<ShortProgramResult> {
  const { inherited } = program;
  const shell = takeIdle(inherited) ?? new Shell(inherited);
  const { stdout, stderr, answer } = await shell.run(scriptOf(program));
  idle.push({ shell, inherited, timer: setTimeout(() => shell.close(), IDLE_MS).unref() });
  if (answer === 'folder') throw new Error('there is no such folder');
  if (answer === 'program') throw new Error('it was not found');
  const code = Number(answer);
  if (code >= SIGNALLED.from && code <= SIGNALLED.to) throw new Error(`it ended with status ${code}. ${stderr}`.trim());
  return { code, stdout, stderr };
}

function takeIdle(inherited: Variables): Shell | null {
  for (let last = idle.pop(); last; last = idle.pop()) {
    clearTimeout(last.timer);
    if (last.shell.alive && isDeepStrictEqual(last.inherited, inherited)) return last.shell;
    last.shell.close();
  }
  return null;
}

function scriptOf({ argv, cwd, env, input }: ShortProgram): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`);
  const feed = input === undefined ? [] : [`printf '${asFormat(input)}' |`];
  return `if ! cd -P ${quote(resolve(cwd))}; then answer=folder
    elif ! command -v ${quote(argv[0])} >/dev/null; then answer=program
    else ${[...feed, ...variables, ...argv.map(quote)].join(' ')}; answer=$?; fi; cd /`;
}

/** Escapes the input as a `printf` format that prints exactly these bytes. */
function asFormat(input: string | Uint8Array): string {
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const bytes = Buffer.from(input).toString('latin1');
  return bytes.replace(/[^\w ./]/g, octal);
}

async function runDirectly({
  argv: [file, ...args],
  cwd,
  inherited,
  env,
  input,
}: ShortProgram): Promise<ShortProgramResult> {
  const { exitCode, stdout, stderr, originalMessage, shortMessage } = await execa(file, args, {
    cwd,
    env: { ...inherited, ...env },
    extendEnv: false,
    input,
    encoding: 'buffer',
    maxBuffer: 2 ** 30,
    stripFinalNewline: false,
    reject: false,
    detached: true,
  });
  if (exitCode === undefined) throw new Error(originalMessage || shortMessage);
  return { code: exitCode, stdout: Buffer.from(stdout), stderr: Buffer.from(stderr) };
}
