/** One box, from its start to its end, and the programs in it. */
import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import pLimit from 'p-limit';
import { LostBox, messageOf } from '../../../state/model/common/errors.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { ProcessTrees } from '../../process/types.ts';
import type { Box, Engine } from '../engines/engine.ts';
import { Channel } from './channel.ts';
import type { BoxFiles, Home } from './files.ts';
import { mountedFiles } from './mounted-files.ts';
import end from './scripts/end.sh?raw';
import keep from './scripts/keep.sh?raw';
import { exportsOf, quote } from './shell.ts';
import { ShippedFiles } from './shipped-files.ts';

const TOOLS = ['cat', 'chmod', 'grep', 'head', 'mkdir', 'rm', 'sleep', 'wc'];
/** How much of a worker's work a lost box can take with it. */
const SAVE_EVERY_MS = 5000;

export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Env;
  terminal: boolean;
}

export interface Launched {
  /** The command of this machine that runs it. */
  argv: string[];
  /** Ends it and all that it started. */
  end(): Promise<void>;
  /** The same, and fetches its files. Gives its exit code as the box has it, since an engine's client may not. */
  finish(): Promise<number | null>;
}

export interface SessionOptions {
  engine: Engine;
  project: string;
  home: Home;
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
    const reach = box.reach({ terminal: false });
    const channel = new Channel({ reach, folder: engine.folder, tools: [...TOOLS, ...files.tools], processTrees });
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
    private readonly home: Home,
    private readonly box: Box,
    readonly channel: Channel,
    readonly files: BoxFiles,
    private readonly folder: string,
  ) {}

  /** Its variables go in a script that deletes itself, so that no secret is on a command line. */
  async launch({ argv, cwd, env, terminal }: Launch): Promise<Launched> {
    const { channel, files } = this;
    const id = ++this.#programs;
    const [script, exit] = [`${this.folder}/${id}.sh`, `${this.folder}/${id}.exit`].map(quote);
    const marker = `${this.name}.${id}.`;
    const endAll = `end_marked CLOOP_PROGRAM=${marker}`;
    const outward = (text: string): string => files.outward(text);
    const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value && outward(value)]));
    const launcher = `rm -f ${script}\n${end}trap : INT QUIT
(
${exportsOf({ ...this.engine.env, ...variables, CLOOP_PROGRAM: marker })}mkdir -p ${quote(outward(cwd))} && cd ${quote(outward(cwd))} &&
exec ${argv.map((word) => quote(outward(word))).join(' ')}
)
echo $? > ${exit}
${endAll}
`;
    await this.#transfer(() => files.send());
    await channel.run(`cat > ${script}`, Buffer.from(launcher));
    const saving = this.#saveNowAndThen();
    const stop = `${end}rm -f ${script}; ${endAll}`;
    return {
      argv: [...this.box.reach({ terminal }), 'sh', `${this.folder}/${id}.sh`],
      end: async () => void (await channel.run(stop)),
      finish: async () => {
        saving.stop();
        // It is read first: what is then ended would leave a code too.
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

  #saveNowAndThen(): { stop(): void } {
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

  /** After one that fails, nobody knows what the box has. */
  #transfer(act: () => Promise<void>): Promise<void> {
    return this.#transfers(act).catch((error: unknown) => {
      if (!(error instanceof LostBox)) this.channel.lose(messageOf(error));
      throw this.channel.lost.reason;
    });
  }

  /** Resolves when no more of its files are being written here. */
  settled(): Promise<void> {
    return this.#transfers(async () => {});
  }
}
