import type { Client, RunOptions } from '../../machine/protocol.ts';
import type { Config } from '../../state/model/config.ts';
import type { Project } from '../../state/model/project.ts';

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
}
