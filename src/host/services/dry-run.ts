import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { criticsOf, gatingJudges } from '../../machine/gates/judging/panel.ts';
import type { Prompt } from '../../machine/ports.ts';
import { decidePrompt } from '../../machine/prompts/decide.ts';
import type { PromptSource } from '../../machine/prompts/render.ts';
import { clarifyPrompt, planPrompt } from '../../machine/prompts/supervisor.ts';
import { workerPrompt } from '../../machine/prompts/worker.ts';
import { type RunOptions, runOptionsSchema } from '../../machine/protocol.ts';
import { policyOf } from '../../machine/run/policy.ts';
import { type Overview, overviewOf } from '../../machine/supervisor/overview.ts';
import { projectChecks } from '../../providers/runners/detect/index.ts';
import { parse } from '../../providers/syntax/tree-sitter.ts';
import type { Config } from '../../state/model/config/config.ts';
import { type Check, withSoundGuesses } from '../../state/model/plan/check.ts';
import { inDependencyOrder } from '../../state/model/plan/graph.ts';
import { hasFailed, isOpen } from '../../state/model/plan/task.ts';
import { findSavedWork, newProject, type Project } from '../../state/model/project.ts';
import { loopOf } from '../../state/model/run/iterations.ts';
import { type Learning, relevantTo } from '../../state/model/run/learning.ts';
import { workersFor } from '../../state/model/run/schedule.ts';
import type { Layout } from '../../state/store/layout.ts';
import { ProjectReader } from '../../state/store/reader.ts';
import { learningsOf, libraryOf } from '../wiring/library.ts';
import { readRepository } from './git.ts';
import type { Reading } from './project.ts';
import { projectRedactor } from './setup/keys.ts';

export interface PromptPreview {
  heading: string;
  prompt: string;
}

export interface Rehearsal {
  config: Config;
  options: Partial<RunOptions>;
  /** Replaces the project's goal. */
  goal?: string;
}

/** The prompts that a run would send first. It calls no model and saves nothing. */
export async function previewPrompts(
  layout: Layout,
  present: Project | null,
  { config, options, goal }: Rehearsal,
): Promise<PromptPreview[]> {
  const same = present && (goal === undefined || goal.trim() === present.goal);
  const project = same ? present : newProject({ ...present, goal: goal ?? '', spec: null }, new Date());
  const records = new ProjectReader(layout);
  const reading = { layout, project, records };
  const redactor = await projectRedactor(layout);
  const store = { project: () => project, userNotes: () => records.userNotes(project) };
  const source = {
    policy: policyOf(runOptionsSchema.parse(options), config),
    ports: { store, library: libraryOf(layout, config) },
  };
  gatingJudges(source);
  criticsOf(source);
  const checks = withSoundGuesses(projectChecks(config, layout.root), () => true);
  const learnings = learningsOf(layout, config).all();
  return redactor.data([...forWorkers(source, checks, learnings), ...(await forSupervisor(source, reading, checks))]);
}

function forWorkers(source: PromptSource, projectChecks: Check[], learnings: Learning[]): PromptPreview[] {
  const { replan, retry_failed, routing } = source.policy;
  const project = source.ports.store.project();
  return inDependencyOrder(replan ? [] : project.plan.tasks)
    .filter((task) => isOpen(task) || (retry_failed && hasFailed(task)))
    .map((task) => ({
      heading: `To the worker of task ${task.id}`,
      prompt: workerPrompt(source, {
        task,
        worker: workersFor(task, 0, routing)[0] ?? '',
        projectChecks,
        learnings: relevantTo(task, learnings),
        saved: findSavedWork(project, { task_id: task.id, lane: 0 }),
      }),
    }));
}

async function forSupervisor(
  source: PromptSource,
  { layout, project, records }: Pick<Reading, 'layout' | 'project' | 'records'>,
  checks: Check[],
): Promise<PromptPreview[]> {
  const { policy, ports } = source;
  const to = (purpose: string, { prompt }: Prompt): PromptPreview => ({
    heading: `To the supervisor, to ${purpose}`,
    prompt,
  });
  if (policy.supervise || (project.loop && !policy.replan)) {
    const situation = {
      loop: loopOf(project),
      checkpoint: records.notebook('checkpoint.md'),
      toolbox: ports.library.tools(),
      left: policy.loop.max_iterations,
    };
    return [to('choose an action', decidePrompt(source, await look(layout, project, checks), situation))];
  }
  if (project.plan.tasks.length > 0 && !policy.replan) return [];
  const overview = await look(layout, project, checks);
  const asks = policy.clarify && !project.skip_clarify && !project.clarified && project.plan.tasks.length === 0;
  return [...(asks ? [to('clarify', clarifyPrompt(source, overview))] : []), to('plan', planPrompt(source, overview))];
}

async function look(layout: Layout, { goal }: Project, checks: Check[]): Promise<Overview> {
  const home = mkdtempSync(join(tmpdir(), 'cloop-dry-run-'));
  try {
    return await overviewOf({ repository: await readRepository(layout, home), parse }, goal, checks);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
