import { createConnection } from 'node:net';
import { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Command, ResultOf } from '../../machine/protocol.ts';
import { processStatus } from '../../providers/process/identity.ts';
import { failed } from '../../state/model/common/errors.ts';
import type { Layout } from '../../state/store/layout.ts';
import { HostLeft, openClient } from './client.ts';
import { spawnHost } from './detach.ts';
import { lockHolder } from './lock.ts';

const PATIENCE_MS = 60_000;
const SILENCE_MS = 1000;

/**
 * What to do when the project has no host: be one for a `moment`, be one in the `foreground` where others can attach,
 * or start a `detached` one.
 */
export type Hosting = 'moment' | 'foreground' | 'detached';

export interface Attachment {
  client: Client;
  /** What had to be mended when the project was opened. */
  warnings: string[];
  /** If the host is in this process, it closes too. */
  close(): Promise<void>;
}

/** A client of the project's host, wherever that is. `user` is who it acts for, if not the owner. */
export async function connect(layout: Layout, hosting: Hosting, user?: string): Promise<Attachment> {
  const deadline = Date.now() + PATIENCE_MS;
  let warnings: string[] = [];
  for (;;) {
    const holder = lockHolder(layout);
    if (holder?.socket) {
      const client = await attachTo(holder.socket, holder.pid, deadline, user).catch(unlessHostLeft);
      if (client) return { client, warnings, close: async () => client.close() };
    } else if (!holder && hosting === 'detached') {
      warnings = await spawnHost(layout);
      if (Date.now() < deadline) continue;
    } else if (!holder) {
      const attachment = await hostHere(layout, hosting === 'foreground', user);
      if (attachment) return attachment;
    }
    if (Date.now() > deadline) throw silent(holder?.pid);
    await sleep(10 + Math.random() * 30);
  }
}

/** The system accepts a connection even for a host that cannot answer it. */
async function attachTo(path: string, pid: number, deadline: number, user?: string): Promise<Client> {
  const socket = createConnection(path);
  let problem: Error | undefined;
  const watch = setInterval(() => {
    if (Date.now() > deadline) problem = silent(pid);
    else if (isSuspended(pid))
      problem = failed(
        `The cloop that holds this project (pid ${pid}) is suspended. Resume it with fg, or: kill -CONT ${pid}`,
      );
    if (problem) socket.destroy();
  }, SILENCE_MS);
  try {
    return await openClient(socket, user);
  } catch (error) {
    throw problem ?? error;
  } finally {
    clearInterval(watch);
  }
}

function isSuspended(pid: number): boolean {
  try {
    return processStatus(pid)?.suspended ?? false;
  } catch {
    // The next look may tell.
    return false;
  }
}

function silent(pid: number | undefined): Error {
  return failed(`Another cloop (pid ${pid}) holds this project and does not answer. Wait for it, or end it.`);
}

/** Sends one command. If the host leaves without having taken it, the next host gets it. */
export async function sendOnce<C extends Command>(
  layout: Layout,
  command: C,
  hosting: Hosting,
  onAttach: (attachment: Attachment) => void,
): Promise<ResultOf<C['type']>> {
  for (;;) {
    const attachment = await connect(layout, hosting);
    try {
      onAttach(attachment);
      return await attachment.client.send(command);
    } catch (error) {
      unlessHostLeft(error);
    } finally {
      await attachment.close();
    }
  }
}

function unlessHostLeft(error: unknown): null {
  if (error instanceof HostLeft) return null;
  throw error;
}

async function hostHere(layout: Layout, listen: boolean, user?: string): Promise<Attachment | null> {
  const hosting = await (await import('./serve.ts')).tryHosting(layout, listen);
  if (!hosting) return null;
  const [near, far] = streamPair();
  hosting.host.attach(far);
  return { client: await openClient(near, user), warnings: hosting.host.store.warnings, close: hosting.stop };
}

/** Two ends of a connection within this process. Like a socket, it never delivers while the sender is still at work. */
function streamPair(): [Duplex, Duplex] {
  const end = (peer: () => Duplex): Duplex =>
    new Duplex({
      read() {},
      write(chunk, _, done) {
        setImmediate(() => peer().push(chunk));
        done();
      },
      destroy(error, done) {
        setImmediate(() => peer().push(null));
        done(error);
      },
    });
  const near: Duplex = end(() => far);
  const far: Duplex = end(() => near);
  return [near, far];
}
