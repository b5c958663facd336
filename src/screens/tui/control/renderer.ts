import type { Client } from '../../../machine/protocol.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { currentEnd } from '../../../state/model/views/status.ts';
import type { Tty } from '../adapter/tty.ts';
import type { Scene } from '../draw/scene.ts';
import type { Model, Ui } from '../state.ts';
import { progressOf } from '../views/header.ts';
import { alertsOf } from '../views/inbox.ts';
import { fits, lastPaneQuery, layoutOf } from '../views/layout.ts';
import { viewportOf } from '../views/panes.ts';
import { sceneOf } from '../views/screen.ts';
import { tabQueries } from '../views/tabs/index.ts';
import { listTopOf } from '../views/tasks.ts';
import { isWaiting } from '../views/waits.ts';
import type { Fetcher } from './fetcher.ts';
import type { Watches } from './watches.ts';

const FRAME_MS = 16;

/** The parts of the running workbench that drawing needs. */
interface Workbench {
  readonly model: Model;
  readonly ui: Ui;
  readonly tty: Tty;
  readonly client: Client | null;
  readonly watches: Watches;
  readonly fetcher: Fetcher;
}

/**
 * Draws on request, at most once a frame. During a run or a wait it also redraws every second, to update the clocks.
 */
export class Renderer {
  /** The scene on screen, for mouse hit tests. */
  scene: Scene = [];
  private cancel: (() => void) | undefined;
  private clock: NodeJS.Timeout | undefined;
  private drawnAt = 0;

  constructor(private readonly app: Workbench) {}

  request(): void {
    if (this.cancel) return;
    const wait = this.drawnAt + FRAME_MS - performance.now();
    if (wait > 0) {
      const timer = setTimeout(() => this.draw(), wait);
      this.cancel = () => clearTimeout(timer);
    } else {
      const immediate = setImmediate(() => this.draw());
      this.cancel = () => clearImmediate(immediate);
    }
  }

  /** Tells the host which panes are on screen and at what size, and asks it for what the open tab shows. */
  syncWithHost(): void {
    const { client, model, watches, fetcher } = this.app;
    if (!client || !fits(model.size)) return;
    const layout = layoutOf(model);
    watches.sync(client, new Map(layout.tiles.map((tile) => [tile.pane.id, viewportOf(model, tile)])));
    const lastPane = layout.terminals && lastPaneQuery(model);
    fetcher.sync(client, [...tabQueries(model, layout), ...(lastPane ? [lastPane] : [])]);
  }

  stop(): void {
    this.cancel?.();
    this.cancel = undefined;
    clearTimeout(this.clock);
  }

  draw(): void {
    this.stop();
    const started = performance.now();
    this.syncWithHost();
    const { model, tty, ui } = this.app;
    const { tasks } = layoutOf(model);
    if (tasks) ui.listTop = listTopOf(model, tasks);
    this.scene = sceneOf(model);
    // Throttle only after a real change. A key sent to a pane changes nothing yet, and its echo must not wait a frame.
    if (tty.show(this.scene)) this.drawnAt = started;
    tty.setTitle(windowTitle(model));
    tty.setHovering(model.frames.get(ui.typing ?? '')?.modes.mouse === 'any');
    const { run } = model.view;
    if (!run && !isWaiting(model)) return;
    const since = Date.parse(run?.started_at ?? (ui.modelCall ?? ui.preparing)?.since ?? '') || 0;
    this.clock = setTimeout(() => this.request(), 1000 - (Math.abs(model.now - since) % 1000));
  }
}

function windowTitle(model: Model): string {
  const { run, project } = model.view;
  const state =
    alertsOf(model).length > 0
      ? 'needs you'
      : run
        ? `running ${progressOf(model)}`
        : currentEnd(project)?.kind.replace('_user', ' you');
  return oneLine(`cloop${state ? ` [${state.trim()}]` : ''}${project.goal && `: ${project.goal}`}`, 80);
}
