/** Menus that choose a task's worker, or the workers for a race, from the profiles and backends. */

import { MAX_RACERS } from '../../../state/model/common/limits.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { Edit } from '../../../state/model/plan/edit.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import { workerChoices } from '../../task-form.ts';
import type { Choice, FormDialog } from '../dialog.ts';
import { digitKey } from '../dialog.ts';
import { newField } from '../draw/field.ts';
import type { App } from './app.ts';
import { effectsOf } from './plan.ts';
import { sendAndShow } from './send.ts';

const PROJECTS_WORKER = "The project's worker";

interface Picker {
  title: string;
  current?: string;
  /** If set, adds a first choice with this label, which picks the empty name. */
  none?: string;
  pick(name: string): unknown;
  cancel?(): void;
}

function pickWorker(app: App, { title, current = '', none, pick, cancel }: Picker): void {
  const workers = workerChoices(app.view, current);
  const width = Math.max(...workers.map(({ name }) => oneLine(name, 40).length));
  const rows = [
    ...(none ? [{ name: '', label: none }] : []),
    ...workers.map(({ name, kind }) => ({ name, label: `${oneLine(name, 40).padEnd(width)}  ${kind}` })),
  ];
  const choices = rows.map(({ name, label }, index) => ({ key: digitKey(index), label, pick: () => pick(name) }));
  const index = Math.max(
    0,
    rows.findIndex(({ name }) => name === current),
  );
  app.open({ kind: 'menu', title, text: '', choices, index, cancel });
}

export function pickWorkerInForm(app: App, form: FormDialog): void {
  const { base, index } = form;
  pickWorker(app, {
    title: base ? `Worker of task ${base.task.id}` : 'Worker of the new task',
    current: form.fields[index]?.text.trim(),
    none: PROJECTS_WORKER,
    pick(name) {
      form.fields[index] = newField(name);
      form.error = null;
    },
  });
}

export function setWorker(app: App, task: Task): void {
  const base_version = app.view.project.plan.version;
  pickWorker(app, {
    title: `Worker of task ${task.id}`,
    current: task.worker ?? '',
    none: PROJECTS_WORKER,
    pick(name) {
      if (name === (task.worker ?? '')) return undefined;
      const edit: Edit = { type: 'task.edit', task_id: task.id, fields: { worker: name || null }, base_version };
      const save = (): Promise<void> => sendAndShow(app, edit, 'undo');
      const effects = effectsOf(app, edit);
      return effects === '' ? save() : app.confirm(`Change the worker of task ${task.id}?`, effects, 'Change it', save);
    },
  });
}

export function race(app: App, task: Task): void {
  const usual = task.worker ?? app.journal.findLast((entry) => entry.type === 'step.started')?.worker;
  showRace(app, task, task.race.length > 0 ? task.race : usual ? [usual, usual] : []);
}

function showRace(app: App, task: Task, workers: string[]): void {
  const ready = workers.length >= 2;
  const change = (place: number) => (): void =>
    pickWorker(app, {
      title: `Worker ${place + 1} in the race`,
      current: workers[place],
      none: place < workers.length ? 'Take it out of the race' : undefined,
      pick: (name) => showRace(app, task, workers.toSpliced(place, 1, ...(name ? [name] : []))),
      cancel: () => showRace(app, task, workers),
    });
  const start = (): Promise<void> => sendAndShow(app, { type: 'task.race', task_id: task.id, workers }, 'run');
  const choices: Choice[] = [
    ...(ready ? [{ key: 's', label: 'Start the race', pick: start }] : []),
    ...workers.map((name, place) => ({ key: digitKey(place), label: name, pick: change(place) })),
    ...(workers.length < MAX_RACERS ? [{ key: 'a', label: 'Add a worker', pick: change(workers.length) }] : []),
  ];
  app.open({
    kind: 'menu',
    title: `Race task ${task.id}`,
    text: `The first to pass every check lands. ${ready ? 'Choose a worker to change it.' : 'It takes two or more workers, which may be the same.'}`,
    choices,
    index: ready ? 0 : choices.length - 1,
  });
}
