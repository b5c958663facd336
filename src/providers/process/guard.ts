import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import script from './guard.sh?raw';
import { HAS_PROC, PS_ENV } from './identity.ts';
import type { Leader } from './members.ts';

/**
 * A detached shell that ends this process's trees however it dies. The shell waits for EOF on a pipe that only this
 * process holds: Node opens its pipes close-on-exec, so no child inherits it.
 */
export class Guard {
  readonly #shell;
  readonly #gone: Promise<void>;
  #alive = true;

  constructor(variable: string, endedFile: string) {
    const args = ['-c', script, 'cloop-guard', variable, endedFile, HAS_PROC ? 'proc' : 'ps'];
    this.#shell = spawn('/bin/sh', args, {
      cwd: '/',
      env: PS_ENV,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#gone = new Promise((resolve) => {
      const lost = (): void => {
        this.#alive = false;
        resolve();
      };
      this.#shell.on('exit', lost).on('error', lost);
      this.#shell.stdin?.on('error', lost);
    });
    this.#shell.unref();
    if (this.#shell.stdin instanceof Socket) this.#shell.stdin.unref();
  }

  get alive(): boolean {
    return this.#alive;
  }

  tell(leaders: readonly Leader[]): void {
    this.#shell.stdin?.write(`${leaders.map(({ pid, identity }) => `${pid}=${identity}`).join(' ')}\n`);
  }

  dismiss(): Promise<void> {
    this.#shell.ref();
    this.#shell.stdin?.end('closed\n');
    return this.#gone;
  }
}
