/** Tells the page's keys, which are plain letters, from text that was meant for a terminal or a field. */
import { ACTIONS, type Action, offered } from './actions.ts';
import type { AppContext } from './app-context.ts';

type Mode =
  /** Keys act at once. */
  | { kind: 'keys' }
  /** The next letter may well begin a text, so a key that changes something has to be confirmed. */
  | { kind: 'careful' }
  | { kind: 'confirming'; action: Action; place: string }
  /** Text is being typed, and no key acts until Esc or a click. */
  | { kind: 'text' };

const KEYS_OFF = 'That looked like text, so the keys are off. Esc turns them on.';
const HOW_TO_TYPE = 'To write to a worker, press Type on its terminal.';

export class Keyboard {
  #mode: Mode = { kind: 'keys' };
  readonly #hint: (text: string) => void;

  /** `hint` shows why a key did nothing. An empty text takes that away. */
  constructor(hint: (text: string) => void) {
    this.#hint = hint;
  }

  reset(): void {
    this.#enter({ kind: 'keys' });
  }

  /** It has to see a key before a terminal does, which keeps those that it takes. */
  press(event: KeyboardEvent, app: AppContext): void {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
    if (within('dialog')) return;
    if (ctrlKey && key === '\\') this.reset();
    // A worker can end, and a card can go, in the middle of a word. The rest of it then arrives at the page.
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
    const action = bound.find((each) => offered(each, app));
    if (!action) {
      // Such as `j` on the last task, which is no sign of text.
      const leadsNowhere = bound.some(({ controls }) => !controls);
      if (mayControl && !leadsNowhere) takeAsText();
      return;
    }
    event.preventDefault();
    const careful = atTerminal || kind === 'careful';
    if (careful && action.controls) {
      this.#enter({ kind: 'confirming', action, place: location.hash }, `${action.label}? Ctrl+Enter confirms.`);
    } else {
      // The first letter of a text may be one that leads away from the terminal.
      if (careful) this.#enter({ kind: 'careful' });
      offered(action, app)?.();
    }
  }

  #confirm(event: KeyboardEvent, app: AppContext): void {
    const mode = this.#mode;
    event.preventDefault();
    if (mode.kind !== 'confirming') return;
    this.reset();
    if (mode.place === location.hash) offered(mode.action, app)?.();
  }

  #enter(mode: Mode, hint = ''): void {
    this.#mode = mode;
    this.#hint(hint);
  }
}
