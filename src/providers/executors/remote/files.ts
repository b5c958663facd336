import type { Mount } from '../engines/engine.ts';
import type { Channel } from './channel.ts';

/** A workspace on the host. All that cloop does with a change it does there, wherever the programs run. */
export interface Home {
  top: string;
  /** The objects of the user's repository. */
  objects: string;
  objectFormat: string;
  /** A folder for this box alone. The folders that are lent to its programs are in its `lent`. */
  scratch: string;
}

/** How a box comes to have the workspace's files. */
export interface BoxFiles {
  readonly mounts: readonly Mount[];
  readonly tools: readonly string[];
  open(channel: Channel): Promise<void>;
  /** Before a program starts. */
  send(): Promise<void>;
  /** While it runs, and with `isLast` once it has ended. */
  fetch(options: { isLast: boolean }): Promise<void>;
  /** Turns the host's paths in a text into the box's, and back. */
  outward(text: string): string;
  inward(text: string): string;
}
