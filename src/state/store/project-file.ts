import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CloopError } from '../model/common/errors.ts';
import type { Task } from '../model/plan/task.ts';
import { PROJECT_FORMAT, type Project, projectSchema } from '../model/project.ts';
import { readText } from './disk.ts';
import { cloopHome, JOURNAL_FILE, type Layout, layoutOf, PROJECT_FILE } from './layout.ts';
import { parseStored } from './stored.ts';

export class DamagedProject extends CloopError {}

export interface Loaded {
  project: Project;
  /** What was wrong with `.cloop/project.json`, if the recovery copy had to stand in for it. */
  recovered: 'missing' | 'damaged' | 'changed' | null;
  /** The recovery copy is absent or is of another state, as after a copy or a move of the folder. */
  unmirrored: boolean;
}

/**
 * The project's last good state, or null if the folder has none. During a run, workers may have edited `.cloop/`, so
 * the recovery copy wins. Otherwise the project's own file does.
 */
export function loadProject(layout: Layout): Loaded | null {
  const path = join(layout.dir, PROJECT_FILE);
  const copyPath = join(layout.recoveryDir, PROJECT_FILE);
  // The copy is written second, so reading it first never makes it look the newer of the two.
  const copyText = readText(copyPath);
  const text = readText(path);
  const own = text === null ? null : parseStored(text, projectSchema, PROJECT_FORMAT, path);
  if (own && text === copyText) return { project: own, recovered: null, unmirrored: false };

  const copy = copyText === null ? null : parseStored(copyText, projectSchema, PROJECT_FORMAT, copyPath);
  const wasRunning = copy?.status === 'running';
  if (copy && own && wasRunning && copy.revision >= own.revision)
    return { project: copy, recovered: 'changed', unmirrored: false };
  if (own) return { project: own, recovered: null, unmirrored: true };
  if (copy && text !== null) return { project: copy, recovered: 'damaged', unmirrored: false };
  if (copy && (wasRunning || existsSync(join(layout.dir, JOURNAL_FILE)))) {
    return { project: copy, recovered: 'missing', unmirrored: false };
  }
  if (text === null) return null;
  throw new DamagedProject(
    'failed',
    `${path} is damaged and this machine has no recovery copy. It is untouched: mend it, or start over with: cloop init --force`,
  );
}

const taskLines = new WeakMap<Task, Buffer>();

/** JSON with one task a line. A task is immutable, so only those that changed are serialised again. */
export function projectBytes({ plan, ...rest }: Project): Buffer {
  const head = `${JSON.stringify(rest, null, 2).slice(0, -2)},\n  "plan": {"version": ${plan.version}, "tasks": [`;
  const lines = plan.tasks.map((task, index) => (index === 0 ? lineOf(task).subarray(','.length) : lineOf(task)));
  return Buffer.concat([Buffer.from(head), ...lines, Buffer.from('\n  ]}\n}\n')]);
}

function lineOf(task: Task): Buffer {
  const known = taskLines.get(task);
  if (known) return known;
  const line = Buffer.from(`,\n    ${JSON.stringify(task)}`);
  taskLines.set(task, line);
  return line;
}

export function describeRecovery(recovered: NonNullable<Loaded['recovered']>): string {
  const what = recovered === 'changed' ? 'was changed during a run' : `is ${recovered}`;
  return `.cloop/${PROJECT_FILE} ${what}, so the last good state was recovered from cloop's own copy.`;
}

/** The nearest project at or above a folder. */
export function findProject(folder: string, home: string = cloopHome()): Layout | null {
  for (let layout = layoutOf(folder, home); ; layout = layoutOf(dirname(layout.folder), home)) {
    if (holdsProject(layout)) return layout;
    if (dirname(layout.folder) === layout.folder) return null;
  }
}

/** Also true if `project.json` is gone but can be recovered. */
export function holdsProject(layout: Layout): boolean {
  try {
    return existsSync(join(layout.dir, PROJECT_FILE)) || loadProject(layout) !== null;
  } catch (error) {
    if (error instanceof CloopError) return false;
    throw error;
  }
}
