import { setTimeout as sleep } from 'node:timers/promises';
import { CloopError, failed } from '../../state/model/common/errors.ts';
import type { Layout } from '../../state/store/layout.ts';
import { readGoCloop } from '../../state/store/predecessors/go-cloop.ts';
import { readGoloop } from '../../state/store/predecessors/goloop.ts';
import type { Migration } from '../../state/store/predecessors/migration.ts';
import { writeMigration } from '../../state/store/predecessors/migration.ts';
import { loadProject } from '../../state/store/project-file.ts';
import { lockHolder, tryLock } from '../transport/lock.ts';
import { redactorFor } from './setup/keys.ts';
import { beforeWriting } from './trust/index.ts';

const PATIENCE_MS = 60_000;

/**
 * Makes a predecessor's folder a cloop project, and gives the lines that tell of it. There are none if it is one
 * already, perhaps by another command a moment ago. Null if it holds nothing to move.
 */
export async function moveInto(layout: Layout): Promise<string[] | null> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!loadProject(layout)) {
    const lock = tryLock(layout, null);
    if (lock) {
      try {
        return loadProject(layout) ? [] : await move(layout);
      } finally {
        lock.release();
      }
    }
    if (Date.now() > deadline)
      throw failed(`Another cloop (pid ${lockHolder(layout)?.pid}) holds this folder. Wait for it, or end it.`);
    await sleep(25);
  }
  return [];
}

async function move(layout: Layout): Promise<string[] | null> {
  const migration = await read(layout);
  if (!migration) return null;
  await beforeWriting(layout, { arrived: true });
  return writeMigration(layout, migration, redactorFor(layout.home));
}

async function read(layout: Layout): Promise<Migration | null> {
  try {
    return (await readGoCloop(layout, new Date())) ?? readGoloop(layout, new Date());
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    const next = 'Nothing was changed. Mend that file, or move it away to go on without it.';
    throw new CloopError(error.kind, `Cannot move the project in ${layout.root} into cloop. ${error.message} ${next}`);
  }
}
