import { randomUUID } from 'node:crypto';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { execa } from 'execa';

export interface Printed {
  stdout: Buffer;
  stderr: Buffer;
  /** The value of the shell variable `$answer` after the script. */
  answer: string;
}

/**
 * A long-lived shell that runs one script after another. It reads them from a pipe that only this process holds, so
 * however this process ends, the shell finishes its current script and exits.
 */
export class Shell {
  readonly #child;
  readonly #boundary = randomUUID();
  #alive = true;

  constructor(env: Readonly<Record<string, string>>) {
    this.#child = execa('/bin/sh', [], {
      cwd: '/',
      // Bash would take options from SHELLOPTS.
      env: { ...env, SHELLOPTS: undefined },
      extendEnv: false,
      buffer: false,
      reject: false,
      // Use a separate process group, so that Ctrl+C at the terminal cannot interrupt a write.
      detached: true,
    });
    void this.#child.then(() => {
      this.#alive = false;
    });
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** Rejects if the shell dies first. */
  async run(script: string): Promise<Printed> {
    const { stdin, stdout, stderr, pid } = this.#child;
    if (pid === undefined) throw new Error((await this.#child).originalMessage);
    const boundary = this.#boundary;
    this.#keepProcessAlive(true);
    // The braces make it a single command, so a truncated script does not run at all.
    stdin.write(
      `{ ${script}\nprintf %s ${boundary} >&2; printf %-${ANSWER_BYTES}s%s "$answer" ${boundary}; } </dev/null\n`,
    );
    const [out, err] = await Promise.all([readUntil(stdout, boundary), readUntil(stderr, boundary)]);
    this.#keepProcessAlive(false);
    return {
      stdout: out.subarray(0, -ANSWER_BYTES),
      stderr: err,
      answer: out.subarray(-ANSWER_BYTES).toString().trim(),
    };
  }

  close(): void {
    this.#alive = false;
    this.#child.stdin?.end();
  }

  #keepProcessAlive(keep: boolean): void {
    const pipes = this.#child.stdio.filter((pipe) => pipe instanceof Socket);
    for (const handle of [this.#child, ...pipes]) keep ? handle.ref() : handle.unref();
  }
}

const ANSWER_BYTES = 8;

/** Reads up to the boundary. Nothing follows a boundary until the next script is sent. */
function readUntil(pipe: Readable, boundary: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let tail = '';
    const lost = (): void => reject(new Error('the shell that started it was killed'));
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-boundary.length).toString('latin1')).slice(-boundary.length);
      if (tail !== boundary) return;
      pipe.off('data', take).off('close', lost);
      resolve(Buffer.concat(chunks).subarray(0, -boundary.length));
    };
    if (pipe.destroyed) lost();
    else pipe.on('data', take).once('close', lost);
  });
}

/** Quotes any text as one word for `sh`. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
