import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FORMAT } from '../../model/config/config.ts';
import type { Redactor } from '../../model/config/redact.ts';
import { readTitled, withoutTitle } from '../../model/formats/document.ts';
import { snapshotOf } from '../../model/plan/history.ts';
import type { Project } from '../../model/project.ts';
import { JOURNAL_FORMAT, type JournalEntry } from '../../model/run/journal.ts';
import { listDir, readBytes, readText, writeWhole } from '../disk.ts';
import { CONFIG_FILE, JOURNAL_FILE, type Layout, PROJECT_FILE } from '../layout.ts';
import { PlanHistory } from '../plan-history.ts';
import { ProjectStore } from '../project-store.ts';
import { parseForEditing } from '../yaml-edit.ts';
import type { Setting } from './settings.ts';

/** A project of an earlier tool (Go cloop or goloop), converted in memory. `writeMigration` saves it. */
export interface Migration {
  /** The predecessor's name, and the file or folder that was read. */
  from: string;
  source: string;
  project: Project;
  steps: JournalEntry[];
  settings: Setting[];
  /** True if `.cloop/config.yaml` is the predecessor's and must be replaced. Otherwise only missing keys are added. */
  replaces_config: boolean;
  /** Files for `.cloop/`, by name. */
  files: Record<string, Buffer>;
  /** Notes for the user about the conversion. */
  notes: string[];
}

/** The backup folder. It is inside `.cloop/`, where `.gitignore` hides it. */
export const BACKUP_DIR = 'before-moving-in';

/** The names in `.cloop/` that both a predecessor and cloop use, and so are backed up first. */
const SHARED_NAMES = [
  ...[CONFIG_FILE, JOURNAL_FILE, '.gitignore', 'clarification.json', 'checkpoint.md', 'user_context.md'],
  ...['env.yaml', 'tasks', 'checkpoints', 'plan-history'],
];

const HEADER = `# cloop's settings for this project. Safe to commit: keys belong in the environment.\nformat: ${CONFIG_FORMAT}\n`;

/**
 * Writes a migration into `.cloop/` and returns the lines to show the user. The caller must hold the lock.
 * `project.json` is written last and every earlier write can be repeated, so an interrupted migration simply reruns.
 */
export function writeMigration(layout: Layout, migration: Migration, redactor: Redactor): string[] {
  const config = configText(layout, migration);
  const { project, steps } = redactor.data({ project: migration.project, steps: migration.steps });
  const write = (name: string, data: string | Buffer): void =>
    writeWhole(join(layout.dir, name), data, { durable: true });

  // Remove any recovery copy from an earlier project here: once the journal exists, it would be taken for this one's.
  rmSync(join(layout.recoveryDir, PROJECT_FILE), { force: true });
  const backedUp = SHARED_NAMES.filter((name) => backUp(layout, name));
  const reason = `Moved in from ${migration.from}`;
  const lines = [
    `${reason}. ${migration.source} is untouched, and is not read again.`,
    ...(backedUp.length > 0 ? [`Copied to .cloop/${BACKUP_DIR}/ first: ${backedUp.join(', ')}.`] : []),
    ...migration.notes,
  ];

  // Replace the config before `.gitignore` exposes it to git, since the predecessor's may hold keys.
  write(CONFIG_FILE, config);
  for (const [name, bytes] of Object.entries(migration.files)) write(name, bytes);
  const stamp = { format: JOURNAL_FORMAT, time: new Date().toISOString() } as const;
  const journal: JournalEntry[] = [...steps];
  const { version } = project.plan;
  if (version > 0) {
    new PlanHistory((name) => join(layout.dir, name)).add(
      snapshotOf(project, { time: stamp.time, author: 'cloop', reason }),
      write,
    );
    journal.push({ ...stamp, type: 'plan.edited', version, author: 'cloop', reason });
  }
  journal.push(...lines.map((message) => ({ ...stamp, type: 'notice', level: 'info', message }) as const));
  write(JOURNAL_FILE, journal.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
  ProjectStore.create(layout, project, redactor);
  return lines;
}

function configText(layout: Layout, { settings, replaces_config }: Migration): string {
  const path = join(layout.dir, CONFIG_FILE);
  const text = (!replaces_config && readText(path)) || HEADER;
  // Called only for its error, which names the line if the file is broken.
  readTitled(text, path);
  const document = parseForEditing(withoutTitle(text).body);
  for (const { key, value } of settings) {
    const keys = key.split('.');
    const emptySection = keys.length > 1 && document.has(keys[0]) && document.get(keys[0]) === undefined;
    if (emptySection) document.delete(keys[0]);
    if (!document.hasIn(keys)) document.setIn(keys, value);
  }
  return document.toString({ lineWidth: 0 });
}

/**
 * Backs up a file or folder, and returns whether it had any file. A differing backup gets a number, never overwrites.
 */
function backUp(layout: Layout, name: string): boolean {
  const path = join(layout.dir, name);
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (stat?.isDirectory()) return listDir(path).filter((each) => backUp(layout, join(name, each))).length > 0;
  const bytes = stat && readBytes(path);
  if (!bytes) return false;
  mkdirSync(join(layout.dir, BACKUP_DIR), { recursive: true, mode: 0o700 });
  for (let number = 1; ; number++) {
    const copy = join(layout.dir, BACKUP_DIR, number === 1 ? name : `${name}.${number}`);
    const earlier = readBytes(copy);
    // Sync only the top-level files, which are about to be replaced.
    if (!earlier) writeWhole(copy, bytes, { durable: SHARED_NAMES.includes(name), mode: 0o600 });
    if (!earlier || earlier.equals(bytes)) return true;
  }
}
