import { closest } from 'fastest-levenshtein';
import { CloopError } from '../../../state/model/common/errors.ts';
import type { Config } from '../../../state/model/config/config.ts';
import { type ActionId, BINDINGS, type Binding, type Context, MODES, type Mode } from './table.ts';

const NAMED =
  /^(enter|escape|tab|space|backspace|delete|insert|up|down|left|right|home|end|page(up|down)|f([1-9]|1[0-2]))$/;
const SPELLINGS: Record<string, string> = { esc: 'escape', return: 'enter', pgup: 'pageup', pgdn: 'pagedown' };
/** Keys for which a terminal sends the same byte as for another key. */
const SAME_BYTE: Record<string, string> = {
  'ctrl+@': 'ctrl+space',
  'ctrl+h': 'backspace',
  'ctrl+i': 'tab',
  'ctrl+m': 'enter',
  'ctrl+[': 'escape',
};
const LABELS: Record<string, string> = {
  escape: 'esc',
  up: '↑',
  down: '↓',
  left: '←',
  right: '→',
  pageup: 'pgup',
  pagedown: 'pgdn',
};

/** A mistake under `keys:` in the config, with the actions involved. */
export class BindingError extends CloopError {
  constructor(
    readonly actions: string[],
    readonly problem: string,
  ) {
    super('invalid', `Under keys: in the config, ${problem}`);
  }
}

/**
 * The default key table with the user's `keys:` applied. The constructor throws a `BindingError` if they are invalid.
 */
export class Keymap {
  private readonly bindings = new Map(BINDINGS.map((binding) => [binding.id as string, binding]));
  private readonly byMode: Map<string, Map<string, Binding>>;

  constructor(overrides: Config['keys'] = {}) {
    for (const [id, keys] of Object.entries(overrides)) this.rebind(id, [keys].flat());
    this.byMode = new Map(Object.entries(MODES).map(([mode, contexts]) => [mode, this.index(contexts)]));
  }

  bindingFor(mode: Mode, key: string): Binding | undefined {
    return this.byMode.get(mode)?.get(key);
  }

  /** The action's keys, as shown to the user. */
  labels(id: ActionId): string[] {
    return (this.bindings.get(id)?.keys ?? []).map((key) => LABELS[key] ?? key);
  }

  /** How to trigger the action, for use in a message: its first key, or else its palette command. */
  label(id: ActionId): string {
    return this.labels(id)[0] ?? `${this.labels('app.palette')[0] ?? ''}${id}`;
  }

  private rebind(id: string, written: string[]): void {
    const binding = this.bindings.get(id);
    if (!binding) throw mistake(id, `there is no such action. Did you mean ${closest(id, [...this.bindings.keys()])}?`);
    const keys = written.map((key) => readKey(id, key));
    const printable = keys.find((key) => key === 'space' || [...key].length === 1);
    if (printable && takesText(binding.context)) {
      throw mistake(id, `"${printable}" could then no longer be typed. Choose a key such as ctrl+g.`);
    }
    if (keys.length === 0 && ['typing.leave', 'dialog.cancel'].includes(id)) {
      throw mistake(id, 'it needs a key, or there would be no way back.');
    }
    this.bindings.set(id, { ...binding, keys });
  }

  private index(contexts: readonly Context[]): Map<string, Binding> {
    const byKey = new Map<string, Binding>();
    for (const binding of this.bindings.values()) {
      for (const key of contexts.includes(binding.context) ? binding.keys : []) {
        const taken = byKey.get(key);
        if (taken && taken !== binding) {
          throw new BindingError(
            [binding.id, taken.id],
            `"${key}" is bound to both ${taken.id} and ${binding.id}. Give one of them another key, or [] for none.`,
          );
        }
        byKey.set(key, binding);
      }
    }
    return byKey;
  }
}

export function mistakeIn(keys: Config['keys']): BindingError | undefined {
  try {
    new Keymap(keys);
    return undefined;
  } catch (error) {
    if (error instanceof BindingError) return error;
    throw error;
  }
}

function takesText(context: Context): boolean {
  const modes: (readonly Context[])[] = Object.values(MODES);
  return context === 'typing' || modes.some((contexts) => contexts.includes(context) && contexts.includes('field'));
}

/** Normalizes a key as written in the config to the name that `InputReader` gives it. */
function readKey(id: string, written: string): string {
  const [, prefix = '', rest = ''] = /^((?:(?:ctrl|alt|shift)[+-])*)(.*)$/is.exec(written) ?? [];
  const held = ['ctrl', 'alt', 'shift'].filter((modifier) => prefix.toLowerCase().includes(modifier));
  const name = SPELLINGS[rest.toLowerCase()] ?? (rest === ' ' ? 'space' : rest.toLowerCase());
  if (NAMED.test(name)) return [...held, name].join('+');
  if ([...rest].length !== 1 || (held.includes('ctrl') && !/[a-z[\\\]^_@]/.test(name))) {
    throw mistake(id, `"${written}" is not a key. Write a character or a name such as ctrl+g, alt+j, enter or f5.`);
  }
  const character = held.includes('ctrl') ? name : held.includes('shift') ? rest.toUpperCase() : rest;
  const key = [...held.filter((modifier) => modifier !== 'shift'), character].join('+');
  return SAME_BYTE[key] ?? key;
}

function mistake(id: string, problem: string): CloopError {
  return new BindingError([id], `${id}: ${problem}`);
}
