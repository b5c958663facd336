import { Duplex } from 'node:stream';
import type { Command, ResultOf } from '../../machine/protocol.ts';
import type { Layout } from '../../state/store/layout.ts';
import type { Attachment } from './attach.ts';
import { attach, sendOver } from './attach.ts';
import { openClient } from './client.ts';

/**
 * What to do when the project has no host: be a `temporary` one for a single command, be one in the `foreground` where others can attach,
 * or start a `detached` one.
 */
export type Hosting = 'temporary' | 'foreground' | 'detached';

/** A client of the project's host, wherever that is. `user` is who it acts for, if not the owner. */
export function connect(layout: Layout, hosting: Hosting, user?: string): Promise<Attachment> {
  if (hosting === 'detached') return attach(layout, { user });
  return attach(layout, { user, hostHere: () => hostHere(layout, hosting === 'foreground', user) });
}

export function sendOnce<C extends Command>(
  layout: Layout,
  command: C,
  hosting: Hosting,
  onAttach?: (attachment: Attachment) => void,
): Promise<ResultOf<C['type']>> {
  return sendOver(() => connect(layout, hosting), command, onAttach);
}

async function hostHere(layout: Layout, listen: boolean, user?: string): Promise<Attachment | null> {
  const hosting = await (await import('./serve.ts')).tryHosting(layout, listen);
  if (!hosting) return null;
  const [near, far] = streamPair();
  hosting.accept(far);
  return { client: await openClient(near, user), warnings: hosting.host.store.warnings, close: hosting.stop };
}

/** Two ends of a connection within this process. Like a socket, it delivers asynchronously. */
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
