import type { TaskPanes } from '../../machine/ports.ts';
import { invalid } from '../../state/model/common/errors.ts';
import type { PaneFrame, PaneWatch, Viewport } from '../../state/model/views/pane.ts';
import { Pane, type PaneOptions } from './pane.ts';
import type { Match } from './search.ts';
import type { PaneTerminal, Terminals } from './types.ts';

const CLOSED_PANES_KEPT = 16;

/** Every pane of the host. A pane outlives the programs in it, and stays for a while once closed. */
export class Panes implements TaskPanes, Terminals {
  readonly #options: PaneOptions;
  readonly #panes = new Map<string, Pane>();
  /** The ids of closed panes, in the order in which they were closed. */
  readonly #closed = new Set<string>();
  readonly #listeners = new Set<() => void>();

  constructor(options: PaneOptions) {
    this.#options = options;
  }

  list(): { id: string; live: boolean }[] {
    return [...this.#panes].map(([id, { live }]) => ({ id, live }));
  }

  /** Calls back when `list` has changed. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  has(id: string): boolean {
    return this.#panes.has(id);
  }

  /** Creates a pane, or reopens a closed one with its contents. */
  open(id: string): void {
    const pane = this.#panes.get(id);
    if (pane?.live) return;
    if (pane) pane.reopen();
    else this.#panes.set(id, new Pane(id, this.#options));
    this.#closed.delete(id);
    this.#announce();
  }

  /** Makes a closed pane from a saved log, unless the pane itself is still there. */
  restore(id: string, styledLog: string): void {
    if (this.has(id)) return;
    const pane = new Pane(id, this.#options);
    pane.print(styledLog);
    this.#panes.set(id, pane);
    this.close(id);
  }

  terminal(id: string): PaneTerminal {
    const pane = this.#panes.get(id);
    if (!pane?.live) throw new Error(`Pane ${id} is not open.`);
    return pane;
  }

  say(id: string, text: string): void {
    this.#panes.get(id)?.say(text);
  }

  async log(id: string): Promise<{ styled: string; text: string }> {
    return this.#panes.get(id)?.log() ?? { styled: '', text: '' };
  }

  restartLog(id: string): void {
    this.#panes.get(id)?.restartLog();
  }

  search(id: string, text: string): Match[] {
    return this.#existing(id).search(text);
  }

  /** The first frame follows shortly, never before this returns. */
  watch(id: string, viewport: Viewport, onFrame: (frame: PaneFrame) => void): PaneWatch {
    const watch = this.#existing(id).watch(viewport, onFrame);
    const close = (): void => {
      watch.close();
      if (this.#dropOld()) this.#announce();
    };
    return { ...watch, close };
  }

  /** Closes a pane, and ends any program still running in it. */
  close(id: string): void {
    const pane = this.#panes.get(id);
    if (!pane?.live) return;
    void pane.close();
    this.#closed.add(id);
    this.#dropOld();
    this.#announce();
  }

  /** Drops the pane at once, and resolves when its program is gone. */
  async remove(id: string): Promise<void> {
    const pane = this.#panes.get(id);
    if (!pane) return;
    this.#drop(id);
    this.#announce();
    await pane.close();
  }

  /** Ends every program, and closes every pane. */
  async closeAll(): Promise<void> {
    const panes = [...this.#panes];
    for (const [id] of panes) this.close(id);
    await Promise.all(panes.map(([, pane]) => pane.close()));
  }

  #existing(id: string): Pane {
    const pane = this.#panes.get(id);
    if (!pane) throw invalid(`There is no terminal ${id}.`);
    return pane;
  }

  #dropOld(): boolean {
    const old = [...this.#closed].slice(0, -CLOSED_PANES_KEPT).filter((id) => !this.#panes.get(id)?.inUse);
    for (const id of old) this.#drop(id);
    return old.length > 0;
  }

  #drop(id: string): void {
    this.#panes.get(id)?.dropWatchers();
    this.#panes.delete(id);
    this.#closed.delete(id);
  }

  #announce(): void {
    for (const listener of [...this.#listeners]) listener();
  }
}
