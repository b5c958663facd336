import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Site } from '../../machine/ports.ts';
import type { PaneTerminal } from '../terminal/types.ts';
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

/** A pane whose every program is confined as the site demands. They may also write to the attempt's `folder`. */
export function confinedTerminal(terminal: PaneTerminal, site: Site, worker: string, folder: string): PaneTerminal {
  const { confine } = site;
  if (!confine) return terminal;
  const writable = [folder, ...stateOf(worker, { ...process.env, ...site.env })];
  return {
    spawn: (request) => terminal.spawn({ ...request, argv: confine(request.argv, writable) }),
    print: (text) => terminal.print(text),
    onOsc: (code, handler) => terminal.onOsc(code, handler),
    onTyping: (handler) => terminal.onTyping(handler),
    tail: (lines) => terminal.tail(lines),
    get typing() {
      return terminal.typing;
    },
  };
}

function stateOf(worker: string, env: NodeJS.ProcessEnv): string[] {
  const { folders = [], files = [], variable = '' } = STATE[worker] ?? {};
  const inHome = (name: string): string => join(env.HOME || homedir(), name);
  const moved = env[variable];
  const own = moved ? [moved] : folders.map(inHome);
  makeFolders(own);
  return moved ? own : [...own, ...files.map(inHome)];
}
