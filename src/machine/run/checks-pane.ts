import type { TaskPanes } from '../ports.ts';

/** Shows what belongs to no one task: the final checks, the plan's hooks and the supervisor's tools. */
export const CHECKS_PANE = 'checks';

export async function inChecksPane<T>(panes: TaskPanes, act: (pane: string) => Promise<T>): Promise<T> {
  panes.open(CHECKS_PANE);
  try {
    return await act(CHECKS_PANE);
  } finally {
    panes.close(CHECKS_PANE);
  }
}
