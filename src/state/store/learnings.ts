import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../model/common/digest.ts';
import {
  LEARNING_FORMAT,
  type Learning,
  learningSchema,
  type Pattern,
  sameLesson,
  surplusOf,
} from '../model/run/learning.ts';
import { listDir, readText, writeWhole } from './disk.ts';
import { parseStored, toJson } from './stored.ts';

/** One file for each learning, so that hosts and commands can share the folder without a lock. */
export class LearningFolder {
  readonly dir: string;

  /** `parent` is a project's `.cloop/`, or `CLOOP_HOME` for the user's own. */
  constructor(parent: string) {
    this.dir = join(parent, 'learnings');
  }

  /** Oldest first. */
  all(): Learning[] {
    return listDir(this.dir)
      .filter((name) => /^L-\w+\.json$/.test(name))
      .flatMap((name) => {
        const path = join(this.dir, name);
        const learning = parseStored(readText(path) ?? '', learningSchema, LEARNING_FORMAT, path);
        return learning ? { ...learning, id: name.slice(0, -'.json'.length) } : [];
      })
      .sort((a, b) => a.created_at.localeCompare(b.created_at));
  }

  twinOf({ text }: Pattern): Learning | undefined {
    return this.all().find((each) => sameLesson(each.text, text));
  }

  /** A lesson that is already here counts as seen once more. */
  add(pattern: Pattern): Learning {
    const { text, paths } = pattern;
    const twin = this.twinOf(pattern);
    const id = `L-${digestOf(text).slice(0, 6)}`;
    const learning: Learning = twin
      ? { ...twin, seen: twin.seen + 1, paths: [...new Set([...twin.paths, ...paths])].slice(0, 10) }
      : {
          format: LEARNING_FORMAT,
          id,
          text,
          paths,
          seen: 1,
          carried: 0,
          passed: 0,
          created_at: new Date().toISOString(),
        };
    this.#save(learning);
    return learning;
  }

  /** Records whether an attempt that was given these learnings passed. */
  rate(ids: readonly string[], passed: boolean): void {
    for (const each of this.all().filter(({ id }) => ids.includes(id)))
      this.#save({ ...each, carried: each.carried + 1, passed: each.passed + Number(passed) });
  }

  /** Drops those that do not help and those beyond the cap, and returns them. */
  prune(): Learning[] {
    const surplus = surplusOf(this.all());
    for (const learning of surplus) this.remove(learning);
    return surplus;
  }

  remove({ id }: Learning): void {
    rmSync(join(this.dir, `${id}.json`), { force: true });
  }

  #save(learning: Learning): void {
    writeWhole(join(this.dir, `${learning.id}.json`), toJson(learning), { durable: true });
  }
}
