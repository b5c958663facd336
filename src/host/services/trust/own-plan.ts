import type { Store } from '../../../machine/ports.ts';
import type { Command } from '../../../machine/protocol.ts';
import type { Project } from '../../../state/model/project.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { confirmPlanned } from './record.ts';

/** These bring back a stored plan, which may have come with the repository. */
const RESTORING = new Set<Command['type']>(['plan.undo', 'plan.redo', 'plan.restore', 'checkpoint.restore']);

/** Records what is added to the plan on this machine, so that nobody is asked about their own plan once git tracks it. */
export class OwnPlan {
  #recorded: Project;
  #restoring = 0;

  constructor(layout: Layout, store: Pick<Store, 'project' | 'subscribe'>) {
    this.#recorded = store.project();
    store.subscribe((project) => {
      if (stampOf(project) === stampOf(this.#recorded)) return;
      if (this.#restoring === 0) confirmPlanned(layout, this.#recorded, project);
      this.#recorded = project;
    });
  }

  async during<T>({ type }: Command, act: () => T): Promise<T> {
    const restores = Number(RESTORING.has(type));
    this.#restoring += restores;
    try {
      return await act();
    } finally {
      this.#restoring -= restores;
    }
  }
}

/** Changes with each edit and at each end of a run, but not with every save. */
function stampOf({ goal, status, plan, approved_tools }: Project): string {
  return [goal, status, plan.version, approved_tools.length].join();
}
