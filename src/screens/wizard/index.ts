/** The full-screen wizard of `cloop configure` and `cloop init -i`. */
import { CloopError } from '../../state/model/common/errors.ts';
import { detectCapabilities } from '../tui/adapter/capabilities.ts';
import type { Input, KeyInput } from '../tui/adapter/input.ts';
import { Tty } from '../tui/adapter/tty.ts';
import { FIELD_ACTIONS } from '../tui/control/fields.ts';
import { type Field, insert, moveRow, newField } from '../tui/draw/field.ts';
import { clamp } from '../tui/draw/geometry.ts';
import { Keymap } from '../tui/keys/keymap.ts';
import { dialogWidth, GUTTER } from '../tui/views/dialogs/box.ts';
import { type Brief, Flow, type Outcome } from './flow.ts';
import type { Guide, Step } from './steps.ts';
import { listed, wizardScene } from './view.ts';

export type { Brief, Outcome };

const MOVES: Record<string, number> = {
  up: -1,
  down: 1,
  k: -1,
  j: 1,
  'ctrl+p': -1,
  'ctrl+n': 1,
  pageup: -10,
  pagedown: 10,
};
const CANCELLED = 1;
const INTERRUPTED = 130;

/** Resolves with the user's choices, or with an exit code if they quit. The caller saves the choices. */
export function runWizard(guide: Guide, brief: Brief): Promise<Outcome | number> {
  return new Promise((resolve, reject) => new Wizard(guide, brief, resolve, reject).open(0));
}

class Wizard {
  readonly #flow: Flow;
  readonly #keymap: Keymap;
  readonly #tty: Tty;
  /** The current step, by id rather than index: a finished look-up can insert a step before it. */
  #stepId = '';
  #field: Field | null = null;
  #picked: string | null = null;
  #error: string | null = null;
  #busy: { text: string; stop: AbortController } | null = null;
  /** Input typed while an answer was being checked. It is replayed on the next step. */
  #typeAhead: Input[] = [];

  constructor(
    guide: Guide,
    private readonly brief: Brief,
    private readonly resolve: (result: Outcome | number) => void,
    private readonly reject: (bug: unknown) => void,
  ) {
    this.#keymap = new Keymap(guide.config.keys);
    this.#flow = new Flow(guide, brief);
    this.#tty = new Tty(
      { capabilities: detectCapabilities(process.env, guide.config.tui.ascii), mouse: false, title: false },
      { input: (input) => this.#onInput(input), invalidated: () => this.#draw(), ended: (code) => this.#finish(code) },
    );
    this.#flow.agentSteps.onChange = () => this.#draw();
  }

  /** Opens the step at `index`. An index past the last step finishes the wizard, and a negative one cancels it. */
  open(index: number): void {
    const step = this.#flow.steps()[index];
    if (!step) {
      this.#finish(index < 0 ? CANCELLED : this.#flow.outcome());
      return;
    }
    const answer = this.#flow.draft.answers[step.id] ?? step.preset;
    this.#stepId = step.id;
    this.#error = null;
    this.#field = step.kind === 'text' ? newField(answer, step.form === 'lines') : null;
    this.#picked = answer;
    this.#flow.agentSteps.enter(step);
    this.#draw();
  }

  #currentStep(): { step: Step; index: number } {
    const steps = this.#flow.steps();
    const index = steps.findIndex(({ id }) => id === this.#stepId);
    const step = steps[index];
    if (!step) throw new Error(`The step ${this.#stepId} is gone`);
    return { step, index };
  }

  #draw(): void {
    const { step, index } = this.#currentStep();
    const page = { step, isFirst: index === 0, field: this.#field, picked: this.#picked, error: this.#error };
    const heading = this.brief.project ? 'New project' : 'Set-up';
    this.#tty.show(
      wizardScene({ ...page, heading, stages: this.#flow.stages, busy: this.#busy?.text || null }, this.#tty.size),
    );
  }

  #onInput(input: Input): void {
    const name = input.type === 'key' ? input.name : '';
    const back = name === 'escape' || name === 'shift+tab';
    if (name === 'ctrl+c') this.#finish(INTERRUPTED);
    else if (name === 'ctrl+z') void this.#tty.suspend();
    else if (this.#busy && back && this.#busy.text) this.#stopWaiting();
    else if (this.#busy) this.#typeAhead.push(...(this.#busy.text ? [] : [input]));
    else if (input.type === 'paste') this.#edit((field) => insert(field, input.text));
    else if (input.type === 'key') this.#onKey(input);
    this.#draw();
  }

  #onKey({ name, text }: KeyInput): void {
    const { step, index } = this.#currentStep();
    const typing = this.#field !== null && text !== '';
    const action = this.#keymap.bindingFor('prompt', name)?.id ?? '';
    const by = typing ? 0 : (MOVES[name] ?? 0);
    if (name === 'escape' && step.kind === 'choice' && this.#field) this.#field = null;
    else if (name === 'escape' || (name === 'shift+tab' && index > 0)) this.open(index - 1);
    else if (name === 'enter' || (name === 'tab' && step.kind === 'text'))
      this.#accept(step).catch((bug) => this.#crash(bug));
    else if (typing) this.#edit((field) => insert(field, text));
    else if (by !== 0) this.#move(step, by);
    else if (text === '/') this.#field = newField();
    else if (isFieldAction(action)) this.#edit(FIELD_ACTIONS[action]);
  }

  #edit(change: (field: Field) => Field): void {
    if (!this.#field) return;
    const { text } = this.#field;
    this.#field = change(this.#field);
    if (this.#field.text !== text) [this.#picked, this.#error] = [null, null];
  }

  #move(step: Step, by: number): void {
    if (step.kind === 'text') {
      this.#edit((field) => moveRow(field, by > 0 ? 1 : -1, dialogWidth(this.#tty.size) - GUTTER) ?? field);
      return;
    }
    const { options, index } = listed(step, { field: this.#field, picked: this.#picked });
    this.#picked = options[clamp(index + by, 0, options.length - 1)]?.value ?? null;
    this.#error = null;
  }

  #answer(step: Step): string | undefined {
    if (step.kind === 'text') return this.#field?.text.trim();
    const { options, index } = listed(step, { field: this.#field, picked: this.#picked });
    return options[index]?.value;
  }

  async #accept(step: Step): Promise<void> {
    const answer = this.#answer(step);
    if (answer === undefined) return;
    const busy = { text: '', stop: new AbortController() };
    const { signal } = busy.stop;
    [this.#busy, this.#error] = [busy, null];
    const say = (text: string): void => {
      busy.text = text;
      this.#draw();
    };
    try {
      await step.accept?.(answer, { signal, showProgress: say, lend: (borrower) => this.#tty.lend(borrower) });
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof CloopError)) throw error;
      [this.#error, this.#typeAhead] = [error.message, []];
    }
    if (signal.aborted) return;
    this.#busy = null;
    if (this.#error === null) {
      this.#flow.draft.answers[step.id] = answer;
      this.open(this.#currentStep().index + 1);
    }
    this.#draw();
    for (const input of this.#typeAhead.splice(0)) this.#onInput(input);
  }

  #stopWaiting(): void {
    this.#busy?.stop.abort();
    [this.#busy, this.#typeAhead] = [null, []];
  }

  #finish(result: Outcome | number): void {
    this.#stopWaiting();
    this.#tty.close();
    this.resolve(result);
  }

  #crash(bug: unknown): void {
    this.#tty.close();
    this.reject(bug);
  }
}

function isFieldAction(id: string): id is keyof typeof FIELD_ACTIONS {
  return Object.hasOwn(FIELD_ACTIONS, id);
}
