import { join } from 'node:path';
import { failed } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { findExecutable } from '../agents/clis/executable.ts';
import { findRepository } from '../git/plumbing/location.ts';
import type { RunProgram } from '../process/types.ts';
import { makeCaches, type Places, rulesFor } from './layout.ts';
import { type SandboxTool, TOOLS } from './tools.ts';

const PROBE_TIMEOUT_MS = 15_000;
const OR_NOT = 'or set sandbox: false in the config.';

/** Turns a command into one that runs in the sandbox. It may write to its workspace, and to `writable`. */
type Confine = (argv: readonly string[], writable?: readonly string[]) => string[];

export async function openSandbox(
  { root, home, privateDir }: { root: string; home: string; privateDir: string },
  writable: readonly string[],
): Promise<Sandbox> {
  const repository = await findRepository(root);
  const history = repository ? [repository.top, repository.commonDir] : [join(privateDir, 'private.git')];
  const readable = [join(privateDir, 'worktrees'), ...history];
  return new Sandbox({ root, home, readable, writable });
}

/**
 * Confines programs with the system's sandbox tool. Throws if that is missing, and never falls back to running
 * unconfined.
 */
export class Sandbox {
  #found: { tool: SandboxTool; path: string } | undefined;

  constructor(
    private readonly places: Places,
    private readonly platform: NodeJS.Platform = process.platform,
  ) {}

  /** Returns the wrapper for programs that work in `workspace`. */
  around(workspace: string): Confine {
    return (argv, writable = []) => {
      const { tool, path } = this.#tool();
      return [path, ...tool.args(rulesFor(this.places, workspace, writable)), ...argv];
    };
  }

  /** Runs a program that does nothing, and throws with the cause and the fix if even that fails. */
  async probe(run: RunProgram, signal: AbortSignal): Promise<void> {
    const { root } = this.places;
    const { tool } = this.#tool();
    makeCaches();
    const argv = this.around(root)(['/bin/sh', '-c', ':']);
    const { exit_code, problem, output } = await run({ argv, cwd: root, timeout_ms: PROBE_TIMEOUT_MS }, signal);
    if (exit_code === 0) return;
    const cause = oneLine(output, 300) || problem || `exit code ${exit_code}`;
    throw failed(`The sandbox is on, but ${tool.program} does not work here (${cause}). ${tool.repair}, ${OR_NOT}`);
  }

  /** Looks the tool up only once, so that a worker cannot later shadow it in PATH. */
  #tool(): { tool: SandboxTool; path: string } {
    if (this.#found) return this.#found;
    const tool = TOOLS[this.platform];
    if (!tool) throw failed(`The sandbox is on, but there is none for ${this.platform}. Use Linux or macOS, ${OR_NOT}`);
    const path = findExecutable(tool.program, this.places.root);
    if (!path) throw failed(`The sandbox is on, but ${tool.program} is not in PATH. ${tool.install}, ${OR_NOT}`);
    this.#found = { tool, path };
    return this.#found;
  }
}
