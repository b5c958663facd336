/** All the projects of this user, across repositories. */

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CloopError, invalid } from '../../state/model/common/errors.ts';
import { listSome, slug } from '../../state/model/common/text.ts';
import { spentToday } from '../../state/model/project.ts';
import { addUsage, NO_USAGE, type Usage } from '../../state/model/run/usage.ts';
import { entryOf, type ProjectEntry } from '../../state/model/views/project-entry.ts';
import { listDir, readText, writeWhole } from '../../state/store/disk.ts';
import { cloopHome, type Layout, layoutOf } from '../../state/store/layout.ts';
import { holdsProject, loadProject } from '../../state/store/project-file.ts';
import { readProject } from './project.ts';

const FOLDER_NOTE = 'folder';

export function registerProject({ privateDir, folder }: Layout): void {
  const note = join(privateDir, FOLDER_NOTE);
  if (!existsSync(note)) writeWhole(note, folder, { durable: false });
}

/** The most recently used first. One whose folder is gone is left out. */
export function listProjects(home: string = cloopHome()): ProjectEntry[] {
  return [...layoutsByName(home)]
    .flatMap(([name, { folder, beside }]) => {
      try {
        return entryOf(readProject(folder).project, { name, dir: folder, beside: beside?.root ?? null });
      } catch (error) {
        if (error instanceof CloopError) return [];
        throw error;
      }
    })
    .sort((a, b) => b.updated_at.localeCompare(a.updated_at));
}

export function projectNamed(name: string, home: string = cloopHome()): Layout {
  const all = layoutsByName(home);
  const layout = all.get(name) ?? [...all].find(([own, { key }]) => name === `${own}-${key.slice(0, 4)}`)?.[1];
  if (layout) return layout;
  const known = all.size > 0 ? `There are: ${listSome([...all.keys()], 10)}` : 'There is none yet';
  throw invalid(`There is no project called "${name}". ${known}. See them with: cloop projects`);
}

/** What the other goals in this checkout have spent today. They share its settings, and so its daily budgets. */
export function spentTodayBeside(layout: Layout, now: Date): Usage {
  return [...layoutsByName(layout.home).values()]
    .filter(({ root, key }) => root === layout.root && key !== layout.key)
    .flatMap((other) => loadProject(other)?.project ?? [])
    .reduce((sum, project) => addUsage(sum, spentToday(project, now)), NO_USAGE);
}

/** A project is named after its folder. If two have the same name, each also gets the start of its key. */
function layoutsByName(home: string): Map<string, Layout> {
  const layouts = listDir(join(home, 'projects')).flatMap((name) => {
    const folder = name.startsWith('.') ? null : readText(join(home, 'projects', name, FOLDER_NOTE));
    const layout = folder && existsSync(folder) ? layoutOf(folder, home) : null;
    return layout && holdsProject(layout) ? layout : [];
  });
  const nameOf = ({ folder }: Layout): string => slug(basename(folder));
  const counts = new Map<string, number>();
  for (const name of layouts.map(nameOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return new Map(
    layouts.map((layout) => {
      const name = nameOf(layout);
      return [counts.get(name) === 1 || layout.beside ? name : `${name}-${layout.key.slice(0, 4)}`, layout];
    }),
  );
}
