import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Env } from '../../state/model/common/values.ts';
import { makeFolders } from './layout.ts';

interface CliState {
  folders: string[];
  files?: string[];
  /** An environment variable that names one folder to use instead. */
  variable?: string;
}

/**
 * Where each CLI keeps its credentials and conversations, relative to the home folder. It must be able to write there.
 */
const STATE: Record<string, CliState> = {
  claudecode: { folders: ['.claude'], files: ['.claude.json'], variable: 'CLAUDE_CONFIG_DIR' },
  codex: { folders: ['.codex'], variable: 'CODEX_HOME' },
  copilot: { folders: ['.copilot'], variable: 'COPILOT_HOME' },
  cursor: { folders: ['.cursor', '.config/cursor'] },
  gemini: { folders: ['.gemini'] },
  opencode: { folders: ['.local/share/opencode', '.local/state/opencode', '.config/opencode'] },
};

/** The paths outside its workspace that a worker must be able to write to. Creates any missing folders. */
export function stateOf(worker: string, env: Env): string[] {
  const { folders = [], files = [], variable = '' } = STATE[worker] ?? {};
  const inHome = (name: string): string => join(env.HOME || homedir(), name);
  const moved = env[variable];
  const own = moved ? [moved] : folders.map(inHome);
  makeFolders(own);
  return moved ? own : [...own, ...files.map(inHome)];
}
