import { readSync, writeSync } from 'node:fs';
import type { StringDecoder } from 'node:string_decoder';
import type { ReadStream } from 'node:tty';
import { type IPty, spawn } from 'node-pty';
import { codeOf, failed } from '../../state/model/common/errors.ts';
import { environmentWith } from '../process/environment.ts';
import { pace } from '../process/pace.ts';
import type { ProcessTree } from '../process/types.ts';
import type { PtyProcess, PtyRequest } from './types.ts';

/** Variables that describe the terminal that cloop runs in, and would mislead a program in a pane. */
const OUTER_TERMINAL =
  /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|COLUMNS|LINES|VTE_VERSION|WT_SESSION|TERMINAL_EMULATOR|LC_TERMINAL(_VERSION)?|TERM_(PROGRAM|PROGRAM_VERSION|SESSION_ID)|ZELLIJ(_.*)?|(KITTY|ITERM|WEZTERM|ALACRITTY|GHOSTTY|KONSOLE)_.*)$/;
const INPUT_LIMIT = 4 * 1024 * 1024;
const INPUT_RETRY_MS = 10;
const PROBE_TIMEOUT_MS = 10_000;
/** When to send SIGHUP as well, since an interactive shell ignores SIGTERM. */
const HANG_UP_MS = 700;
const DRAIN_READS = 256;

/** The private parts of node-pty that are used here. They are why its version is pinned. */
interface OpenPty extends IPty {
  fd: number;
  _socket: ReadStream & { _readableState: { decoder: StringDecoder } };
}

export interface Size {
  cols: number;
  rows: number;
}

/** A program in a pseudo-terminal. */
export class Pty implements PtyProcess {
  readonly exited: PtyProcess['exited'];
  readonly #pty: OpenPty;
  readonly #tree: ProcessTree;
  #running = true;
  #input = Buffer.alloc(0);
  #retry: NodeJS.Timeout | undefined;

  constructor(request: PtyRequest, size: Size, tree: ProcessTree, onOutput: (data: string) => void) {
    const [file = '', ...args] = request.argv;
    const env = environmentWith(terminalVariables(), tree.env, request.env);
    const pty = spawn(file, args, { ...size, cwd: request.cwd, env }) as OpenPty;
    tree.adopt(pty.pid);
    this.#pty = pty;
    this.#tree = tree;
    drainBeforeClosing(pty);
    pty.onData((data) => {
      onOutput(data);
      pace(pty, data);
    });
    // If a child still holds the terminal, node-pty reports the exit 200 ms late, which serves as the child's grace
    // period.
    this.exited = new Promise<{ exitCode: number; signal?: number }>((resolve) => pty.onExit(resolve)).then(
      async ({ exitCode, signal }) => {
        this.#running = false;
        await tree.end();
        return signal ? { exit_code: null, signal } : { exit_code: exitCode, signal: null };
      },
    );
  }

  /**
   * Bypasses node-pty's queue, which spins while the program is not reading, and keeps writing after the descriptor is
   * reused.
   */
  write(input: string): void {
    if (this.#input.length > INPUT_LIMIT) return;
    this.#input = Buffer.concat([this.#input, Buffer.from(input)]);
    if (!this.#retry) this.#sendInput();
  }

  resize({ cols, rows }: Size): void {
    if (!this.#pty._socket.destroyed) this.#pty.resize(cols, rows);
  }

  async end(): Promise<void> {
    const hangUp = setTimeout(() => this.#running && this.#pty.kill('SIGHUP'), HANG_UP_MS);
    await Promise.all([this.#tree.end(), this.exited]).finally(() => clearTimeout(hangUp));
  }

  #sendInput(): void {
    this.#retry = undefined;
    try {
      while (this.#input.length > 0 && !this.#pty._socket.destroyed) {
        this.#input = this.#input.subarray(writeSync(this.#pty.fd, this.#input));
      }
    } catch (error) {
      if (codeOf(error) === 'EAGAIN') this.#retry = setTimeout(() => this.#sendInput(), INPUT_RETRY_MS);
    }
    if (!this.#retry) this.#input = Buffer.alloc(0);
  }
}

function terminalVariables(): Record<string, string | undefined> {
  const outer = Object.keys(process.env).filter((name) => OUTER_TERMINAL.test(name));
  return {
    ...Object.fromEntries(outer.map((name) => [name, undefined])),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
  };
}

/** node-pty closes the terminal with output still unread, which loses the last lines of a program that exits at once. */
function drainBeforeClosing({ fd, _socket: socket }: OpenPty): void {
  // Keep the decoder's state: the stream may end in the middle of a character whose other bytes are drained below.
  socket._readableState.decoder.end = () => '';
  const destroy = socket.destroy.bind(socket);
  socket.destroy = (error) => {
    if (socket.destroyed) return socket;
    // Each read emits what the stream had buffered.
    while (socket.read() !== null);
    const buffer = Buffer.allocUnsafe(65_536);
    for (let reads = 0; reads < DRAIN_READS; reads++) {
      const length = readWaiting(fd, buffer);
      if (length === 0) break;
      socket.emit('data', socket._readableState.decoder.write(buffer.subarray(0, length)));
    }
    return destroy(error);
  };
}

/** Returns 0 on EAGAIN (no output is waiting) and on EIO (no process holds the terminal). */
function readWaiting(fd: number, buffer: Buffer): number {
  try {
    return readSync(fd, buffer);
  } catch {
    return 0;
  }
}

/** Throws unless a shell can be run in a real PTY. */
export async function probeTerminal(): Promise<void> {
  const pty = spawn('/bin/sh', ['-c', 'test -t 0 && test -t 1'], {});
  const limit = setTimeout(() => pty.kill('SIGKILL'), PROBE_TIMEOUT_MS);
  const { exitCode, signal } = await new Promise<{ exitCode: number; signal?: number }>((resolve) =>
    pty.onExit(resolve),
  );
  clearTimeout(limit);
  if (exitCode !== 0 || signal) throw failed('a shell in it failed');
}
