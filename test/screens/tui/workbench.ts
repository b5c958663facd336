import { onTestFinished } from 'vitest';
import { App } from '../../../src/screens/tui/control/app.ts';
import { onView } from '../../../src/screens/tui/control/events.ts';
import { InputQueue } from '../../../src/screens/tui/control/input-queue.ts';
import { onKey } from '../../../src/screens/tui/control/keyboard.ts';
import { rowText } from '../../../src/screens/tui/draw/row.ts';
import { Keymap } from '../../../src/screens/tui/keys/keymap.ts';
import { sceneOf } from '../../../src/screens/tui/views/screen.ts';
import { modelOf, task } from './fixtures.ts';

const NAMES = {
  '\r': 'enter',
  '\x1b': 'escape',
  '\t': 'tab',
  '\x1c': 'ctrl+\\',
  '\x15': 'ctrl+u',
  '\x04': 'ctrl+d',
  '\x13': 'ctrl+s',
};

export const textOf = (model) =>
  sceneOf(model)
    .flatMap(({ frame, rows }) => [frame?.title ?? [], ...rows].map(rowText))
    .join('\n');
const turn = () => new Promise((resolve) => setImmediate(resolve));

/** The real controllers, connected to a fake host that replies when the test calls `answer`. */
export function workbench({ width = 80, height = 24, ...setup } = {}, options = {}) {
  const sent = [];
  const waiting = [];
  const results = [];
  let written = '';
  const tty = { size: { width, height }, write: (bytes) => (written += bytes), close() {} };
  const defaults = { run: {}, settings: { tui: {} } };
  const app = new App({ ...defaults, ...options }, new Keymap(), tty, new InputQueue(() => {}), (result) =>
    results.push(result),
  );
  Object.assign(app.renderer, { request() {}, syncWithHost() {} });
  const send = (command) => new Promise((resolve, reject) => sent.push(command) && waiting.push({ resolve, reject }));
  Object.assign(app, { link: 'online', client: { send, close() {} } });
  onView(app, modelOf({ tasks: [task(1, { tags: ['db'] }), task(2)], ...setup }).view);
  onTestFinished(() => app.inputQueue.close());
  return {
    app,
    sent,
    /** The results that the workbench closed with. */
    results,
    bells: () => written.split('\x07').length - 1,
    screen: () => textOf(app.model),
    async type(keys) {
      for (const key of keys) app.runAction(() => onKey(app, { name: NAMES[key] ?? key, text: NAMES[key] ? '' : key }));
      await turn();
    },
    async answer(value) {
      waiting.shift()[value instanceof Error ? 'reject' : 'resolve'](value);
      await turn();
    },
    /** The host reports a change to the project, and perhaps to the rest of the view. */
    update: (project, view = {}) => onView(app, { ...app.view, ...view, project: { ...app.view.project, ...project } }),
  };
}
