import { existsSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { failed } from '../../state/model/errors.ts';
import { copyAsIs, listDir } from '../../state/store/disk.ts';
import {
  CHECKPOINT_FILE,
  CONFIG_FILE,
  CONTEXT_FILE,
  ENV_FILE,
  type Layout,
  RECORDS,
} from '../../state/store/layout.ts';
import { lockHolder, lockSoon } from '../lock.ts';

/** These go, with what was set aside under their names. The user's judges, tools and the like stay. */
const OURS = [...RECORDS.filter((name) => name !== '.gitignore'), CONFIG_FILE, ENV_FILE, CHECKPOINT_FILE, CONTEXT_FILE];
const SET_ASIDE = /(\.\d+)?(\.undone|\.damaged)?$/;

export interface Cleaned {
  /** Where everything went. */
  trash: string;
  /** What is left in `.cloop/`, because cloop did not write it. */
  kept: string[];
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
    const discard = (from: string, names: string[], to: string): void => {
      for (const name of names) copyAsIs(join(from, name), join(trash, to, name));
      for (const name of names) rmSync(join(from, name), { recursive: true, force: true });
    };
    // The recovery copy goes first, or a clean that was cut short would be taken for damage and undone.
    discard(
      privateDir,
      listDir(privateDir).filter((name) => name !== 'lock'),
      'private',
    );
    discard(
      dir,
      listDir(dir).filter((name) => OURS.includes(name.replace(SET_ASIDE, ''))),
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
    return { trash, kept };
  } finally {
    lock.release();
  }
}
