import type { Mount } from '../engines/engine.ts';
import type { Channel } from './channel.ts';

/** The host's copy of a workspace. cloop handles changes there, wherever the programs run. */
export interface HostWorkspace {
  top: string;
  /** The object directory of the user's repository. */
  objects: string;
  objectFormat: string;
  /**
   * A host folder for this box alone. Temporary folders that are shared with its programs are in the `lent` subfolder.
   */
  scratch: string;
}

/** How a box gets the workspace's files: by mounting or by copying. */
export interface BoxFiles {
  readonly mounts: readonly Mount[];
  readonly tools: readonly string[];
  open(channel: Channel): Promise<void>;
  /** Updates the box's files. Called before a program starts. */
  send(): Promise<void>;
  /** Updates the host's files. Called periodically while a program runs, and with `isLast` once it has ended. */
  fetch(options: { isLast: boolean }): Promise<void>;
  /** Rewrites the host's paths in a text to the box's. `toHost` does the reverse. */
  toBox(text: string): string;
  toHost(text: string): string;
}
