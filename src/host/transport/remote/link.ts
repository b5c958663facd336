/** One ssh connection to a bridge. */
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Duplex } from 'node:stream';
import type * as z from 'zod';
import { type Client, PROTOCOL_VERSION } from '../../../machine/protocol.ts';
import { CloopError, codeOf, failed, messageOf } from '../../../state/model/common/errors.ts';
import { oneLine, plainText } from '../../../state/model/common/text.ts';
import { HostLeft, openClient } from '../client.ts';
import {
  greetingSchema,
  jsonIn,
  MARK,
  type Reply,
  type Request,
  readLine,
  refusalSchema,
  replySchemas,
} from './handshake.ts';
import { sshArguments, type Target } from './target.ts';

const SSH_FAILED = 255;
const NOT_FOUND = 127;
const KEPT_OUTPUT = 2000;
const GREETING_MS = 30_000;
/** How long ssh gets to exit by itself, so that its error message can be read. */
const PARTING_MS = 2000;
const LAST_WORDS_MS = 200;

/** A failure that may pass by itself, unlike a refused key or a wrong path. */
export class Unreachable extends CloopError {
  constructor(message: string) {
    super('failed', message);
  }
}

export interface Session {
  client: Client;
  warnings: string[];
  /** After a disconnect: whether the host exited, as opposed to the connection dropping. */
  hostLeft(): Promise<boolean>;
}

export class Link {
  /** What the far side's shell printed before the bridge spoke. */
  noise = '';
  readonly #ssh: ChildProcessWithoutNullStreams;
  readonly #exit: Promise<number | null>;
  #errors = '';
  #unstarted: Error | null = null;
  #bridgePid = 0;

  /** With `mayPrompt`, ssh can ask at the terminal for a password or about a host key. */
  constructor(
    private readonly target: Target,
    private readonly version: string,
    private readonly mayPrompt: boolean,
  ) {
    const ssh = spawn('ssh', sshArguments(target, mayPrompt), { detached: !mayPrompt });
    ssh.stdin.on('error', () => {});
    ssh.stderr.on('data', (chunk: Buffer) => {
      this.#errors = (this.#errors + chunk).slice(-KEPT_OUTPUT);
    });
    this.#ssh = ssh;
    this.#exit = new Promise((resolve) => {
      ssh.on('error', (error) => {
        if (ssh.pid === undefined) this.#unstarted = error;
        resolve(null);
      });
      ssh.once('close', resolve);
      // A master connection that ssh leaves behind can keep stderr open for hours.
      ssh.once('exit', () => setTimeout(() => ssh.stderr.destroy(), LAST_WORDS_MS).unref());
    });
  }

  get alive(): boolean {
    return this.#ssh.exitCode === null && this.#ssh.signalCode === null;
  }

  async open(): Promise<Reply<'open'>> {
    const limit = this.mayPrompt ? undefined : setTimeout(() => this.close(), GREETING_MS).unref();
    const { version, protocol, pid } = await this.#hear(greetingSchema).finally(() => clearTimeout(limit));
    if (version !== this.version || protocol !== PROTOCOL_VERSION) {
      throw failed(
        `${this.target.destination} has cloop ${oneLine(version, 40)} (protocol ${protocol}), and this is ${this.version} (protocol ${PROTOCOL_VERSION}). Install the same version on both.`,
      );
    }
    this.#bridgePid = pid;
    return this.#ask({ type: 'open', path: this.target.path }, replySchemas.open);
  }

  async create(goal: string, git_init: boolean): Promise<void> {
    await this.#ask({ type: 'create', goal, git_init }, replySchemas.create);
  }

  /** Null if the folder has no project. Otherwise the returned client owns the link from here on. */
  async attach(): Promise<Session | null> {
    const { attached, warnings } = await this.#ask({ type: 'attach' }, replySchemas.attach);
    if (!attached) return null;
    const client = await openClient(this.#stream(), undefined, this.#bridgePid).catch((error: unknown) => {
      throw error instanceof HostLeft ? new Unreachable(`${this.target.destination} hung up. Try again.`) : error;
    });
    return { client, warnings, hostLeft: async () => (await this.#parting()) === 0 && this.#ssh.stdout.readableEnded };
  }

  close(): void {
    this.#ssh.kill();
    for (const pipe of [this.#ssh.stdin, this.#ssh.stdout, this.#ssh.stderr]) pipe.destroy();
  }

  #stream(): Duplex {
    const { stdin, stdout } = this.#ssh;
    const stream = new Duplex({
      read: () => stdout.resume(),
      write: (chunk, _, done) => stdin.write(chunk, () => done()),
    });
    stdout.on('data', (chunk: Buffer) => stream.push(chunk) || stdout.pause());
    stdout.once('close', () => stream.push(null));
    return stream.once('close', () => void this.#parting());
  }

  #ask<T>(request: Request, schema: z.ZodType<T>): Promise<T> {
    this.#ssh.stdin.write(`${JSON.stringify(request)}\n`);
    return this.#hear(schema);
  }

  async #hear<T>(schema: z.ZodType<T>): Promise<T> {
    const { destination } = this.target;
    for (;;) {
      const line = await readLine(this.#ssh.stdout);
      if (line === null) throw this.#explain(await this.#parting());
      if (!line.startsWith(MARK)) {
        this.noise = `${this.noise}\n${line}`.trim().slice(0, KEPT_OUTPUT);
        continue;
      }
      const message = jsonIn(line.slice(MARK.length));
      const { error } = refusalSchema.safeParse(message).data ?? {};
      if (error) throw new CloopError(error.kind, `On ${destination}: ${error.message}`);
      const parsed = schema.safeParse(message);
      if (parsed.success) return parsed.data;
      throw failed(`The cloop on ${destination} said something that this one cannot read. Install the same version.`);
    }
  }

  /** Waits for ssh to exit. Returns its exit code, or null if it had to be killed. */
  async #parting(): Promise<number | null> {
    const limit = setTimeout(() => this.close(), PARTING_MS).unref();
    return this.#exit.finally(() => clearTimeout(limit));
  }

  #explain(code: number | null): CloopError {
    const { destination, program } = this.target;
    if (codeOf(this.#unstarted) === 'ENOENT')
      return failed('--remote needs ssh, which is not on the PATH. Install OpenSSH.');
    if (this.#unstarted) return failed(`Could not run ssh: ${messageOf(this.#unstarted)}`);

    const lines = plainText(this.#errors.trim() || this.noise).split('\n');
    const said = lines.slice(-4).map((line) => line && `\n  ${oneLine(line, 200)}`);
    const quoting = (what: string, next: string): string => `${what}${said.join('')}\n${next}`;
    if (code === SSH_FAILED || code === null) {
      const message = quoting(`ssh could not get to ${destination}.`, `Check that this works: ssh ${destination}`);
      const refused = /permission denied|host key verification|authentication failures/i.test(this.#errors);
      return refused ? failed(message) : new Unreachable(message);
    }
    if (code === NOT_FOUND) {
      const next = 'Install cloop and Node there, or say where it is with --remote-cloop PATH.';
      return failed(
        quoting(`The shell on ${destination} cannot find ${program ?? 'cloop'}, or the Node it needs.`, next),
      );
    }
    if (/unknown command/i.test(this.#errors))
      return failed(`The cloop on ${destination} is another version, without --remote. Install ${this.version} there.`);
    const next = `Check that this prints a version: ssh ${destination} ${program ?? 'cloop'} --version`;
    return failed(quoting(`cloop on ${destination} ended with code ${code} before it answered.`, next));
  }
}
