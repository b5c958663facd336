/** Workspaces in which the user tries a task's change. No run uses them. */

import type { Ports, Workspace } from '../../machine/ports.ts';
import { inChecksPane } from '../../machine/run/checks-pane.ts';
import { FIRST_TRIAL_SLOT } from '../../state/model/common/limits.ts';
import type { Change } from '../../state/model/proof/change.ts';

export class TrialWorkspaces {
  readonly #taken = new Set<number>();

  constructor(private readonly host: { signal: AbortSignal; wiringToRun(): Promise<{ ports: Ports }> }) {}

  /** Opens a workspace that holds the change. It stays reserved until `release`. */
  async open({ tree }: Change): Promise<{ workspace: Workspace; release(): void }> {
    const { host } = this;
    let slot = FIRST_TRIAL_SLOT;
    while (this.#taken.has(slot)) slot++;
    this.#taken.add(slot);
    const release = (): void => void this.#taken.delete(slot);
    try {
      const { ports } = await host.wiringToRun();
      const workspace = await inChecksPane(ports.panes, (pane) =>
        ports.repository.spare(tree, pane, host.signal, slot),
      );
      return { workspace, release };
    } catch (error) {
      release();
      throw error;
    }
  }
}
