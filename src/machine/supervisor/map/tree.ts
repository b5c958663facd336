/** Describes the file tree: every file in a small project, and the most relevant folders in a large one. */
import { folderOf, nameOf, testRole } from '../../gates/tamper/layout.ts';
import { listWithin } from './budget.ts';
import type { RankedFile } from './ranking.ts';

/** Characters for the names in one folder's line. The top folder has twice as many. */
const LINE_ROOM = { folders: 300, files: 160 };

interface Folder {
  path: string;
  files: RankedFile[];
  folders: Folder[];
  /** `count` and `weight` include all subfolders. */
  count: number;
  weight: number;
}

export function describeFiles(files: readonly RankedFile[], room: number): string {
  if (files.length === 0) return '';
  if (files.reduce((length, { path }) => length + path.length + 1, 0) <= room)
    return `It has these files:\n\n${files.map(({ path }) => path).join('\n')}`;

  const lines: string[] = [];
  const closed = [treeOf(files)];
  let left = room;
  for (let folder = closed.shift(); folder; folder = closed.shift()) {
    const line = lineFor(folder);
    if (line.length >= left) break;
    left -= line.length + 1;
    lines.push(line);
    for (const each of folder.folders) closed.push(skipEmpty(each));
    closed.sort(heaviestFirst);
  }
  const [top, ...others] = lines;
  const lead = `It has ${files.length} files. Each line lists a folder, and a number counts the files below one.`;
  return [lead, '', top, ...others.sort()].join('\n');
}

/** The folders with the most tests, each with an example that shows how they are named. */
export function describeTests(files: readonly RankedFile[], room: number): string {
  const groups = new Map<string, { count: number; example: RankedFile }>();
  for (const file of files.filter(({ kind }) => kind === 'test')) {
    const folder = folderOf(file.path).split('/').slice(0, 2).join('/');
    const { count = 0, example = file } = groups.get(folder) ?? {};
    groups.set(folder, { count: count + 1, example: namingOf(file) > namingOf(example) ? file : example });
  }
  const described = [...groups]
    .sort(([, a], [, b]) => b.count - a.count)
    .map(([folder, { count, example }]) =>
      count === 1 ? example.path : `${folder || '.'}/ (${count}, such as ${nameOf(example.path)})`,
    );
  return listWithin(described, room);
}

/** Prefers a real test to a helper as the example. */
function namingOf({ path }: RankedFile): number {
  return testRole(path) === 'test' ? 1 : 0;
}

function treeOf(files: readonly RankedFile[]): Folder {
  const empty = (path: string): Folder => ({ path, files: [], folders: [], count: 0, weight: 0 });
  const top = empty('');
  const all = new Map([['', top]]);
  const folderAt = (path: string): Folder => {
    const known = all.get(path);
    if (known) return known;
    const folder = empty(path);
    all.set(path, folder);
    folderAt(folderOf(path)).folders.push(folder);
    return folder;
  };
  const sum = (folder: Folder): void => {
    folder.folders.forEach(sum);
    folder.count = folder.folders.reduce((total, { count }) => total + count, folder.files.length);
    // Use the root of summed squares: a plain sum would let any large folder outweigh the file that the goal names.
    folder.weight = [...folder.files, ...folder.folders].reduce((total, { weight }) => Math.hypot(total, weight), 0);
  };
  for (const file of files) folderAt(folderOf(file.path)).files.push(file);
  sum(top);
  return top;
}

/** Skips folders that contain only one other folder, as in `src/main/java/com`. */
function skipEmpty(folder: Folder): Folder {
  const [only, second] = folder.folders;
  return only && !second && folder.files.length === 0 ? skipEmpty(only) : folder;
}

function lineFor({ path, folders, files }: Folder): string {
  const [prefix, scale] = path ? [`${path}/`, 1] : ['', 2];
  const folderNames = folders
    .toSorted(heaviestFirst)
    .map(skipEmpty)
    .map((each) => `${each.path.slice(prefix.length)}/ (${each.count})`);
  const fileNames = files.toSorted(heaviestFirst).map((each) => nameOf(each.path));
  const lists = [listWithin(folderNames, LINE_ROOM.folders * scale), listWithin(fileNames, LINE_ROOM.files * scale)];
  return `${prefix || './'}: ${lists.filter(Boolean).join('; ')}`;
}

function heaviestFirst(a: { weight: number }, b: { weight: number }): number {
  return b.weight - a.weight;
}
