/** What was typed into a question's card. All of its cards share it, and it outlasts them and a reload. */
import type { Question } from '../../state/model/question.ts';
import { useOutside } from './hooks.ts';
import { Stored } from './storage.ts';

const drafts = new Stored(() => sessionStorage);
const changes = new EventTarget();

export function useDraft({ id, text }: Question): [draft: string, setDraft: (draft: string) => void] {
  // The next goal's questions have the same ids again.
  const name = `cloop-draft ${id} ${text}`;
  const setDraft = (draft: string): void => {
    drafts.set(name, draft);
    changes.dispatchEvent(new Event(name));
  };
  return [useOutside(changes, name, () => drafts.get(name)), setDraft];
}
