/** Reaching a host in another process, and waiting for one that is starting or leaving. */

import { createConnection } from 'node:net';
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

export interface Attachment {
  client: Client;
  /** What had to be repaired when the project was opened. */
  warnings: string[];
  /** If the host is in this process, it closes too. */
  close(): Promise<void>;
}

interface AttachOptions {
  user?: string;
  /** Makes this process the host, or gives null if another was quicker. Without it, a detached host is started. */
  hostHere?(): Promise<Attachment | null>;
}

export async function attach(layout: Layout, { user, hostHere }: AttachOptions = {}): Promise<Attachment> {
  const deadline = Date.now() + PATIENCE_MS;
  let warnings: string[] = [];
  for (;;) {
    const holder = lockHolder(layout);
    if (holder?.socket) {
      const client = await attachTo(holder.socket, holder.pid, deadline, user).catch(unlessHostLeft);
      if (client) return { client, warnings, close: async () => client.close() };
    } else if (!holder && hostHere) {
      const attachment = await hostHere();
      if (attachment) return attachment;
    } else if (!holder) {
      warnings = await spawnHost(layout);
      if (Date.now() < deadline) continue;
    }
    if (Date.now() > deadline) throw silent(holder?.pid);
    await sleep(10 + Math.random() * 30);
  }
}

/** Sends one command. If the host leaves without having taken it, the next host gets it. */
export async function sendOver<C extends Command>(
  connect: () => Promise<Attachment>,
  command: C,
  onAttach?: (attachment: Attachment) => void,
): Promise<ResultOf<C['type']>> {
  for (;;) {
    const attachment = await connect();
    try {
      onAttach?.(attachment);
      return await attachment.client.send(command);
    } catch (error) {
      unlessHostLeft(error);
    } finally {
      await attachment.close();
    }
  }
}

/** The system accepts a connection even if the host is suspended or stuck, so this watches for both. */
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
    // The process may have just ended. The next check will show.
    return false;
  }
}

function silent(pid: number | undefined): Error {
  return failed(`Another cloop (pid ${pid}) holds this project and does not answer. Wait for it, or end it.`);
}

function unlessHostLeft(error: unknown): null {
  if (error instanceof HostLeft) return null;
  throw error;
}
