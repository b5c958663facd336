import { join } from 'node:path';
import type { PaneFrame, PaneInfo, PaneWatch, Viewport } from '../../machine/protocol.ts';
import { CHECKS_PANE } from '../../machine/run/checks-pane.ts';
import { Processes } from '../../providers/process/processes.ts';
import { Panes } from '../../providers/terminal/panes.ts';
import { invalid } from '../../state/model/common/errors.ts';
import type { Env } from '../../state/model/common/values.ts';
import type { Redactor } from '../../state/model/config/redact.ts';
import type { Layout } from '../../state/store/layout.ts';

/** Every pane of the host. The user's shells are kept apart from the workers' panes, since they may control cloop. */
export class HostPanes {
  readonly work: Panes;
  readonly #shells: Panes;
  readonly #shellProcesses: Processes;
  readonly #shellTasks = new Map<string, () => number | null>();
  #opened = 0;

  constructor(layout: Layout, workers: Processes, redactor: Redactor, onChange: () => void) {
    this.#shellProcesses = new Processes({ dir: join(layout.privateDir, 'shells'), env: {} });
    this.work = new Panes({ processTrees: workers, redactor });
    this.#shells = new Panes({ processTrees: this.#shellProcesses, redactor });
    this.work.onChange(onChange);
    this.#shells.onChange(onChange);
  }

  list(): PaneInfo[] {
    const work = this.work.list().map(({ id, live }): PaneInfo => {
      const task_id = Number(/^task-(\d+)/.exec(id)?.[1]) || null;
      return { id, kind: id === CHECKS_PANE ? 'checks' : 'task', task_id, live };
    });
    const shells = this.#shells
      .list()
      .map(({ id, live }): PaneInfo => ({ id, kind: 'shell', task_id: this.#shellTasks.get(id)?.() ?? null, live }));
    return [...work, ...shells];
  }

  /** Null if the pane is gone, which a client cannot always know in time. */
  watch(pane: string, viewport: Viewport, onFrame: (frame: PaneFrame) => void): PaneWatch | null {
    const panes = this.#holding(pane);
    return panes.has(pane) ? panes.watch(pane, viewport, onFrame) : null;
  }

  search(pane: string, text: string): ReturnType<Panes['search']> {
    return this.#holding(pane).search(pane, text);
  }

  /** The pane closes when the shell exits. `occupant` returns the task that now works in the shell's folder. */
  openShell({ dir, env }: { dir: string; env: Env }, occupant: () => number | null, onExit?: () => void): string {
    const pane = `shell-${++this.#opened}`;
    this.#shellTasks.set(pane, occupant);
    this.#shells.open(pane);
    const shell = this.#shells.terminal(pane).spawn({ argv: [process.env.SHELL || '/bin/sh'], cwd: dir, env });
    void shell.exited.then(() => this.#shells.remove(pane)).then(onExit);
    return pane;
  }

  async remove(pane: string): Promise<void> {
    if (this.work.list().some(({ id, live }) => id === pane && live)) {
      throw invalid('A task is still running in that pane. Skip the task or pause the run first.');
    }
    await this.#holding(pane).remove(pane);
  }

  /** Forgets the finished panes, whose task ids are about to mean other tasks. */
  async clear(): Promise<void> {
    await Promise.all(this.work.list().map(({ id, live }) => live || this.work.remove(id)));
  }

  async sweep(): Promise<void> {
    await this.#shellProcesses.sweep();
  }

  async close(): Promise<void> {
    await Promise.all([this.work.closeAll(), this.#shells.closeAll()]);
    await this.#shellProcesses.close();
  }

  #holding(pane: string): Panes {
    return this.#shells.has(pane) ? this.#shells : this.work;
  }
}
