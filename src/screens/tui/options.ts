import type { Client, RunOptions } from '../../machine/protocol.ts';
import type { Config } from '../../state/model/config/config.ts';
import type { Project } from '../../state/model/project.ts';
import type { ProjectEntry } from '../../state/model/views/project-entry.ts';
import type { Reviews } from './review.ts';

/** The user's projects, across repositories. */
export interface Projects {
  /** The `dir` of the open project. */
  current: string;
  all(): ProjectEntry[];
  /** Cheap enough to call every few seconds. Returns the same array while nothing has changed. */
  others(): ProjectEntry[];
}

/** The state passed to the next workbench when the user switches projects. */
export interface Arrival {
  at: 'project' | 'inbox';
  reviews: Reviews;
}

export interface TuiOptions {
  /**
   * Connects to the project's host, starting one if needed. Call again after the host dies. Resolves with null if the
   * folder has no project yet. `warnings` list the repairs that opening the project needed.
   */
  connect(): Promise<{ client: Client; warnings: string[] } | null>;
  /** The project as it is on disk, to show while a host starts. */
  preview?: Project;
  /** Creates the project for a goal typed in a new folder; then call `connect` again. */
  create(goal: string, options: { git_init: boolean }): Promise<void>;
  folder: { path: string; isRepository(): Promise<boolean> };
  /** If omitted, the user cannot switch projects. */
  projects?: Projects;
  /** Set when the user switched here from another project. No run is started then. */
  arrival?: Arrival;
  /** Why no agent can run and how to install one, or null if an agent is available. */
  missing_agent: string | null;
  /** Run the plan as soon as it is made, without stopping for the user to review it. */
  start: boolean;
  /** Passed on in every `run.start`. */
  run: Partial<RunOptions>;
  settings: Pick<Config, 'tui' | 'keys'> & Partial<Pick<Config, 'mode'>>;
  warnings: string[];
  /** A line shown under the header at all times. */
  banner?: string;
}

export interface TuiResult {
  /** `demo`: the user asked for the demo instead. */
  exit: 'quit' | 'demo';
  code: number;
  /** A message to print once the terminal is restored. */
  farewell: string | null;
  /** The project that the user wants opened next. */
  next?: { dir: string; arrival: Arrival };
}
