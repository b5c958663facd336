import { existsSync, realpathSync } from 'node:fs';
import { failed, invalid } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { agentNamed } from '../../state/model/config/profiles.ts';
import type { Redactor } from '../../state/model/config/redact.ts';
import { newProject, type Project, type ProjectSettings } from '../../state/model/project.ts';
import { replaceProject } from '../../state/model/transitions/goal.ts';
import { editPlanBecause } from '../../state/model/transitions/plan.ts';
import { loadConfig, writeConfig } from '../../state/store/config.ts';
import type { Layout } from '../../state/store/layout.ts';
import { DamagedProject, holdsProject, loadProject } from '../../state/store/project-file.ts';
import { ProjectStore } from '../../state/store/project-store.ts';
import { lockHolder, lockSoon } from '../transport/lock.ts';
import { refuseInsideWorker } from '../transport/worker-guard.ts';
import { registerProject } from './projects.ts';
import { redactorFor } from './setup/keys.ts';
import type { Template } from './templates.ts';
import { beforeWriting } from './trust/index.ts';
import { confirmPlanned, confirmWritten } from './trust/record.ts';

export interface InitRequest extends ProjectSettings {
  provider?: string;
  model?: string;
  /** `loop.max_iterations`. */
  iterations?: number;
  /** The plan to start with. */
  template?: Pick<Template, 'tasks'> & { name: string };
  /** Start over in a folder that has a project. The old one is archived. */
  force?: boolean;
  git_init?: boolean;
}

export async function initProject(
  layout: Layout,
  { provider, model, iterations, template, force, git_init, ...given }: InitRequest,
): Promise<void> {
  refuseInsideWorker(layout);
  if (existsSync(layout.home) ? layout.dir === realpathSync(layout.home) : layout.dir === layout.home)
    throw invalid(
      `${layout.dir} holds your global settings, so this folder cannot be a project. Go to the repository first.`,
    );
  const redactor = redactorFor(layout.home);
  const settings = redactor.data({ ...given, goal: given.goal.trim() });
  if (!settings.goal) throw invalid('A project needs a goal. For example: cloop init "Add a health check endpoint"');
  const { config: present } = loadConfig(layout);
  const backend = provider === undefined ? undefined : agentNamed(present, provider, 'There is no provider');

  const lock = await lockSoon(layout);
  if (!lock)
    throw failed(`cloop is at work in this folder (pid ${lockHolder(layout)?.pid}). Pause it and close its TUI first.`);
  try {
    if (!force) refuseExisting(layout);
    await beforeWriting(layout);
    const previous = readable(layout);
    if (git_init) await (await import('../../providers/git/plumbing/init.ts')).initRepository(layout.root);
    const store = await freshStore(layout, settings, previous?.project, redactor);
    if (template) {
      const edit = { type: 'plan.import', tasks: template.tasks } as const;
      store.update(
        editPlanBecause,
        { author: 'user', now: new Date() },
        edit,
        `Started from the template ${template.name}`,
      );
    }
    const config = { provider: backend, model, 'loop.max_iterations': iterations };
    writeConfig(layout, config);
    registerProject(layout);
    confirmWritten(layout, { config });
    confirmPlanned(layout, previous?.project, store.project());
  } finally {
    lock.release();
  }
}

/** Throws if the folder has a project, unless the user has deleted `.cloop/` to start over. */
export function refuseExisting(layout: Layout): void {
  if (!existsSync(layout.dir) || !holdsProject(layout)) return;
  const previous = readable(layout);
  const goal = previous ? ` ("${oneLine(previous.project.goal, 60)}")` : '';
  throw invalid(
    `This folder already has a project${goal}. Carry on with: cloop run, or archive it and start over with --force.`,
  );
}

function readable(layout: Layout): ReturnType<typeof loadProject> {
  try {
    return loadProject(layout);
  } catch (error) {
    if (error instanceof DamagedProject) return null;
    throw error;
  }
}

async function freshStore(
  layout: Layout,
  settings: ProjectSettings,
  previous: Project | undefined,
  redactor: Redactor,
): Promise<ProjectStore> {
  if (previous && existsSync(layout.dir)) {
    const [{ Host }, { startOver }] = await Promise.all([import('../host.ts'), import('../commands/start-over.ts')]);
    const host = await Host.open(layout);
    await startOver(host, settings).finally(() => host.close());
    return ProjectStore.open(layout, redactor);
  }
  const fresh = newProject(settings, new Date());
  const store = ProjectStore.create(layout, previous ?? fresh, redactor);
  // Only the recovery copy knew the old project. Leave the user's files alone: this may be another repository by now.
  if (previous) store.update(replaceProject, fresh);
  return store;
}
