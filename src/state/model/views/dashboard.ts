/** What the dashboard's server and its page agree on, beyond the host's own protocol. */
import * as z from 'zod';
import type { RunEnd } from '../project.ts';
import type { JournalEntry } from '../run/journal.ts';
import { type PaneFrame, viewportSchema } from './pane.ts';

export const scopeSchema = z.enum(['read', 'control']);
export type Scope = z.infer<typeof scopeSchema>;

export interface Viewer {
  /** What the journal calls them. */
  name: string;
  scope: Scope;
}

/** The page's session secret arrives once, after this prefix in the address, and is then sent back in this header. */
export const PAGE_SECRET_FRAGMENT = '#session=';
export const PAGE_SECRET_HEADER = 'X-Cloop-Session';

/** Tells a browser how to sign in, whatever cookie it has. */
export const SIGNED_OUT_PATH = '/auth/signed-out';

/** A stream that has said nothing for much longer than this is dead. */
export const PING_MS = 15_000;

/** A page never names a size: the terminal is shared, and a phone must not shrink it. */
export const paneRequestSchema = z.discriminatedUnion('type', [
  viewportSchema.pick({ top: true, typing: true }).extend({ type: z.literal('watch'), pane: z.string() }),
  z.object({ type: z.literal('unwatch'), pane: z.string() }),
  z.object({ type: z.literal('input'), pane: z.string(), input: z.string() }),
]);
export type PaneRequest = z.infer<typeof paneRequestSchema>;

export type DashboardEvent<View> =
  /** `stream` names this stream in requests about panes. */
  | { type: 'hello'; stream: string; viewer: Viewer }
  | { type: 'view'; view: View }
  /** The view changed, but its project, which is by far the largest part, did not. */
  | { type: 'activity'; view: Omit<View, 'project'> }
  | { type: 'journal'; entry: JournalEntry }
  | { type: 'run.ended'; end: RunEnd }
  | { type: 'frame'; frame: PaneFrame }
  /** The host is gone, and the watches with it. A `view` follows once there is a host again. */
  | { type: 'disconnected'; reason: string }
  | { type: 'ping' };
