/** What the set-up commands share, with each other and with those that start a run. */

import { refuseInsideWorker } from '../host/inside.ts';
import { folderLayout, type Layout, projectAbove } from '../host/services/project.ts';
import { about, backendsIn, blocking, confirm, describe, refusalFor, unconfirmed } from '../host/setup/trust.ts';
import { confirm as ask, canAsk } from '../screens/text/ask.ts';
import { complain, note, warn } from '../screens/text/output.ts';
import type { Backend, Config } from '../state/model/config.ts';

/** The project that this folder is in, or else the folder itself. */
export function here(): Layout {
  return projectAbove(process.cwd()) ?? folderLayout(process.cwd());
}

export function hasFullScreen(): boolean {
  return canAsk() && Boolean(process.stdout.isTTY);
}

/** Has the user confirm what the repository's config would do with their credentials. False, and says why, if they do not. */
export async function settleTrust(
  layout: Layout,
  config: Config,
  { yes, interactive = true }: { yes?: boolean; interactive?: boolean },
  backends: readonly Backend[] = backendsIn(config),
): Promise<boolean> {
  const settings = await unconfirmed(layout);
  const blocked = [...new Set(backends.flatMap((backend) => blocking(layout, config, backend, settings)))];
  const passing = new Set(
    backends.flatMap((backend) => about(backend, settings)).filter((each) => !blocked.includes(each)),
  );
  if (passing.size > 0)
    warn(`${describe([...passing])}\nIt applies, as no stored sign-in is needed. To hide this: cloop trust`);
  if (blocked.length === 0) return true;

  refuseInsideWorker(layout);
  const asks = interactive && canAsk();
  if (yes || asks) note(describe(blocked));
  const agreed = yes || (asks && (await ask('Use that with your stored sign-in?', false)));
  if (agreed) confirm(layout, blocked);
  else complain(asks ? 'Not confirmed, so nothing was started.' : refusalFor(blocked));
  return agreed;
}
