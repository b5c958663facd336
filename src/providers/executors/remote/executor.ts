/**
 * Runs a workspace's programs in a box. The engine's CLI carries their streams, so a pane treats them as local
 * programs.
 */

import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type {
  Executor,
  ProgramRequest,
  ProgramResult,
  PtyProcess,
  PtyRequest,
  Remote,
} from '../../../machine/ports.ts';
import type { Env } from '../../../state/model/common/values.ts';
import { withFolder } from '../../agents/clis/scratch.ts';
import { quote } from '../../process/shell.ts';
import type { Engine } from '../engines/engine.ts';
import { type LocalOptions, type Place, readSmallFile } from '../local.ts';
import type { HostWorkspace } from './files.ts';
import type { Launched, Session } from './session.ts';

const TERMINAL = { TERM: 'xterm-256color', COLORTERM: 'truecolor' };
const NO_EXIT_CODE = 'Its connection broke, so a program there gave no exit code.';

/** Opens the boxes of all executors, and closes the idle ones when the engine has no room for another. */
export interface BoxPool {
  readonly engine: Engine;
  /** Returns the image that boxes use. Throws if the engine does not work. */
  probe(): Promise<string>;
  /** The path for a new box's temporary folder. */
  newScratch(): string;
  open(executor: RemoteExecutor, home: HostWorkspace, signal: AbortSignal): Promise<Session>;
  /** Marks the executor as idle, until `wake`. */
  rest(executor: RemoteExecutor): void;
  wake(executor: RemoteExecutor): void;
}

export class RemoteExecutor implements Executor, Remote {
  readonly dir: string;
  readonly sandboxed = false;
  readonly remote: Remote = this;
  readonly #running = new Set<Pick<PtyProcess, 'end'>>();
  #opening: Promise<Session> | null = null;
  #session: Session | null = null;
  #home: HostWorkspace;
  #inode = 0;
  #programs = new Map<string, Promise<string | null>>();

  constructor(
    private readonly options: LocalOptions,
    private readonly place: Place,
    private readonly workspace: Omit<HostWorkspace, 'scratch'>,
    private readonly boxes: BoxPool,
  ) {
    this.dir = place.dir;
    this.#home = { ...workspace, scratch: boxes.newScratch() };
  }

  /** Includes nothing from the host's own environment. */
  get env(): Env {
    return this.#envWith(this.options.secrets);
  }

  get sharesFiles(): boolean {
    return this.boxes.engine.mounts;
  }

  get lost(): AbortSignal {
    return this.#session?.channel.lost ?? new AbortController().signal;
  }

  pathOf(path: string): string {
    return this.#session?.files.toBox(path) ?? path;
  }

