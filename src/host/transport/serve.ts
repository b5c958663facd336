import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { CloopError, failed, messageOf } from '../../state/model/common/errors.ts';
import type { Layout } from '../../state/store/layout.ts';
import { Host } from '../host.ts';
import { notifyFrom } from '../services/notify/index.ts';
import { Connection } from './connection.ts';
import type { StartReport } from './detach.ts';
import { tryLock } from './lock.ts';

/** macOS allows 104 bytes in a socket's path, and Linux 108. */
const LONGEST_SOCKET_PATH = 100;

/** How long a new host waits for the client that started it. */
const FIRST_CLIENT_MS = 15_000;

export interface Hosting {
  host: Host;
  /** Serves a client over this stream. */
  accept(stream: Duplex): void;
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
    const opened = await Host.open(layout);
    const accept = (stream: Duplex): void => opened.addClient(new Connection(opened, stream));
    host = opened;
    stopNotifying = notifyFrom(host);
    if (socket) server = await serve(socket, accept);
    return { host, accept, stop: () => (stopping ??= stop()) };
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

async function serve(path: string, accept: Hosting['accept']): Promise<Server> {
  const dir = dirname(path);
  // Unreferenced, so that a client that never hangs up cannot keep a finished host alive.
  const server = createServer((socket) => accept(socket.unref()));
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

/** The life of a detached host: until it has no run and no client, or is told to end. */
export async function runDetachedHost(layout: Layout): Promise<void> {
  const report = (message: StartReport): void => void (process.connected && process.send?.(message, () => {}));
  const hosting = await tryHosting(layout, true).catch((error: unknown) => {
    report({
      warnings: [],
      error: { kind: error instanceof CloopError ? error.kind : 'failed', message: messageOf(error) },
    });
    throw error;
  });
  report({ warnings: hosting?.host.store.warnings ?? [] });
  if (!hosting) return;

  await new Promise<void>((resolve) => {
    hosting.host.onIdle = resolve;
    setTimeout(() => hosting.host.checkIdle(), FIRST_CLIENT_MS).unref();
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => resolve());
  });
  await hosting.stop();
}
