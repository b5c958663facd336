/** What each credential may do. Any command that is not a query needs the control scope. */

import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { type Command, isQuery, type View } from '../../machine/protocol.ts';
import type { PaneRequest, Viewer } from '../../state/model/views/dashboard.ts';

export interface Person extends Viewer {
  /** They came in by the one-time key, which only the owner's terminal shows. */
  owner?: true;
}

export function checkCommand({ scope, owner }: Person, command: Command): void {
  if (command.type === 'projects.list' && !owner) throw refusal(403, 'Only the owner sees the list of projects.');
  if (scope === 'read' && !isQuery(command)) throw readOnly(`send ${command.type}`);
}

/** Readers may not watch shells, which are private and not part of the run. */
export function checkPane({ scope }: Viewer, pane: string, { panes }: View): void {
  const info = panes.find(({ id }) => id === pane);
  if (!info) throw refusal(404, 'That pane is not open.');
  if (scope === 'read' && info.kind === 'shell') throw readOnly('look into a shell');
}

export function checkPaneRequest(viewer: Viewer, request: PaneRequest, view: View): void {
  if (request.type === 'unwatch') return;
  // Even focusing a pane counts as typing, since an attempt does not end while the user has its keyboard.
  if (viewer.scope === 'read' && (request.type === 'input' || request.typing)) throw readOnly('type into a pane');
  checkPane(viewer, request.pane, view);
}

/** The message is shown to whoever asked, who may be a stranger. */
export function refusal(status: ContentfulStatusCode, message: string): HTTPException {
  return new HTTPException(status, { message });
}

export function readOnly(what: string): HTTPException {
  return refusal(403, `You may only read, so you cannot ${what}. That needs the control scope.`);
}
