import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { failed, messageOf } from '../../state/model/common/errors.ts';
import type { Layout } from '../../state/store/layout.ts';
import { Host } from '../host.ts';
import { notifyFrom } from '../services/notify/index.ts';
import { tryLock } from './lock.ts';

/** macOS allows 104 bytes in a socket's path, and Linux 108. */
const LONGEST_SOCKET_PATH = 100;

export interface Hosting {
  host: Host;
  /** Closes the host, its socket and its lock. Safe to call twice. */
  stop(): Promise<void>;
}

/** Becomes the project's host, unless another process holds the lock. With `listen`, others can attach. */
export async function tryHosting(layout: Layout, listen: boolean): Promise<Hosting | null> {
  const socket = listen ? socketPath(layout) : null;
  const lock = tryLock(layout, socket);
  if (!lock) return null;
  let host: Host | undefined;
  let server: Server | undefined;
  let stopNotifying: (() => Promise<void>) | undefined;
  let stopping: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    try {
      await host?.close();
      await stopNotifying?.();
    } finally {
      server?.close();
      lock.release();
    }
  };
  try {
    host = await Host.open(layout);
    stopNotifying = notifyFrom(host);
    if (socket) server = await serve(host, socket);
    return { host, stop: () => (stopping ??= stop()) };
  } catch (error) {
    await stop();
    throw error;
  }
}

function socketPath({ key }: Layout): string {
  const within = (parent: string): string => join(parent, `cloop-${process.getuid?.() ?? 0}`, `${key}.sock`);
  const preferred = within(tmpdir());
  return Buffer.byteLength(preferred) <= LONGEST_SOCKET_PATH ? preferred : within('/tmp');
}

async function serve(host: Host, path: string): Promise<Server> {
  const dir = dirname(path);
  // Unreferenced, so that a client that never hangs up cannot keep a finished host alive.
  const server = createServer((socket) => host.attach(socket.unref()));
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    const stat = lstatSync(dir);
    if (!stat.isDirectory() || stat.uid !== process.getuid?.()) throw new Error('that folder belongs to someone else');
    chmodSync(dir, 0o700);
    rmSync(path, { force: true });
    await once(server.listen(path), 'listening');
    chmodSync(path, 0o600);
    return server;
  } catch (error) {
    throw failed(`Cannot listen in ${dir}: ${messageOf(error)}. Set TMPDIR to a folder of your own.`);
  }
}
