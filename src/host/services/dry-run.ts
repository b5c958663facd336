import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { clarifyPrompt, planPrompt } from '../../machine/prompts/supervisor.ts';
import { workerPrompt } from '../../machine/prompts/worker.ts';
import type { RunOptions } from '../../machine/protocol.ts';
import { type Overview, overviewOf } from '../../machine/supervisor/overview.ts';
import type { Check } from '../../state/model/check.ts';
import { inDependencyOrder } from '../../state/model/graph.ts';
import { findProgress, type Project } from '../../state/model/project.ts';
import { Redactor, secretsIn } from '../../state/model/redact.ts';
import { hasFailed, isOpen } from '../../state/model/task.ts';
import { loadEnv } from '../../state/store/env.ts';
import type { Layout } from '../../state/store/layout.ts';
import { projectChecks } from '../project-checks.ts';
import { readRepository } from './git.ts';
import type { Setup } from './setup.ts';

export interface PromptPreview {
  heading: string;
  prompt: string;
}

type Options = Partial<Pick<RunOptions, 'replan' | 'retry_failed' | 'clarify'>>;

/** The prompts that a run would send first. It calls no model and saves nothing. */
export async function previewPrompts(
  layout: Layout,
  project: Project,
  { config }: Setup,
  options: Options,
): Promise<PromptPreview[]> {
  const redactor = new Redactor();
  redactor.learn([...secretsIn(process.env), ...Object.values(loadEnv(layout))]);
  const checks = projectChecks(config, layout.root);
  const planned = project.plan.tasks.length > 0 && !options.replan;
  const previews = planned
    ? forWorkers(project, checks, options)
    : forSupervisor(project, await look(layout, checks), options);
  return redactor.data(previews);
}

function forWorkers(project: Project, checks: Check[], { retry_failed }: Options): PromptPreview[] {
  const gating = checks.filter((check) => check.when !== 'final');
  return inDependencyOrder(project.plan.tasks)
    .filter((task) => isOpen(task) || (retry_failed && hasFailed(task)))
    .map((task) => ({
      heading: `To the worker of task ${task.id}`,
      prompt: workerPrompt(project, task, gating, findProgress(project, { task_id: task.id, lane: 0 })),
    }));
}

function forSupervisor(project: Project, overview: Overview, { clarify }: Options): PromptPreview[] {
  const asks = clarify && !project.skip_clarify && !project.clarified && project.plan.tasks.length === 0;
  return [
    ...(asks ? [{ heading: 'To the supervisor, to clarify', prompt: clarifyPrompt(project, overview) }] : []),
    { heading: 'To the supervisor, to plan', prompt: planPrompt(project, overview) },
  ];
}

async function look(layout: Layout, checks: Check[]): Promise<Overview> {
  const home = mkdtempSync(join(tmpdir(), 'cloop-dry-run-'));
  try {
    return await overviewOf(await readRepository(layout, home), checks);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
