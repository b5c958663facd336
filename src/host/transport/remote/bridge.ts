/** The far end of `cloop tui --remote`: it joins ssh's stdio to the socket of the project's host. */
import { createConnection } from 'node:net';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { PROTOCOL_VERSION } from '../../../machine/protocol.ts';
import { CloopError, failed, invalid } from '../../../state/model/common/errors.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { folderLayout, projectAbove } from '../../services/project.ts';
import { isRepository, readSetup } from '../../services/setup/readiness.ts';
import type { Attachment } from '../attach.ts';
import { connect } from '../connect.ts';
import { lockHolder } from '../lock.ts';
import { refuseInsideWorker } from '../worker-guard.ts';
import { jsonIn, MARK, type Reply, type Request, readLine, requestSchema } from './handshake.ts';

export class Bridge {
  #layout: Layout | null = null;

  /** `enter` is called with the folder before anything in it is read. */
  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly enter: (folder: string) => Promise<void>,
  ) {}

  /** Serves until either side hangs up. */
  async serve(version: string): Promise<void> {
    this.#say({ version, protocol: PROTOCOL_VERSION, pid: process.pid });
    for (let line = await readLine(this.input); line !== null; line = await readLine(this.input)) {
      try {
        const request = requestSchema.safeParse(jsonIn(line)).data;
        if (!request) throw invalid('That is no request of cloop tui --remote, which alone starts this command.');
        if ((await this.#handle(request)) === 'over') break;
      } catch (error) {
        if (!(error instanceof CloopError)) throw error;
        this.#say({ error: { kind: error.kind, message: error.message } });
      }
    }
    this.input.destroy();
  }

  async #handle(request: Request): Promise<'over' | 'more'> {
    const layout = this.#layout;
    if (request.type === 'open') {
      this.#say(await this.#open(request.path));
    } else if (!layout) {
      throw invalid('A connection has to begin by opening a folder.');
    } else if (request.type === 'create') {
      const { initProject } = await import('../../services/init.ts');
      await initProject(layout, { goal: request.goal, git_init: request.git_init });
      this.#say({});
    } else if (projectAbove(layout.folder)?.folder === layout.folder) {
      await this.#carry(layout, await connect(layout, 'detached'));
      return 'over';
    } else {
      this.#say({ attached: false, warnings: [] } satisfies Reply<'attach'>);
    }
    return 'more';
  }

  async #open(path: string): Promise<Reply<'open'>> {
    const folder = folderLayout(resolve(homedir(), path.replace(/^~(\/+|$)/, '')));
    await this.enter(folder.root);
    const layout = projectAbove(folder.root) ?? folder;
    refuseInsideWorker(layout);
    const { config, warnings, missing_agent } = readSetup(layout);
    this.#layout = layout;
    return {
      folder: { path: layout.root, is_repository: await isRepository(layout) },
      mode: config.mode,
      missing_agent,
      warnings,
    };
  }

  /** `placeholder` keeps a host with nothing to do from leaving before the real client has been greeted. */
  async #carry(layout: Layout, placeholder: Attachment): Promise<void> {
    try {
      const path = lockHolder(layout)?.socket;
      if (!path) throw failed('The host has exited. Try again.');
      this.#say({ attached: true, warnings: placeholder.warnings } satisfies Reply<'attach'>);
      const socket = createConnection(path);
      socket.once('data', () => void placeholder.close());
      this.output.once('error', () => socket.destroy());
      this.input.pipe(socket).pipe(this.output, { end: false });
      await new Promise((closed) => socket.on('error', () => {}).once('close', closed));
    } finally {
      await placeholder.close();
    }
  }

  #say(message: object): void {
    this.output.write(`\n${MARK}${JSON.stringify(message)}\n`);
  }
}
