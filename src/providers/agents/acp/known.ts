import type { AcpChoice } from '../../../state/model/config/choices.ts';
import { findExecutable } from '../clis/executable.ts';

/**
 * Each command is as the ACP registry gives it, and Kiro's as its own documentation does. Agents that have a backend of
 * their own are left out, since that one does more.
 */
export const KNOWN_AGENTS: readonly AcpChoice[] = [
  { name: 'auggie', title: 'Auggie', command: ['auggie', '--acp'] },
  { name: 'cline', title: 'Cline', command: ['cline', '--acp'] },
  { name: 'droid', title: 'Factory Droid', command: ['droid', 'exec', '--output-format', 'acp-daemon'] },
  { name: 'goose', title: 'goose', command: ['goose', 'acp'] },
  { name: 'kilo', title: 'Kilo', command: ['kilo', 'acp'] },
  { name: 'kimi', title: 'Kimi CLI', command: ['kimi', 'acp'] },
  { name: 'kiro', title: 'Kiro', command: ['kiro-cli', 'acp'] },
  { name: 'qwen', title: 'Qwen Code', command: ['qwen', '--acp'] },
  { name: 'vibe', title: 'Mistral Vibe', command: ['vibe-acp'] },
];

/** Those on the PATH. None is started, since an unrelated program may have the same name. */
export function installedAgents(root: string): AcpChoice[] {
  return KNOWN_AGENTS.filter(({ command: [program = ''] }) => findExecutable(program, root));
}
