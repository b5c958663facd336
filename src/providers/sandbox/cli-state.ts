import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Env } from '../../state/model/common/values.ts';
import { makeFolders } from './layout.ts';

interface CliState {
  folders: string[];
  files?: string[];
  /** Names a folder to use in their place. */
  variable?: string;
}

/** Where each CLI keeps its sign-in and its conversations, from the home folder. It cannot run without writing there. */
const STATE: Record<string, CliState> = {
  claudecode: { folders: ['.claude'], files: ['.claude.json'], variable: 'CLAUDE_CONFIG_DIR' },
  codex: { folders: ['.codex'], variable: 'CODEX_HOME' },
  copilot: { folders: ['.copilot'], variable: 'COPILOT_HOME' },
  cursor: { folders: ['.cursor', '.config/cursor'] },
  gemini: { folders: ['.gemini'] },
  opencode: { folders: ['.local/share/opencode', '.local/state/opencode', '.config/opencode'] },
};

/** What a worker has to be able to write to outside its workspace. The folders are made if they are missing. */
export function stateOf(worker: string, env: Env): string[] {
  const { folders = [], files = [], variable = '' } = STATE[worker] ?? {};
  const inHome = (name: string): string => join(env.HOME || homedir(), name);
  const moved = env[variable];
  const own = moved ? [moved] : folders.map(inHome);
  makeFolders(own);
  return moved ? own : [...own, ...files.map(inHome)];
}
