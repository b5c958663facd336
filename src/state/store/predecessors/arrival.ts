import type { Project } from '../../model/project.ts';
import type { JournalEntry } from '../../model/run/journal.ts';
import type { Setting } from './settings.ts';

/** A project of an earlier tool (Go cloop or goloop), converted in memory. `writeMigration` saves it. */
export interface Arrival {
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
