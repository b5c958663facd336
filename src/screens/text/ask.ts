import { createInterface, type Interface } from 'node:readline/promises';
import { type CloopError, failed, invalid } from '../../state/model/common/errors.ts';

/** True if there is an interactive terminal to ask the user in. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY) && process.env.TERM !== 'dumb';
}

export function cancelled(): CloopError {
  return failed('Cancelled. Nothing was changed.');
}

/** A one-line prompt that is waiting for input. */
export class Prompt {
  /** The typed line, or null if the prompt was withdrawn or closed. */
  readonly answer: Promise<string | null>;
  readonly #lines: Interface;

  constructor(text: string) {
    this.#lines = createInterface({ input: process.stdin, output: process.stderr, prompt: text });
    this.answer = new Promise((resolve) => {
      this.#lines.once('line', (line) => {
        resolve(line);
        this.#lines.close();
      });
      this.#lines.once('close', () => resolve(null));
    });
    // readline reads Ctrl+C as a key, so the process gets no SIGINT.
    this.#lines.on('SIGINT', () => this.#lines.close());
    this.#lines.prompt();
  }

  /** Prints above the prompt, and keeps what has been typed. */
  printAbove(line: string): void {
    this.#erase();
    process.stderr.write(`${line}\n${'\n'.repeat(this.#lines.getCursorPos().rows)}`);
    this.#lines.prompt(true);
  }

  withdraw(): void {
    this.#erase();
    this.#lines.close();
  }

  #erase(): void {
    process.stderr.moveCursor(0, -this.#lines.getCursorPos().rows);
    process.stderr.cursorTo(0);
    process.stderr.clearScreenDown();
  }
}

export async function askLine(text: string): Promise<string> {
  const line = await new Prompt(text).answer;
  if (line !== null) return line;
  process.stderr.write('\n');
  throw cancelled();
}

export async function confirm(question: string, preset = true): Promise<boolean> {
  const line = (await askLine(`${question} ${preset ? '[Y/n]' : '[y/N]'} `)).trim();
  return line ? /^y(es)?$/i.test(line) : preset;
}

/** Throws unless the user agrees. Without a terminal, only `--yes` counts as agreement. */
export async function requireConsent(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!canAsk()) throw invalid(`${question} There is no terminal to ask in, so add --yes. Nothing was changed.`);
  if (!(await confirm(question, false))) throw cancelled();
}
