/**
 * An engine starts, reaches and stops boxes: the containers or jobs in which workspaces run their programs. All else about
 * running there is in `../remote`, and is the same for every engine.
 */
import { execa } from 'execa';
import { oneLine } from '../../../state/model/common/text.ts';

export interface Engine {
  /** For messages, such as `container`. */
  readonly noun: string;
  /** It mounts the host's folders. Otherwise files are shipped. */
  readonly mounts: boolean;
  /** Where cloop keeps its own files in a box, as a word for its shell. */
  readonly folder: string;
  /** The same for a folder that outlasts the box, if the engine has one. */
  readonly cache?: string;
  /** For every program there. */
  readonly env: Record<string, string>;
  /** Throws, with the remedy, if no box could start. Otherwise it names what boxes are made from. */
  probe(): Promise<string>;
  start(request: BoxRequest, signal: AbortSignal): Promise<Box>;
  /** Stops every box of this project. */
  sweep(): Promise<void>;
}

export interface BoxRequest {
  /** No other box has had it. */
  name: string;
  /** The shell script that is to be its main process. */
  script: string;
  mounts: readonly Mount[];
  /** Called again and again while there is no room for it. */
  onWait(reason: string): void;
}

export interface Mount {
  from: string;
  to: string;
  readOnly: boolean;
}

export interface Box {
  /** A command of this machine that runs the words after it in the box, with stdin passed on. */
  reach(options: { terminal: boolean }): string[];
  /** Never rejects. */
  stop(): Promise<void>;
}

const PATIENCE_MS = 60_000;

/** Runs an engine's own program. `problem` is null if that went well. */
export async function call(argv: readonly string[], input = ''): Promise<{ stdout: string; problem: string | null }> {
  const [file = '', ...args] = argv;
  // In a group of its own, so that Ctrl+C cannot leave a box half started.
  const result = await execa(file, args, { input, reject: false, detached: true, timeout: PATIENCE_MS });
  const { failed, stdout = '', stderr, shortMessage = '' } = result;
  return { stdout, problem: failed ? oneLine(stderr || shortMessage, 400) : null };
}
