/** The renames and moves that a change made in non-test code. Test edits that only follow these are not tampering. */
import { declaredIn, wordsIn } from '../source/source.ts';
import { folderOf, nameOf, stemOf } from './layout.ts';
import type { SourceRevision } from './types.ts';

export class Moves {
  /** Identifiers and module names that the change introduces. */
  readonly fresh: ReadonlySet<string>;
  readonly #gone: ReadonlySet<string>;
  readonly #modules: { words: string[]; isDeleted: boolean; lost: string[] }[];

  constructor(revisions: readonly SourceRevision[]) {
    const sides = (side: 'before' | 'after', among = revisions): Set<string> =>
      declaredIn(among.flatMap((revision) => revision[side] ?? []));
    const without = (some: Set<string>, others: Set<string>): string[] => [...some].filter((name) => !others.has(name));
    const namesOf = (path: string): string[] =>
      wordsIn(path.endsWith('.go') ? `${stemOf(path)} ${nameOf(folderOf(path))}` : stemOf(path));
    const modules = (status: SourceRevision['status']): string[] =>
      revisions.flatMap((revision) => (revision.status === status ? namesOf(revision.path) : []));

    const [before, after] = [sides('before'), sides('after')];
    this.#gone = new Set([...without(before, after), ...modules('deleted')]);
    this.fresh = new Set([...without(after, before), ...modules('added')]);
    this.#modules = revisions.map((revision) => ({
      words: namesOf(revision.path),
      isDeleted: revision.status === 'deleted',
      lost: without(sides('before', [revision]), sides('after', [revision])),
    }));
  }

  /** Whether two identifiers, or two strings that contain identifiers, differ only by these renames. */
  explains(old: string, now: string): boolean {
    const split = (text: string): string[] => text.split(/([\w$]+)/);
    const [olds, nows] = [split(old), split(now)];
    const isRenamed = (word: string, index: number): boolean =>
      this.#gone.has(word) && this.fresh.has(nows[index] ?? '');
    return olds.length === nows.length && olds.every((word, index) => word === nows[index] || isRenamed(word, index));
  }

  /** Whether an import with these words names a deleted module, or a name that was removed from a module. */
  importsRemovedCode(words: ReadonlySet<string>): boolean {
    return this.#modules.some(
      (module) =>
        module.lost.some((name) => words.has(name)) ||
        (module.isDeleted && module.words.some((word) => words.has(word))),
    );
  }

  /** Whether an import with these words names an added or modified module, or a new identifier. */
  importsChangedCode(words: ReadonlySet<string>): boolean {
    const written = this.#modules.flatMap((module) => (module.isDeleted ? [] : module.words));
    return [...written, ...this.fresh].some((word) => words.has(word));
  }
}
