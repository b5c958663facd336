import type { AcpChoice } from '../../../state/model/config/choices.ts';
import { findExecutable } from '../clis/executable.ts';

/**
 * The commands come from the ACP registry, and Kiro's from its own documentation. Agents with a dedicated backend in
 * cloop are omitted, since that backend supports more.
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

/** The known agents found on PATH. None is run to confirm, since an unrelated program may have the same name. */
export function installedAgents(root: string): AcpChoice[] {
  return KNOWN_AGENTS.filter(({ command: [program = ''] }) => findExecutable(program, root));
}
