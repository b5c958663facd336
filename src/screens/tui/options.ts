import type { Client, RunOptions } from '../../machine/protocol.ts';
import type { Config } from '../../state/model/config/config.ts';
import type { Project } from '../../state/model/project.ts';
import type { ProjectEntry } from '../../state/model/views/project-entry.ts';
import type { Reviews } from './review.ts';

/** The user's projects, across repositories. */
export interface Projects {
  /** The `dir` of the one that is open. */
  current: string;
  all(): ProjectEntry[];
  /** Cheap enough to ask every few seconds. While nothing has changed, it gives the same array. */
  others(): ProjectEntry[];
}

/** What a workbench hands to the one that follows it in another project. */
export interface Arrival {
  at: 'project' | 'inbox';
  reviews: Reviews;
}

export interface TuiOptions {
  /**
   * Connects to the project's host, starting one if need be. Call again to resume after it died.
   * Null: the folder has no project yet. `warnings` say what had to be mended to open it.
   */
  connect(): Promise<{ client: Client; warnings: string[] } | null>;
  /** The project as it is on disk, to show while a host starts. */
  preview?: Project;
  /** Creates the project for a goal typed in a new folder; then call `connect` again. */
  create(goal: string, options: { git_init: boolean }): Promise<void>;
  folder: { path: string; isRepository(): Promise<boolean> };
  /** Without them, the workbench stays in its one project. */
  projects?: Projects;
  /** The user has switched here from another project, which starts no run. */
  arrival?: Arrival;
  /** Why no agent can run and how to get one. Null if one can. */
  missing_agent: string | null;
  /** Do not wait at the plan. */
  start: boolean;
  /** Passed on in every `run.start`. */
  run: Partial<RunOptions>;
  settings: Pick<Config, 'tui' | 'keys'> & Partial<Pick<Config, 'mode'>>;
  warnings: string[];
  /** Always visible. */
  banner?: string;
}

export interface TuiResult {
  /** `demo`: the user asked for the demo instead. */
  exit: 'quit' | 'demo';
  code: number;
  /** To be printed once the main screen is back. */
  farewell: string | null;
  /** The project that the user wants opened next. */
  next?: { dir: string; arrival: Arrival };
}
