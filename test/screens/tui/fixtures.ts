import { createRequire } from 'node:module';
import { Writable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { NEO_BLESSED, patched } from '../../../src/screens/tui/adapter/blessed.ts';
import { Display } from '../../../src/screens/tui/adapter/display.ts';
import { Keymap } from '../../../src/screens/tui/keys/keymap.ts';
import { newUi } from '../../../src/screens/tui/state.ts';
import { newSpec, newTask } from '../../../src/state/model/plan/task.ts';
import { newProject } from '../../../src/state/model/project.ts';
import { emulator } from '../../support/terminal.ts';

export const NOW = Date.parse('2027-01-05T12:00:00Z');

export function task(id: number, fields = {}) {
  return { ...newTask(newSpec(id, { title: `Task number ${id}` }), id), ...fields };
}

export function lane(task_id: number, fields = {}) {
  const started_at = new Date(NOW - 62_000).toISOString();
  const facts = { stage: 'work', worker: 'claudecode', attempt: 1, started_at, activity: '', needs_you: false };
  return { task_id, lane: 0, pane: `task-${task_id}`, ...facts, ...fields };
}

/** `count` running tasks, of which the ids in `waiting` need the user. */
export function crowd(count: number, waiting: number[] = []) {
  const ids = Array.from({ length: count }, (_, index) => index + 1);
  return {
    tasks: ids.map((id) => task(id, { status: 'in_progress' })),
    lanes: ids.map((id) => lane(id, { needs_you: waiting.includes(id) })),
  };
}

export function modelOf({ width = 80, height = 24, tasks = [task(1)], lanes = [], project = {}, ui = {} } = {}) {
  const base = newProject({ goal: 'Rate-limit the public API' }, new Date(NOW));
  return {
    size: { width, height },
    now: NOW,
    keymap: new Keymap(),
    banner: null,
    link: 'online',
    view: {
      project: { ...base, phase: 'execute', plan: { version: 1, tasks }, ...project },
      run: lanes.length > 0 ? { started_at: lanes[0].started_at, state: 'running', lanes } : null,
      panes: lanes.map(({ pane, task_id }) => ({ id: pane, kind: 'task', task_id, live: true })),
      max_parallel: Math.max(1, lanes.length),
      profiles: ['quick', 'work-account'],
      host_pid: 1,
    },
    supervised: Boolean(project.loop),
    others: [],
    journal: [],
    frames: new Map(),
    replies: new Map(),
    ui: { ...newUi(), ...ui },
  };
}

const part = (name: string) => createRequire(import.meta.url)(`blessed/lib/${name}.js`);
const LIBRARIES = {
  'neo-blessed': NEO_BLESSED,
  blessed: patched({
    Screen: part('widgets/screen'),
    Box: part('widgets/box'),
    Tput: part('tput'),
    unicode: part('unicode'),
  }),
};

/** A `Display` that writes to an emulated terminal. `show` resolves with the bytes that were written. */
export function displayOn(columns: number, rows: number, capabilities = {}, library = 'neo-blessed') {
  const terminal = emulator(columns, rows);
  let written = '';
  const output = new Writable({
    write(chunk, _, done) {
      written += chunk;
      done();
    },
  });
  const display = new Display(
    Object.assign(output, { columns, rows }),
    { colours: 'true', ascii: false, ...capabilities },
    LIBRARIES[library],
  );
  onTestFinished(() => display.destroy());
  const flush = () => {
    const bytes = written;
    written = '';
    return new Promise<string>((resolve) => terminal.xterm.write(bytes, () => resolve(bytes)));
  };
  const show = (scene) => {
    display.show(scene);
    return flush();
  };
  return { ...terminal, display, output, show, flush };
}
