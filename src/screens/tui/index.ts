import { invalid } from '../../state/model/common/errors.ts';
import { detectCapabilities } from './adapter/capabilities.ts';
import type { Input } from './adapter/input.ts';
import { Tty } from './adapter/tty.ts';
import { App } from './control/app.ts';
import { begin } from './control/connection.ts';
import { InputQueue } from './control/input-queue.ts';
import { onKey, onPaste } from './control/keyboard.ts';
import { onMouse } from './control/mouse.ts';
import { Keymap } from './keys/keymap.ts';
import type { TuiOptions, TuiResult } from './options.ts';

export type { TuiOptions, TuiResult } from './options.ts';

/**
 * Takes over the terminal until the user quits. Throws first if there is no terminal or the `keys:` config is invalid.
 */
export async function runTui(options: TuiOptions): Promise<TuiResult> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb') {
    throw invalid('The workbench needs a terminal. Without one, use: cloop run');
  }
  const { tui, keys } = options.settings;
  const keymap = new Keymap(keys);
  return new Promise((resolve) => {
    const inputQueue = new InputQueue((input) => app.runAction(() => route(app, input)));
    const tty = new Tty(
      { capabilities: detectCapabilities(process.env, tui.ascii), mouse: tui.mouse, title: tui.title },
      {
        input: (input) => inputQueue.push(input),
        invalidated: () => app.invalidate(),
        ended: (code) => app.finish({ code }),
      },
    );
    const app: App = new App(options, keymap, tty, inputQueue, resolve);
    app.runAction(() => begin(app));
  });
}

function route(app: App, input: Input): unknown {
  app.invalidate();
  if (input.type === 'paste') return onPaste(app, input.text);
  return input.type === 'key' ? onKey(app, input) : onMouse(app, input);
}