  async ready(signal: AbortSignal): Promise<{ box: string; image: string }> {
    this.boxes.wake(this);
    // If the workspace folder was deleted and recreated, the box still has the old one mounted.
    const isCurrent = !this.lost.aborted && statSync(this.workspace.top).ino === this.#inode;
    if (this.#session && !isCurrent) await this.close();
    return { box: (await this.#open(signal)).name, image: await this.boxes.probe() };
  }

  rest(): void {
    this.boxes.rest(this);
  }

  async close(): Promise<void> {
    const opening = this.#opening;
    if (!opening) return;
    [this.#opening, this.#session] = [null, null];
    this.#home = { ...this.workspace, scratch: this.boxes.newScratch() };
    this.#programs = new Map();
    await (await opening.catch(() => null))?.close();
  }

  run(
    { housekeeping, writable: _, ...request }: Parameters<Executor['run']>[0],
    signal: AbortSignal,
  ): Promise<ProgramResult> {
    const stopper = new AbortController();
    const env = { ...this.#envWith(housekeeping ? {} : this.options.secrets), ...request.env };
    const result = this.#run({ ...request, env }, AbortSignal.any([signal, stopper.signal]));
    const program = {
      async end(): Promise<void> {
        stopper.abort();
        await Promise.allSettled([result]);
      },
    };
    this.#running.add(program);
    return result.finally(() => this.#running.delete(program));
  }

  spawnTerminal(pane: string, request: PtyRequest): PtyProcess {
    const stopper = new AbortController();
    let client: PtyProcess | undefined;
    let typed = '';
    const exited = this.#spawn(pane, request, stopper.signal, (started) => {
      client = started;
      if (typed) started.write(typed);
    });
    const program: PtyProcess = {
      exited,
      write(input) {
        if (client) client.write(input);
        else typed += input;
      },
      async end() {
        stopper.abort();
        await Promise.allSettled([exited]);
      },
    };
    this.#running.add(program);
    void Promise.allSettled([exited]).then(() => this.#running.delete(program));
    return program;
  }

  which(name: string): Promise<string | null> {
    const ask = async (): Promise<string | null> => {
      const { channel, files } = await this.#open(new AbortController().signal);
      const path = this.env.PATH ? `PATH=${quote(files.toBox(this.env.PATH))}; ` : '';
      return (await channel.run(`${path}command -v ${quote(name)} || :`)).toString().trim() || null;
    };
    const found = this.#programs.get(name) ?? ask();
    this.#programs.set(name, found);
    return found;
  }

  withFolder<T>(body: (folder: string) => Promise<T>): Promise<T> {
    return withFolder(join(this.#home.scratch, 'lent'), body);
  }

  readFile(path: string, maxBytes: number): Promise<string | null> {
    return readSmallFile(path, maxBytes);
  }

  writeFile(path: string, text: string): Promise<void> {
    return writeFile(path, text, { mode: 0o600 });
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#running].map((program) => program.end()));
    await this.#session?.settled();
  }

  #envWith(secrets: Env): Env {
    // The user's git config is not in the box.
    const { GIT_CONFIG_GLOBAL: _, ...own } = this.place.env(secrets);
    return { LANG: 'C.UTF-8', ...secrets, ...own };
  }

  /** Opens the box once. Only `ready` replaces a lost box, since packages must be installed in the new one. */
  #open(signal: AbortSignal): Promise<Session> {
    this.#opening ??= this.boxes.open(this, this.#home, signal).then(
      (session) => {
        this.#inode = statSync(this.workspace.top).ino;
        this.#session = session;
        return session;
      },
      (error: unknown) => {
        this.#opening = null;
        throw error;
      },
    );
    return this.#opening;
  }

  async #run({ argv, cwd, env = {}, ...request }: ProgramRequest, signal: AbortSignal): Promise<ProgramResult> {
    const session = await this.#open(signal);
    const { channel, files } = session;
    const launched = await session.launch({ argv, cwd, env, terminal: false });
    const client = this.options.run(
      { ...request, argv: launched.argv, cwd: '/' },
      AbortSignal.any([signal, channel.lost]),
    );
    const [outcome] = await Promise.allSettled([client]);
    const exit_code = await launched.finish().finally(() => session.settled());
    if (outcome.status === 'rejected') throw outcome.reason;

    const { stdout, output, problem, duration_ms } = outcome.value;
    const timedOut = duration_ms >= request.timeout_ms && problem !== null;
    if (exit_code === null && !timedOut) channel.lose(`${NO_EXIT_CODE} ${output.slice(-200)}`.trim());
    channel.lost.throwIfAborted();
    const ending = timedOut ? { exit_code: null, problem } : { exit_code, problem: null };
    return { ...ending, stdout: files.toHost(stdout), output: files.toHost(output), duration_ms };
  }

  /** If the box is lost, the exit code is null and `lost` has the reason. */
  async #spawn(
    pane: string,
    request: PtyRequest,
    signal: AbortSignal,
    onStart: (client: PtyProcess) => void,
  ): PtyProcess['exited'] {
    const { argv, cwd, env, onOutput, onSound } = request;
    const session = await this.#open(signal);
    const { channel, files } = session;
    const unlessLost = <T>(step: Promise<T>): Promise<T | null> =>
      step.catch((error: unknown) => (channel.lost.aborted ? null : Promise.reject(error)));
    const launched: Launched | null = await unlessLost(
      session.launch({ argv, cwd, env: { ...TERMINAL, ...this.env, ...env }, terminal: true }),
    );
    if (!launched) return { exit_code: null, signal: null };

    const stop = AbortSignal.any([signal, channel.lost]);
    if (!stop.aborted) {
      const translated = onOutput && ((data: string): void => onOutput(files.toHost(data)));
      const client = this.options.terminals
        .terminal(pane)
        .spawn({ argv: launched.argv, cwd: '/', onOutput: translated, onSound });
      const end = (): void => void unlessLost(launched.end()).then(() => client.end());
      stop.addEventListener('abort', end);
      onStart(client);
      await client.exited.finally(() => stop.removeEventListener('abort', end));
    }
    const exit_code = await unlessLost(launched.finish());
    await session.settled();
    if (exit_code === null && !signal.aborted) channel.lose(NO_EXIT_CODE);
    return { exit_code, signal: null };
  }
}
