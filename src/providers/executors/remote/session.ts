/** The lifetime of one box, and the programs that run in it. */

import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import pLimit from 'p-limit';
import { LostBox, messageOf } from '../../../state/model/common/errors.ts';
import type { Env } from '../../../state/model/common/values.ts';
import { defined } from '../../process/environment.ts';
import { quote } from '../../process/shell.ts';
import type { ProcessTrees } from '../../process/types.ts';
import type { Box, Engine } from '../engines/engine.ts';
import { Channel } from './channel.ts';
import type { BoxFiles, HostWorkspace } from './files.ts';
import { mountedFiles } from './mounted-files.ts';
import end from './scripts/end.sh?raw';
import keep from './scripts/keep.sh?raw';
import { ShippedFiles } from './shipped-files.ts';

const TOOLS = ['cat', 'chmod', 'grep', 'head', 'mkdir', 'rm', 'sleep', 'wc'];
/** How often files are fetched from a box, which bounds the work lost if the box is. */
const SAVE_EVERY_MS = 5000;

export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Env;
  terminal: boolean;
}

export interface Launched {
  /** The local command that runs the program in the box. */
  argv: string[];
  /** Ends the program and everything that it started. */
  end(): Promise<void>;
  /**
   * Like `end`, but also fetches the files. Returns the exit code recorded in the box, since the engine's CLI may not
   * pass it on.
   */
  finish(): Promise<number | null>;
}

export interface SessionOptions {
  engine: Engine;
  project: string;
  home: HostWorkspace;
  processTrees: ProcessTrees;
  onWait(reason: string): void;
}

export class Session {
  readonly #transfers = pLimit(1);
  #programs = 0;

  static async open(
    { engine, project, home, processTrees, onWait }: SessionOptions,
    signal: AbortSignal,
  ): Promise<Session> {
    const name = `cloop-${project}-${randomBytes(4).toString('hex')}`;
    const files = engine.mounts ? mountedFiles(home) : new ShippedFiles(home, engine.cache ?? `${engine.folder}/cache`);
    const script = `box=${engine.folder} marker=CLOOP_PROGRAM=${name}.\n${end}${keep}`;
    const box = await engine.start({ name, script, mounts: files.mounts, onWait }, signal);
    const execCommand = box.execCommand({ terminal: false });
    const channel = new Channel({
      execCommand,
      folder: engine.folder,
      tools: [...TOOLS, ...files.tools],
      processTrees,
    });
    try {
      const folder = (await channel.run('mkdir -p home; pwd -P')).toString().trim();
      await files.open(channel);
      return new Session(name, engine, home, box, channel, files, folder);
    } catch (error) {
      await channel.close();
      await box.stop();
      throw error;
    }
  }

  private constructor(
    readonly name: string,
    private readonly engine: Engine,
    private readonly home: HostWorkspace,
    private readonly box: Box,
    readonly channel: Channel,
    readonly files: BoxFiles,
    private readonly folder: string,
  ) {}

  /** Prepares a program. Its variables go in a script that deletes itself, so that no secret is on a command line. */
  async launch({ argv, cwd, env, terminal }: Launch): Promise<Launched> {
    const { channel, files } = this;
    const id = ++this.#programs;
    const [script, exit] = [`${this.folder}/${id}.sh`, `${this.folder}/${id}.exit`].map(quote);
    const marker = `${this.name}.${id}.`;
    const endAll = `end_marked CLOOP_PROGRAM=${marker}`;
    const toBox = (text: string): string => files.toBox(text);
    const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value && toBox(value)]));
    const launcher = `rm -f ${script}\n${end}trap : INT QUIT
(
${exportsOf({ ...this.engine.env, ...variables, CLOOP_PROGRAM: marker })}mkdir -p ${quote(toBox(cwd))} && cd ${quote(toBox(cwd))} &&
exec ${argv.map((word) => quote(toBox(word))).join(' ')}
)
echo $? > ${exit}
${endAll}
`;
    await this.#transfer(() => files.send());
    await channel.run(`cat > ${script}`, Buffer.from(launcher));
    const saving = this.#savePeriodically();
    const stop = `${end}rm -f ${script}; ${endAll}`;
    return {
      argv: [...this.box.execCommand({ terminal }), 'sh', `${this.folder}/${id}.sh`],
      end: async () => void (await channel.run(stop)),
      finish: async () => {
        saving.stop();
        // Read the exit code first: killing a program that is still running would write one too.
        const code = (await channel.run(`[ ! -e ${exit} ] || cat ${exit}\n${stop}; rm -f ${exit}`)).toString().trim();
        await this.#transfer(() => files.fetch({ isLast: true }));
        return /^\d+$/.test(code) ? Number(code) : null;
      },
    };
  }

  async close(): Promise<void> {
    await this.channel.close();
    await Promise.all([this.box.stop(), this.#transfers(async () => {})]);
    await rm(this.home.scratch, { recursive: true, force: true });
  }

  #savePeriodically(): { stop(): void } {
    let isStopped = this.engine.mounts;
    const save = async (): Promise<void> => {
      if (!isStopped) await this.#transfer(() => this.files.fetch({ isLast: false })).then(later, () => {});
    };
    const later = (): void => void setTimeout(save, SAVE_EVERY_MS).unref();
    later();
    return {
      stop: () => {
        isStopped = true;
      },
    };
  }

  /** Runs transfers one at a time. After a failure the box's files are in an unknown state, so it counts as lost. */
  #transfer(act: () => Promise<void>): Promise<void> {
    return this.#transfers(act).catch((error: unknown) => {
      if (!(error instanceof LostBox)) this.channel.lose(messageOf(error));
      throw this.channel.lost.reason;
    });
  }

  /** Resolves once the pending transfers have finished. */
  settled(): Promise<void> {
    return this.#transfers(async () => {});
  }
}

/** Lines that set these variables, and unset the undefined ones. */
function exportsOf(env: Env): string {
  const names = Object.keys(env).filter((name) => /^[A-Za-z_]\w*$/.test(name));
  const values = defined(env);
  return names
    .map((name) => (name in values ? `export ${name}=${quote(values[name] ?? '')}\n` : `unset ${name}\n`))
    .join('');
}
