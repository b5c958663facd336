/**
 * An engine starts, connects to and stops boxes: the containers or jobs in which workspaces run their programs.
 * Everything that is the same for all engines is in `../remote`.
 */
import { execa } from 'execa';
import { oneLine } from '../../../state/model/common/text.ts';

export interface Engine {
  /** What messages call a box, such as `container`. */
  readonly noun: string;
  /** True if a box mounts the host's folders. Otherwise files are copied to and from it. */
  readonly mounts: boolean;
  /** Where cloop keeps its own files in a box. This is shell syntax, expanded in the box. */
  readonly folder: string;
  /** A folder that outlasts the box, if the engine has one. Also shell syntax. */
  readonly cache?: string;
  /** Added to the environment of every program in a box. */
  readonly env: Record<string, string>;
  /** Returns the image or driver that boxes use. Throws, with the remedy, if no box could start. */
  probe(): Promise<string>;
  start(request: BoxRequest, signal: AbortSignal): Promise<Box>;
  /** Stops every box of this project. */
  sweep(): Promise<void>;
}

export interface BoxRequest {
  /** Never reused for another box. */
  name: string;
  /** The shell script to run as the box's main process. */
  script: string;
  mounts: readonly Mount[];
  /** Called repeatedly while the engine has no capacity for the box. */
  onWait(reason: string): void;
}

export interface Mount {
  from: string;
  to: string;
  readOnly: boolean;
}

export interface Box {
  /** A local command prefix that runs the arguments after it in the box, forwarding stdin. */
  execCommand(options: { terminal: boolean }): string[];
  /** Never rejects. */
  stop(): Promise<void>;
}

const TIMEOUT_MS = 60_000;

/** Runs the engine's CLI. `problem` is null on success. */
export async function runEngineCli(
  argv: readonly string[],
  input = '',
): Promise<{ stdout: string; problem: string | null }> {
  const [file = '', ...args] = argv;
  // Use a separate process group, so that Ctrl+C cannot leave a box half started.
  const result = await execa(file, args, { input, reject: false, detached: true, timeout: TIMEOUT_MS });
  const { failed, stdout = '', stderr, shortMessage = '' } = result;
  return { stdout, problem: failed ? oneLine(stderr || shortMessage, 400) : null };
}
