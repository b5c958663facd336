import { statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { execa } from 'execa';
import { AwakeTimer } from '../../state/model/common/awake-timer.ts';
import { formatDuration } from '../../state/model/common/text.ts';
import type { Redactor } from '../../state/model/config/redact.ts';
import type { Terminals } from '../terminal/types.ts';
import { environmentWith } from './environment.ts';
import { pace } from './pace.ts';
import { RedactingStream } from './redacting-stream.ts';
import { Transcript } from './transcript.ts';
import type { ProcessTree, ProcessTrees, ProgramRequest, ProgramResult, RunProgram } from './types.ts';

const STDOUT_LIMIT = 32 * 1024 * 1024;
const OUTPUT_LIMIT = 8000;
/** How long a background child may keep the pipes open, to finish what it is writing, once the program has exited. */
const LINGER_MS = 200;
/** How long to wait for pipes that a process outside the tree holds open. */
const ABANDON_MS = 1000;

export interface RunProgramOptions {
  processTrees: ProcessTrees;
  terminals: Terminals;
  redactor: Redactor;
}

type Ending = Pick<ProgramResult, 'exit_code' | 'problem'>;

export function createRunProgram({ processTrees, terminals, redactor }: RunProgramOptions): RunProgram {
  return async (request, signal) => {
    signal.throwIfAborted();
    const started = performance.now();
    const terminal = request.pane ? terminals.terminal(request.pane) : null;
    const transcript = new Transcript(OUTPUT_LIMIT);
    const stdout: Buffer[] = [];
    let room = STDOUT_LIMIT;

    const show = (text: string): void => {
      transcript.add(text);
      terminal?.print(text);
    };
    const keep = (chunk: Buffer): void => {
      if (room > 0) stdout.push(chunk.subarray(0, room));
      room -= chunk.length;
    };
    const read = (out: Readable, err: Readable): Promise<unknown> => {
      out.on('data', keep);
      return Promise.all([
        readPipe(out, new RedactingStream(redactor, show), request.onStdout),
        readPipe(err, new RedactingStream(redactor, show), request.onStderr),
      ]);
    };

    const tree = processTrees.start();
    const ending = await supervise(request, tree, read, signal).finally(() => tree.end());
    signal.throwIfAborted();
    return {
      ...ending,
      stdout: Buffer.concat(stdout).toString(),
      output: transcript.text((text) => redactor.text(text)),
      duration_ms: Math.round(performance.now() - started),
    };
  };
}

async function supervise(
  { argv: [file = '', ...args], cwd, env, input, timeout_ms }: ProgramRequest,
  tree: ProcessTree,
  read: (stdout: Readable, stderr: Readable) => Promise<unknown>,
  signal: AbortSignal,
): Promise<Ending> {
  const cannotStart = (cause: string): Ending => ({ exit_code: null, problem: `${file} could not start: ${cause}` });
  if ([file, cwd, ...args].some((text) => text.includes('\0'))) return cannotStart('its command holds a null byte');
  if (!isFolder(cwd)) return cannotStart(`there is no folder ${cwd}`);

  const child = execa(file, args, {
    cwd,
    env: environmentWith({ PWD: cwd }, tree.env, env),
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
  });
  if (child.pid === undefined) {
    const { code, originalMessage } = await child;
    return cannotStart(START_FAILURES[code ?? ''] ?? originalMessage ?? 'unknown cause');
  }
  tree.adopt(child.pid);

  const drained = read(child.stdout, child.stderr);
  const exited = new Promise<Ending>((resolve) => {
    child.once('exit', (exit_code, killer) => resolve({ exit_code, problem: killer && `it was killed by ${killer}` }));
  });
  const ending = await within(exited, timeout_ms, signal);
  if (ending) await within(drained, LINGER_MS, signal);
  await tree.end();
  await within(drained, ABANDON_MS);
  for (const pipe of child.stdio) pipe?.destroy();
  await drained;
  if (!ending) return { exit_code: null, problem: `it timed out after ${formatDuration(timeout_ms)}` };
  return ending;
}

const START_FAILURES: Record<string, string> = {
  ENOENT: 'it was not found',
  EACCES: 'it is not executable',
  E2BIG: 'its command is too long',
};

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function readPipe(pipe: Readable, into: RedactingStream, listener?: (text: string) => void): Promise<void> {
  const decoder = new StringDecoder('utf8');
  pipe.on('data', (chunk: Buffer) => {
    const text = decoder.write(chunk);
    listener?.(text);
    into.write(text);
    pace(pipe, chunk);
  });
  return new Promise((resolve) => {
    pipe.once('close', () => {
      into.write(decoder.end());
      into.flush();
      resolve();
    });
  });
}

/** The result of `work`, or null if the time runs out or the signal aborts first. */
function within<T>(work: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | null> {
  return new Promise((resolve) => {
    const settle = (value: T | null): void => {
      timer.hold();
      signal?.removeEventListener('abort', giveUp);
      resolve(value);
    };
    const giveUp = (): void => settle(null);
    const timer = new AwakeTimer(signal?.aborted ? 0 : ms, giveUp).run();
    signal?.addEventListener('abort', giveUp);
    void work.then(settle);
  });
}
