import { existsSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { copyAsIs } from '../../files.ts';
import { isTracked } from '../../providers/git/plumbing/tracked.ts';
import { failed } from '../../state/model/common/errors.ts';
import { type Change, isEmpty } from '../../state/model/proof/change.ts';
import { laneName } from '../../state/model/run/saved-work.ts';
import { listDir } from '../../state/store/disk.ts';
import {
  CHECKPOINT_FILE,
  CONFIG_FILE,
  CONTEXT_FILE,
  ENV_FILE,
  type Layout,
  RECORDS,
} from '../../state/store/layout.ts';
import { loadProject } from '../../state/store/project-file.ts';
import { lockHolder, lockSoon } from '../transport/lock.ts';
import { readRepository } from './git.ts';

/**
 * The files that cleaning removes, with their set-aside copies. The user's judges and tools stay, as do settings that
 * git tracks.
 */
const OURS = [...RECORDS.filter((name) => name !== '.gitignore'), CONFIG_FILE, ENV_FILE, CHECKPOINT_FILE, CONTEXT_FILE];
const SHELF = 'shelf';
const SET_ASIDE = /(\.\d+)?(\.undone|\.damaged)?$/;

export interface Cleaned {
  /** Where everything went. */
  trash: string;
  /** What is left in `.cloop/`, because cloop did not write it or git tracks it. */
  kept: string[];
  /** The patches and the bundle that hold shelved work, relative to `trash`. */
  shelf: string[];
}

/** Moves the project's state out of its folder. Nothing is deleted outright. */
export async function cleanProject(layout: Layout): Promise<Cleaned> {
  const lock = await lockSoon(layout);
  if (!lock)
    throw failed(`cloop is open in this folder (pid ${lockHolder(layout)?.pid}). Close its TUI or dashboard first.`);
  try {
    const { dir, privateDir, home } = layout;
    const trash = join(home, 'trash', `${basename(privateDir)}-${Date.now()}`);
    mkdirSync(trash, { recursive: true, mode: 0o700 });
    const shelf = await exportShelf(layout, join(trash, SHELF));
    const discard = (from: string, names: string[], to: string): void => {
      for (const name of names) copyAsIs(join(from, name), join(trash, to, name));
      for (const name of names) rmSync(join(from, name), { recursive: true, force: true });
    };
    // Remove the recovery copy first, or an interrupted clean would be mistaken for damage and undone.
    discard(
      privateDir,
      listDir(privateDir).filter((name) => name !== 'lock'),
      'private',
    );
    const shared: string[] = [];
    for (const name of [CONFIG_FILE, ENV_FILE]) if (await isTracked(join(dir, name))) shared.push(name);
    discard(
      dir,
      listDir(dir).filter((name) => OURS.includes(name.replace(SET_ASIDE, '')) && !shared.includes(name)),
      '.cloop',
    );
    const learnings = join(dir, 'learnings');
    discard(
      learnings,
      listDir(learnings).filter((name) => name.startsWith('L-')),
      '.cloop/learnings',
    );
    if (existsSync(learnings) && listDir(learnings).length === 0) rmdirSync(learnings);

    const kept = listDir(dir).filter((name) => name !== '.gitignore');
    if (kept.length === 0) rmSync(dir, { recursive: true, force: true });
    return { trash, kept, shelf: shelf.map((name) => join(SHELF, name)) };
  } finally {
    lock.release();
  }
}

/** Takes the refs of the project and of its earlier goals out of the repository. */
async function exportShelf(layout: Layout, to: string): Promise<string[]> {
  const project = loadProject(layout)?.project;
  if (!project) return [];
  const repository = await readRepository(layout, layout.privateDir);
  const { id, branch, plan, removed, progress } = project;
  const undelivered = branch ? await repository.delivery(branch).uncommitted.waiting() : null;
  const changes: [string, Change | null | undefined][] = [
    ...[...removed, ...plan.tasks].map((task): [string, Change | null] => [
      `task-${task.id}`,
      task.landed === null ? task.change : null,
    ]),
    ...progress.map((each): [string, Change | null] => [laneName(each), each.place === 'shelf' ? each.change : null]),
    ['undelivered', undelivered?.change],
  ];
  const shelved = new Map(
    changes.flatMap(([name, change]) => (change && !isEmpty(change) ? [[name, change] as const] : [])),
  );
  const earlier = listDir(join(layout.dir, 'archive')).map((name) => name.replace(/-.*/, ''));
  return repository.exportRefs({ names: [id, ...earlier, ...(branch ? [`uncommitted/${branch}`] : [])], shelved, to });
}
