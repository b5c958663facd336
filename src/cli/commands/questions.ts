import type { Command } from '../../machine/protocol.ts';
import { note } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { readCurrent, sendAndPrint } from '../project.ts';

export function answer(id: string, words: string[]): Promise<void> {
  return resolveQuestion({ type: 'question.answer', id, text: words.join(' ') });
}

export function approve(id: string): Promise<void> {
  return resolveQuestion({ type: 'question.approve', id });
}

export function reject(id: string, words: string[], { comment, at }: { comment?: string; at?: string }): Promise<void> {
  const text = [words.join(' '), comment].filter(Boolean).join('\n\n');
  if (at === undefined) return resolveQuestion({ type: 'question.reject', id, comment: text });
  const [, path = '', line] = /^(?:\.\/)?(.+):([1-9]\d*)$/.exec(at) ?? [];
  if (!line || !text)
    throw invalid(`Give a line and a comment, as in: cloop reject ${id} --at src/app.ts:12 "Use the cache here"`);
  return resolveQuestion({ type: 'question.reject', id, comments: [{ path, line: Number(line), text }] });
}

async function resolveQuestion(command: Command): Promise<void> {
  await sendAndPrint(command);
  if (readCurrent().project.status === 'paused') note('Continue with: cloop run');
}
