/** The unsent text for each question. Its cards and its review page share it, and it survives a reload. */
import { useMemo } from 'preact/hooks';
import type { LineComment } from '../../state/model/plan/remarks.ts';
import type { Question } from '../../state/model/run/question.ts';
import { useExternalValue } from './hooks.ts';
import { SafeStorage } from './storage.ts';

const drafts = new SafeStorage(() => sessionStorage);
const changes = new EventTarget();

export interface Draft {
  /** The answer, or the comment on the whole change. */
  text: string;
  setText(text: string): void;
  /** The comments on lines, including any that are still blank. */
  comments: LineComment[];
  setComments(comments: LineComment[]): void;
  /** The comments that a rejection would send. */
  written: LineComment[];
  clear(): void;
}

export function useDraft(question: Question): Draft {
  // Include the text in the key, since another project served on the same port reuses the ids.
  const name = `${question.id} ${question.text}`;
  const [text, setText] = useStored(`cloop-draft ${name}`);
  const [json, setJson] = useStored(`cloop-comments ${name}`);
  const comments = useMemo((): LineComment[] => (json ? JSON.parse(json) : []), [json]);
  return {
    text,
    setText,
    comments,
    setComments: (next) => setJson(next.length > 0 ? JSON.stringify(next) : ''),
    written: comments.filter((comment) => comment.text.trim()),
    clear() {
      setText('');
      setJson('');
    },
  };
}

function useStored(name: string): [text: string, setText: (text: string) => void] {
  const setText = (text: string): void => {
    drafts.set(name, text);
    changes.dispatchEvent(new Event(name));
  };
  return [useExternalValue(changes, name, () => drafts.get(name)), setText];
}
