import type { Command } from '../../machine/protocol.ts';
import { note } from '../../screens/text/output.ts';
import { read, tell } from '../project.ts';

export function answer(id: string, words: string[]): Promise<void> {
  return settle({ type: 'question.answer', id, text: words.join(' ') });
}

export function approve(id: string): Promise<void> {
  return settle({ type: 'question.approve', id });
}

export function reject(id: string, words: string[], { comment }: { comment?: string }): Promise<void> {
  return settle({ type: 'question.reject', id, comment: [words.join(' '), comment].filter(Boolean).join('\n\n') });
}

async function settle(command: Command): Promise<void> {
  await tell(command);
  if (read().project.status === 'paused') note('Continue with: cloop run');
}
