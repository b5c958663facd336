import type { Client, Command, ResultOf, View } from '../../../machine/protocol.ts';
import { CloopError, failed } from '../../../state/model/common/errors.ts';
import { newProject } from '../../../state/model/project.ts';
import type { JournalEntry } from '../../../state/model/run/journal.ts';
import type { Tone } from '../../../state/model/views/narrate.ts';
import type { ProjectEntry } from '../../../state/model/views/project-entry.ts';
import { notifyDesktop } from '../adapter/desktop.ts';
import type { DraftFile } from '../adapter/editor.ts';
import type { Tty } from '../adapter/tty.ts';
import type { Dialog, MenuDialog, PromptDialog } from '../dialog.ts';
import { newField } from '../draw/field.ts';
import type { Keymap } from '../keys/keymap.ts';
import type { TuiOptions, TuiResult } from '../options.ts';
import { type Model, newUi } from '../state.ts';
import { Fetcher } from './fetcher.ts';
import type { InputQueue } from './input-queue.ts';
import { Renderer } from './renderer.ts';
import { Watches } from './watches.ts';

/** A running workbench: its state, and the basic operations that actions are built from. */
export class App {
  readonly ui = newUi();
  readonly watches = new Watches(() => this.invalidate());
  readonly fetcher = new Fetcher(() => this.invalidate());
  readonly renderer: Renderer = new Renderer(this);
  link: Model['link'] = 'connecting';
  client: Client | null = null;
  view: View = {
    project: newProject({ goal: '' }, new Date()),
    run: null,
    panes: [],
    max_parallel: 1,
    in_place: false,
    host_pid: 0,
  };
  journal: readonly JournalEntry[] = [];
  /** The plan's YAML draft, kept until it is saved or discarded. `version` is the plan version it was made from. */
  draft: { file: DraftFile; original: string; version: number } | null = null;
  others: readonly ProjectEntry[] = [];
  /** The timer that polls the user's other projects. */
  poll: NodeJS.Timeout | undefined;
  closed = false;

  constructor(
    readonly options: TuiOptions,
    readonly keymap: Keymap,
    readonly tty: Tty,
    readonly inputQueue: InputQueue,
    private readonly done: (result: TuiResult) => void,
  ) {
    if (options.arrival) this.ui.reviews = options.arrival.reviews;
  }

  get model(): Model {
    const { keymap, link, view, others, journal, ui } = this;
    const { run, settings } = this.options;
    const remote = { frames: this.watches.frames, replies: this.fetcher.replies };
    return {
      size: this.tty.size,
      now: Date.now(),
      banner: this.options.banner ?? null,
      keymap,
      link,
      view,
      others,
      supervised: view.project.loop !== null || (run.config?.mode ?? settings.mode) === 'supervise',
      inPlaceFlag: run.in_place ?? (run.isolate || (run.max_parallel ?? 1) > 1 ? false : undefined),
      journal,
      ui,
      ...remote,
    };
  }

  invalidate(): void {
    if (!this.closed) this.renderer.request();
  }

  say(text: string, tone: Tone = 'plain'): void {
    this.ui.message = { text, tone, at: Date.now() };
    this.invalidate();
  }

  /** Rings the bell and notifies the desktop. Clears the current message, so the status line shows the same news. */
  announce(text: string): void {
    const { bell, desktop } = this.options.settings.tui;
    this.ui.message = null;
    if (bell) this.tty.write('\x07');
    if (desktop) notifyDesktop(text, (bytes) => this.tty.write(bytes));
  }

  /** Sends a command to the host. Input is held until the result arrives, so later keys act on the new state. */
  send<C extends Command>(command: C): Promise<ResultOf<C['type']>> {
    if (!this.client) return Promise.reject(failed('The host has stopped, so nothing was changed.'));
    return this.inputQueue.holdDuring(this.client.send(command));
  }

  /** Runs an action and shows a `CloopError` as a message. Any other error is a bug and ends the process. */
  runAction(action: () => unknown): void {
    void (async () => {
      try {
        await action();
      } catch (error) {
        if (!(error instanceof CloopError)) throw error;
        this.say(error.message, 'bad');
      }
      this.invalidate();
    })();
  }

  open(dialog: Dialog): void {
    this.ui.dialogs.push(dialog);
    this.invalidate();
  }

  close(dialog: Dialog): void {
    this.ui.dialogs = this.ui.dialogs.filter((each) => each !== dialog);
  }

  menu(menu: Omit<MenuDialog, 'kind' | 'index'>): void {
    this.open({ kind: 'menu', index: 0, ...menu });
  }

  confirm(title: string, text: string, label: string, pick: () => unknown): void {
    this.menu({
      title,
      text,
      choices: [
        { key: 'y', label, pick },
        { key: 'n', label: 'Cancel' },
      ],
    });
  }

  prompt(prompt: Omit<PromptDialog, 'kind' | 'error' | 'field'> & Partial<Pick<PromptDialog, 'field'>>): void {
    this.open({ kind: 'prompt', error: null, field: newField('', true), ...prompt });
  }

  /** Closes the workbench and restores the terminal. A run in progress continues in the host. */
  finish({ exit = 'quit', code = 0, farewell = null, next }: Partial<TuiResult> = {}): void {
    if (this.closed) return;
    this.closed = true;
    clearInterval(this.poll);
    this.renderer.stop();
    this.inputQueue.close();
    this.client?.close();
    this.tty.close();
    const kept = this.draft && `Your unsaved draft of the plan is in ${this.draft.file.path}`;
    this.done({ exit, code, farewell: [farewell, kept].filter(Boolean).join('\n') || null, next });
  }
}
