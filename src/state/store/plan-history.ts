/**
 * One file for each version of the plan. Most hold only the tasks that differ from the version before, so the history
 * grows with the edits and not with the plan.
 */
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { failed, invalid } from '../model/common/errors.ts';
import { SNAPSHOT_FORMAT, type Snapshot, snapshotSchema } from '../model/plan/history.ts';
import { readText } from './disk.ts';
import { snapshotFile } from './layout.ts';
import { parseStored } from './stored.ts';

const FORMAT = 2;
/** A version is written out in full after this many, which bounds the files that opening one takes. */
const LONGEST_CHAIN = 250;

type Tasks = Snapshot['tasks'];

/** In format 1 every version is in full. */
const storedSchema = snapshotSchema.extend({
  format: z.literal([1, FORMAT]),
  /** The `time` of the previous version, if this one refers to it. */
  follows: z.string().optional(),
  /** `[start, count]` stands for that range of the previous version's tasks. */
  tasks: z.array(z.union([z.tuple([z.int().min(0), z.int().min(1)]), snapshotSchema.shape.tasks.element])),
});
type Stored = z.infer<typeof storedSchema>;

interface Opened {
  snapshot: Snapshot;
  /** How many earlier files are needed to open it. */
  depth: number;
  format: number;
}

const EMPTY_PLAN: Snapshot = {
  format: SNAPSHOT_FORMAT,
  version: 0,
  time: '',
  author: '',
  reason: '',
  goal: '',
  tasks: [],
};

export class PlanHistory {
  /** The last that this process wrote. */
  #latest: Opened | null = null;

  /** `pathOf` finds a file of `.cloop/` by its name. */
  constructor(private readonly pathOf: (name: string) => string) {}

  open(version: number): Snapshot {
    const opened = this.#tryOpen(version);
    if (opened) return opened.snapshot;
    const path = this.pathOf(snapshotFile(version));
    if (readText(path) !== null)
      throw failed(`${path} is damaged, or a version that it builds on is. Choose another version of the plan.`);
    if (version === 0) return EMPTY_PLAN;
    throw invalid(`The plan's history has no version ${version}. See it with: cloop plan history`);
  }

  add(snapshot: Snapshot, write: (name: string, text: string) => void): void {
    const version = snapshot.version - 1;
    const known = this.#latest?.snapshot.version === version ? this.#latest : this.#tryOpen(version);
    const before = known?.format === 1 ? this.#migrate(version, write) : known;
    this.#latest = save(snapshot, before, write);
  }

  /**
   * Rewrites format 1 files. Each keeps its meaning and the newest is done last, so this can be interrupted and
   * repeated.
   */
  #migrate(last: number, write: (name: string, text: string) => void): Opened | null {
    let before: Opened | null = null;
    for (let version = 1; version <= last; version++) {
      const stored = this.#read(version);
      const opened: Opened | null = stored && resolve(stored, before);
      before = opened?.format === 1 ? save(opened.snapshot, before, write) : opened;
    }
    return before;
  }

  #tryOpen(version: number): Opened | null {
    const chain: Stored[] = [];
    do {
      const stored = this.#read(version - chain.length);
      if (!stored) return null;
      chain.unshift(stored);
    } while (chain[0]?.follows !== undefined);
    return chain.reduce<Opened | null>((before, stored) => resolve(stored, before), null);
  }

  #read(version: number): Stored | null {
    const path = this.pathOf(snapshotFile(version));
    return parseStored(readText(path) ?? '', storedSchema, FORMAT, path);
  }
}

function resolve({ follows, format, tasks, ...header }: Stored, before: Opened | null): Opened | null {
  if (follows !== undefined && follows !== before?.snapshot.time) return null;
  const earlier = before?.snapshot.tasks ?? [];
  const all = tasks.flatMap((each) => (Array.isArray(each) ? earlier.slice(each[0], each[0] + each[1]) : each));
  const depth = follows === undefined ? 0 : (before?.depth ?? 0) + 1;
  return { snapshot: { format: SNAPSHOT_FORMAT, ...header, tasks: all }, depth, format };
}

function save(snapshot: Snapshot, before: Opened | null, write: (name: string, text: string) => void): Opened {
  const base = before && before.depth < LONGEST_CHAIN ? before : null;
  const tasks = withStretches(snapshot.tasks, base?.snapshot.tasks ?? []);
  const follows = tasks.some(Array.isArray) ? base?.snapshot.time : undefined;
  write(snapshotFile(snapshot.version), `${JSON.stringify({ ...snapshot, format: FORMAT, follows, tasks })}\n`);
  return { snapshot, depth: base && follows !== undefined ? base.depth + 1 : 0, format: FORMAT };
}

function withStretches(tasks: Tasks, earlier: Tasks): Stored['tasks'] {
  const places = new Map(earlier.map(({ serial }, place) => [serial, place]));
  const parts: Stored['tasks'] = [];
  for (const task of tasks) {
    const place = places.get(task.serial);
    const last = parts.at(-1);
    if (place === undefined || !isSame(task, earlier[place])) parts.push(task);
    else if (Array.isArray(last) && last[0] + last[1] === place) last[1]++;
    else parts.push([place, 1]);
  }
  return parts;
}

/** As JSON has them, where a field that is undefined is one that is absent. */
function isSame(a: object, b: object = {}): boolean {
  const fields = (task: object): object =>
    Object.fromEntries(Object.entries(task).filter(([, value]) => value !== undefined));
  return isDeepStrictEqual(fields(a), fields(b));
}
