/** Classifies ACP tool calls and describes them for a pane. */
import { createPatch } from 'diff';
import type { ToolCall } from './messages.ts';

const NAMES = new Map([
  ['read', 'Read'],
  ['edit', 'Edit'],
  ['delete', 'Delete'],
  ['move', 'Move'],
  ['search', 'Search'],
  ['execute', 'Run'],
  ['think', 'Think'],
  ['fetch', 'Fetch'],
]);
const DIFF_MS = 1000;

export function onlyReads({ kind }: ToolCall): boolean {
  return kind === 'read' || kind === 'search' || kind === 'think';
}

export function changesFiles({ kind }: ToolCall): boolean {
  return kind === 'edit' || kind === 'delete' || kind === 'move';
}

/** The tool's display name. An unknown kind uses its title, so that allowing one such tool does not allow them all. */
export function nameOf({ kind = '', title }: ToolCall): string {
  return NAMES.get(kind) ?? (title || 'Tool');
}

/** The call's command, pattern or file. Undefined until the agent has sent it. */
export function targetOf({ kind, rawInput = {}, locations }: ToolCall): string | undefined {
  const { command, pattern, query, url } = rawInput;
  const named = [Array.isArray(command) ? command.join(' ') : command, pattern, query, url];
  // The location of a command is only the folder that it runs in.
  const path = kind === 'execute' ? undefined : locations?.[0]?.path;
  return named.find((each) => typeof each === 'string') ?? path;
}

export function subjectOf(call: ToolCall): string {
  return targetOf(call) ?? (call.title === nameOf(call) ? '' : (call.title ?? ''));
}

export function outputOf({ content = [] }: ToolCall): string {
  return content.flatMap((part) => part.content?.text ?? []).join('\n');
}

/** The full text of what the user is asked to allow, including diffs. */
export function proposalOf(call: ToolCall): string {
  const diffs = (call.content ?? []).flatMap(({ path = '', oldText = '', newText }) => {
    if (newText === undefined) return [];
    const patch = createPatch(path, oldText, newText, '', '', { timeout: DIFF_MS });
    return patch?.slice(Math.max(0, patch.indexOf('--- '))) ?? newText;
  });
  const isPlain = diffs.length > 0 || call.rawInput?.command !== undefined || !call.rawInput;
  const input = isPlain ? '' : JSON.stringify(call.rawInput, null, 2);
  return [subjectOf(call), ...diffs, input].filter(Boolean).join('\n').trimEnd();
}
