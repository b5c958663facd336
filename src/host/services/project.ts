/** Finding and reading a project. None of this needs a host or the lock. */

import { statSync } from 'node:fs';
import { CloopError, invalid } from '../../state/model/common/errors.ts';
import type { Project } from '../../state/model/project.ts';
import { atRest } from '../../state/model/views/status.ts';
import { listDir } from '../../state/store/disk.ts';
import { type Layout, layoutOf } from '../../state/store/layout.ts';
import { describeRecovery, findProject, loadProject } from '../../state/store/project-file.ts';
import { ProjectReader } from '../../state/store/reader.ts';
import { lockHolder } from '../transport/lock.ts';

export { readText } from '../../state/store/disk.ts';
export type { Layout };

export interface Reading {
  layout: Layout;
  project: Project;
  host_pid: number | null;
  records: ProjectReader;
  warnings: string[];
}

export function folderLayout(folder: string): Layout {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw invalid(`There is no folder ${folder}. Create it, or name another.`);
  return layoutOf(folder);
}

export function projectAbove(folder: string): Layout | null {
  return findProject(folderLayout(folder).folder);
}

export function requireProject(folder: string): Layout {
  const layout = projectAbove(folder);
  if (!layout) throw noProject(folder);
  return layout;
}

export function readProject(folder: string): Reading {
  const layout = requireProject(folder);
  const holder = lockHolder(layout);
  const loaded = loadProject(layout);
  if (!loaded) throw noProject(folder);
  // Look for a host both before and after the read, since a run may start or end in between.
  const host = [holder, loaded.project.status === 'running' ? lockHolder(layout) : null].find((each) => each?.socket);
  return {
    layout,
    project: host ? loaded.project : atRest(loaded.project),
    host_pid: host?.pid ?? null,
    records: new ProjectReader(layout),
    warnings: loaded.recovered ? [describeRecovery(loaded.recovered)] : [],
  };
}

/** The saved project, if it has a plan and no host. Errors are ignored here, and reported when the host opens it. */
export function previewOf(layout: Layout): Project | undefined {
  try {
    const project = lockHolder(layout) ? undefined : loadProject(layout)?.project;
    return project?.plan.tasks.length && project.status !== 'running' ? project : undefined;
  } catch (error) {
    if (error instanceof CloopError) return undefined;
    throw error;
  }
}

/** Warns that settings edited during an attempt were restored, since the edit may have been the user's own. */
export function undoneWarnings({ dir }: Layout): string[] {
  return listDir(dir)
    .filter((name) => name.endsWith('.undone'))
    .map(
      (name) =>
        `An edit made while a worker ran was undone. If it was yours, it is in .cloop/${name}; delete that file when you are done with it.`,
    );
}

function noProject(folder: string): Error {
  return invalid(
    `There is no cloop project in ${folder} or above it. Start one with: cloop tui, or: cloop init "your goal"`,
  );
}
