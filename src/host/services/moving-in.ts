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
 * Converts the folder of Go cloop or goloop into a project, and returns the lines that report it. Returns no lines if
 * it is a project already, and null if there is nothing to convert.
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
