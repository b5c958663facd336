import { folderLayout, type Layout, projectAbove } from '../host/services/project.ts';
import { canAsk } from '../screens/text/ask.ts';

/** The project that this folder is in, or else the folder itself. */
export function here(): Layout {
  return projectAbove(process.cwd()) ?? folderLayout(process.cwd());
}

export function hasFullScreen(): boolean {
  return canAsk() && Boolean(process.stdout.isTTY);
}
