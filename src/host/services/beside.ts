/** A goal beside another is a project of its own, with its own host, in the same checkout and on the same settings. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RunOptions } from '../../machine/protocol.ts';
import { hasCommittedFiles } from '../../providers/git/plumbing/tracked.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { slug } from '../../state/model/common/text.ts';
import { newProject, type ProjectSettings } from '../../state/model/project.ts';
import { writeWhole } from '../../state/store/disk.ts';
import { BESIDE_DIR, BESIDE_NOTE, type Layout, layoutOf } from '../../state/store/layout.ts';
import { ProjectStore } from '../../state/store/project-store.ts';
import { attach, sendOver } from '../transport/attach.ts';
import { listProjects, registerProject } from './projects.ts';
import { redactorFor } from './setup/keys.ts';

/** Returns its name once it is running. */
export async function startBeside(
  main: Layout,
  settings: ProjectSettings,
  options: Partial<RunOptions>,
): Promise<string> {
  if (!(await hasCommittedFiles(main.root)))
    throw invalid('A goal beside another needs a git repository with a commit. To run it next: cloop goal --queue "…"');
  const name = freeName(main, settings.goal);
  const folder = join(main.home, BESIDE_DIR, name);
  writeWhole(join(folder, BESIDE_NOTE), main.root, { durable: true });
  const layout = layoutOf(folder, main.home);
  const project = newProject({ ...settings, spec: null, skip_clarify: true }, new Date());
  ProjectStore.create(layout, { ...project, beside: name }, redactorFor(main.home));
  registerProject(layout);
  await sendOver(() => attach(layout), { type: 'run.start', options: { ...options, wait: true } });
  return name;
}

function freeName({ home }: Layout, goal: string): string {
  const stem = slug(goal).split('-').slice(0, 4).join('-');
  const taken = new Set(listProjects(home).map(({ name }) => name));
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem}-${count}`;
    if (!taken.has(name) && !existsSync(join(home, BESIDE_DIR, name))) return name;
  }
}
