import type { Project } from '../../model/project.ts';
import type { JournalEntry } from '../../model/run/journal.ts';
import type { Setting } from './settings.ts';

/** A predecessor's project in cloop's terms. Reading one writes nothing. */
export interface Arrival {
  /** The predecessor's name, and the file or folder that was read. */
  from: string;
  source: string;
  project: Project;
  steps: JournalEntry[];
  settings: Setting[];
  /** `.cloop/config.yaml` is the predecessor's, and is replaced. Otherwise it only gains the keys that it lacks. */
  replaces_config: boolean;
  /** Files for `.cloop/`, by name. */
  files: Record<string, Buffer>;
  /** What the user should know of it. */
  notes: string[];
}

/** Inside `.cloop/`, whose `.gitignore` hides it. */
export const BACKUP_DIR = 'before-moving-in';
