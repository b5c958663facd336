import type { Client, PaneFrame, PaneWatch, Viewport } from '../../../machine/protocol.ts';

/** Keeps a subscription to each pane on screen, and the pane's latest frame. */
export class Watches {
  readonly frames = new Map<string, PaneFrame>();
  private readonly open = new Map<string, { watch: PaneWatch; viewport: string }>();

  constructor(private readonly changed: () => void) {}

  sync(client: Client, wanted: ReadonlyMap<string, Viewport>): void {
    for (const [pane, { watch }] of this.open) {
      if (wanted.has(pane)) continue;
      watch.close();
      this.open.delete(pane);
      this.frames.delete(pane);
    }
    for (const [pane, viewport] of wanted) {
      const known = this.open.get(pane);
      const watch = known?.watch ?? client.watch(pane, viewport, (frame) => this.receive(pane, frame));
      if (known && known.viewport !== JSON.stringify(viewport)) watch.update(viewport);
      this.open.set(pane, { watch, viewport: JSON.stringify(viewport) });
    }
  }

  write(pane: string, bytes: string): void {
    if (bytes !== '') this.open.get(pane)?.watch.write(bytes);
  }

  /** Drops the watches without closing them. For use when the host has died. */
  forget(): void {
    this.open.clear();
    this.frames.clear();
  }

  private receive(pane: string, frame: PaneFrame): void {
    this.frames.set(pane, frame);
    this.changed();
  }
}
