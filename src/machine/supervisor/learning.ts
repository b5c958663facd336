/** Drawing lessons and rating them. Nothing here may fail a task, so what goes wrong is only reported. */

import * as z from 'zod';
import { messageOf } from '../../state/model/common/errors.ts';
import { listSome } from '../../state/model/common/text.ts';
import type { Task } from '../../state/model/plan/task.ts';
import { type Learning, patternProblem, relevantTo } from '../../state/model/run/learning.ts';
import { clearLessons } from '../../state/model/transitions/task.ts';
import { inform, warn } from '../effects.ts';
import type { Ports } from '../ports.ts';
import learn from '../prompts/learn.md?raw';
import { fill } from '../prompts/render.ts';
import type { Runtime } from '../run/policy.ts';
import { consult, readerOf, reasonOf } from './consult.ts';

const shape = z.object({ pattern: z.string(), paths: z.array(z.string()).optional() });

export function learningsFor(ports: Ports, task: Task): Learning[] {
  return task.kind === 'build' ? (harmlessly(ports, () => relevantTo(task, ports.learnings.all())) ?? []) : [];
}

export function rateLearnings(ports: Ports, ids: readonly string[], passed: boolean): void {
  const dropped = ids.length > 0 ? harmlessly(ports, () => ports.learnings.rate(ids, passed)) : [];
  for (const { text } of dropped ?? []) inform(ports.store, `Dropped a learning that did not help: ${text}`);
}

export function hasLesson(task: Task): boolean {
  return task.status === 'done' && task.kind === 'build' && !task.quick && task.lessons.length > 0;
}

/** False if no lesson could be drawn. It is then left for `cloop learn process`. */
export async function drawLesson(runtime: Runtime, task: Task, signal: AbortSignal): Promise<boolean> {
  const { store, repository, learnings } = runtime.ports;
  try {
    const files = task.change ? (await repository.changedFiles(task.change)).map(({ path }) => path) : [];
    const known = learnings.all().map(({ text }) => text);
    const prompt = fill(learn, { task, files: listSome(files, 30), known });
    const read = readerOf(shape, ({ pattern }) => (pattern.trim() ? patternProblem(pattern) : null));
    const result = await consult(runtime, { purpose: 'learn', prompt, shape, read, task, hurried: true }, signal);
    if (!('value' in result)) throw new Error(reasonOf(result));

    const { pattern, paths = [] } = result.value;
    const cited = paths.filter((path) => /^[^\s/][^\n]{0,200}$/.test(path));
    if (pattern.trim()) {
      const { text } = learnings.add({ text: pattern.trim(), paths: (cited.length > 0 ? cited : files).slice(0, 5) });
      inform(store, `Learned from #${task.id}: ${text}`);
    }
    store.update(clearLessons, task.id);
    return true;
  } catch (error) {
    signal.throwIfAborted();
    inform(store, `Nothing was learned from #${task.id} yet. ${messageOf(error)} To try again: cloop learn process`);
    return false;
  }
}

function harmlessly<T>({ store }: Ports, act: () => T): T | null {
  try {
    return act();
  } catch (error) {
    warn(store, `The learnings are left aside. ${messageOf(error)}`);
    return null;
  }
}
