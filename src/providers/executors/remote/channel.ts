/**
 * A shell that stays open in a box and runs the host's scripts there. The box stops when the channel closes or goes
 * silent.
 */

import { execa } from 'execa';
import pLimit from 'p-limit';
import { AwakeTimer } from '../../../state/model/common/awake-timer.ts';
import { LostBox } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { quote } from '../../process/shell.ts';
import type { ProcessTrees } from '../../process/types.ts';
import serve from './scripts/serve.sh?raw';

const PING_MS = 5000;
const SILENCE_MS = 25_000;

export interface ChannelOptions {
  execCommand: readonly string[];
  /** cloop's folder in the box, as shell syntax. */
  folder: string;
  /** The programs that the box must have. */
  tools: readonly string[];
  processTrees: ProcessTrees;
}

export class Channel {
  readonly #child;
  readonly #tree;
  readonly #queue = pLimit(1);
  readonly #lost = new AbortController();
  readonly #silence = new AwakeTimer(SILENCE_MS, () => this.lose('It has stopped answering.')).run();
  readonly #pings = setInterval(() => this.#ping(), PING_MS);
  #received: Buffer[] = [];
  #onData = (): void => {};
  #stderr = '';

  constructor({ execCommand: [file = '', ...args], folder, tools, processTrees }: ChannelOptions) {
    this.#tree = processTrees.start();
    const script = `box=${folder} tools=${quote(tools.join(' '))}\n${serve}`;
    const options = { env: this.#tree.env, buffer: false, reject: false, detached: true } as const;
    this.#child = execa(file, [...args, 'sh', '-c', script], options);
    if (this.#child.pid !== undefined) this.#tree.adopt(this.#child.pid);
    this.#child.stdin.on('error', () => {});
    this.#child.stdout.on('data', (chunk: Buffer) => {
      this.#silence.reset();
      this.#received.push(chunk);
      this.#onData();
    });
    this.#child.stderr.on('data', (chunk: Buffer) => {
      this.#silence.reset();
      this.#stderr = (this.#stderr + chunk.toString().trim()).slice(-400);
    });
    void this.#child.then(() => this.lose(oneLine(this.#stderr, 400) || 'It has ended.'));
  }

  /** Aborts with a `LostBox` error, with which every later call rejects. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /**
   * Runs a script in cloop's folder in the box and returns its stdout. If any command in it fails, the box counts as
   * lost.
   */
  run(script: string, input?: Buffer): Promise<Buffer> {
    return this.#queue(async () => {
      if (input) await this.#request('put', input);
      return this.#request('run', Buffer.from(script));
    });
  }

  lose(reason: string): void {
    this.#lost.abort(new LostBox(reason));
    this.#silence.hold();
    clearInterval(this.#pings);
    this.#onData();
  }

  async close(): Promise<void> {
    const isAnswering = !this.lost.aborted;
    this.lose('It was stopped.');
    this.#child.stdin.end();
    if (isAnswering) await Promise.race([this.#child, new Promise((resolve) => setTimeout(resolve, PING_MS).unref())]);
    await this.#tree.end();
  }

  #ping(): void {
    this.#queue(() => this.#request('ping', Buffer.alloc(0))).catch(() => {});
  }

  async #request(verb: 'ping' | 'put' | 'run', body: Buffer): Promise<Buffer> {
    this.lost.throwIfAborted();
    this.#child.stdin.write(`${verb} ${body.length}\n`);
    this.#child.stdin.write(body);
    await this.#until(() => this.#received.some((chunk) => chunk.includes('\n')));
    const start = Buffer.concat(this.#received);
    const [header, code, size] = /^(\d+) +(\d+)\n/.exec(start.toString('latin1', 0, 40)) ?? [];
    if (!header) this.lose(`It answered: ${oneLine(start.toString('utf8', 0, 200))}`);
    const length = (header?.length ?? 0) + Number(size);
    let [counted, total] = [0, 0];
    await this.#until(() => {
      for (; counted < this.#received.length; counted++) total += this.#received[counted]?.length ?? 0;
      return total >= length;
    });
    const reply = Buffer.concat(this.#received).subarray(header?.length, length);
    this.#received = [];
    if (code !== '0') this.lose(`A command of cloop's failed there: ${oneLine(reply.toString(), 400)}`);
    this.lost.throwIfAborted();
    return reply;
  }

  async #until(holds: () => boolean): Promise<void> {
    for (this.lost.throwIfAborted(); !holds(); this.lost.throwIfAborted())
      await new Promise<void>((resolve) => {
        this.#onData = resolve;
      });
  }
}
