/**
 * Handles the page's shortcuts, which are plain letters, and keeps text meant for a terminal or field from triggering
 * them.
 */
import { ACTIONS, type Action, handlerOf } from './actions.ts';
import type { AppContext } from './app-context.ts';

type Mode =
  /** Shortcuts act at once. */
  | { kind: 'keys' }
  /** The next letter may be the start of text, so a shortcut that changes something needs confirming. */
  | { kind: 'careful' }
  | { kind: 'confirming'; action: Action; place: string }
  /** Text is being typed, so shortcuts are off until Esc or a click. */
  | { kind: 'text' };

const KEYS_OFF = 'That looked like text, so the keys are off. Esc turns them on.';
const HOW_TO_TYPE = 'To write to a worker, press Type on its terminal.';

export class Keyboard {
  #mode: Mode = { kind: 'keys' };
  readonly #hint: (text: string) => void;

  /** `hint` shows why a key did nothing. An empty string clears it. */
  constructor(hint: (text: string) => void) {
    this.#hint = hint;
  }

  reset(): void {
    this.#enter({ kind: 'keys' });
  }

  /** Call this in the capture phase, since a terminal stops the keys that it handles from bubbling. */
  press(event: KeyboardEvent, app: AppContext): void {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
    if (within('dialog')) return;
    if (ctrlKey && key === '\\') this.reset();
    // A terminal or card can vanish in the middle of a word, and the remaining letters then reach the page.
    else if (within('.typing .screen')) this.#enter({ kind: 'text' });
    else if (key === 'Escape') this.reset();
    else if (within('input, textarea') && !within('.screen'))
      this.#enter({ kind: key === 'Tab' || key === 'Enter' ? 'careful' : 'text' });
    else if ((ctrlKey || metaKey) && key === 'Enter') this.#confirm(event, app);
    else if (!ctrlKey && !metaKey && !altKey) this.#pressOnPage(event, app);
  }

  #pressOnPage(event: KeyboardEvent, app: AppContext): void {
    const { key, repeat } = event;
    const { kind } = this.#mode;
    const printable = [...key].length === 1;
    const atTerminal = document.querySelector('.pane') !== null;
    const mayControl = app.viewer.scope === 'control';
    const takeAsText = (): void => {
      event.preventDefault();
      this.#enter({ kind: 'text' }, atTerminal ? `${KEYS_OFF} ${HOW_TO_TYPE}` : KEYS_OFF);
    };

    const bound = Object.values<Action>(ACTIONS).filter((action) => action.key === key);
    if (repeat && kind !== 'text' && bound.some(({ controls }) => controls)) return;
    if (mayControl && (kind === 'text' || kind === 'confirming')) {
      // Tab, Enter and space would reach a button and press it.
      if (printable || key === 'Enter' || key === 'Tab') takeAsText();
      return;
    }
    if (!printable || key === ' ') return;
    const action = bound.find((each) => handlerOf(each, app));
    if (!action) {
      // A navigation key that does not apply, such as `j` on the last task, is no sign of typing.
      const leadsNowhere = bound.some(({ controls }) => !controls);
      if (mayControl && !leadsNowhere) takeAsText();
      return;
    }
    event.preventDefault();
    const careful = atTerminal || kind === 'careful';
    if (careful && action.controls) {
      this.#enter({ kind: 'confirming', action, place: location.hash }, `${action.label}? Ctrl+Enter confirms.`);
    } else {
      // Stay careful: this may be the first letter of some text, and its shortcut may navigate away from the terminal.
      if (careful) this.#enter({ kind: 'careful' });
      handlerOf(action, app)?.();
    }
  }

  #confirm(event: KeyboardEvent, app: AppContext): void {
    const mode = this.#mode;
    event.preventDefault();
    if (mode.kind !== 'confirming') return;
    this.reset();
    if (mode.place === location.hash) handlerOf(mode.action, app)?.();
  }

  #enter(mode: Mode, hint = ''): void {
    this.#mode = mode;
    this.#hint(hint);
  }
}
