/** The supervisor writes the words of an edit. How it fits into the graph is worked out here. */
import * as z from 'zod';
import { invalid } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { type PlanChanges, type Proposal, planChangesSchema } from '../../state/model/plan/changes.ts';
import { isOpen, isSettled, type Task, type TaskFields } from '../../state/model/plan/task.ts';
import { getTask, type Project } from '../../state/model/project.ts';
import template from '../prompts/draft.md?raw';
import { promptAboutPlan } from '../prompts/supervisor.ts';
import type { DraftRequest } from '../protocol.ts';
import type { Runtime } from '../run/policy.ts';
import { demand, readerOf } from '../supervisor/consult.ts';
import { lookAround } from '../supervisor/overview.ts';
import { taskShape } from '../supervisor/plan.ts';
import { objectionTo } from './changes.ts';

const EXAMPLE = { title: '…', description: '…', acceptance: ['…'], checks: ['…'], files: ['…'] };

interface Drafting<Reply> {
  request: string;
  shape: z.ZodType<Reply>;
  example: object;
  reason(reply: Reply): string;
  changes(reply: Reply): z.input<typeof planChangesSchema>;
}

export function draft(runtime: Runtime, request: DraftRequest, signal: AbortSignal): Promise<Proposal> {
  const project = runtime.ports.store.project();
  const propose = async <Reply>({ shape, example, ...drafting }: Drafting<Reply>): Promise<Proposal> => {
    const view = { request: drafting.request, example: JSON.stringify(example) };
    const prompt = promptAboutPlan(runtime, await lookAround(runtime.ports), template, view);
    const changesIn = (reply: Reply): PlanChanges => planChangesSchema.parse(drafting.changes(reply));
    const read = readerOf(shape, (reply) => objectionTo(project, () => changesIn(reply)));
    const reply = await demand(runtime, { purpose: request.kind, ...prompt, shape, read }, signal);
    return { reason: drafting.reason(reply), changes: changesIn(reply), base_version: project.plan.version };
  };
  switch (request.kind) {
    case 'add':
      return propose(adding(project, request.text, request.fields));
    case 'merge':
      return propose(
        merging(
          project,
          [...new Set(request.task_ids)].map((id) => unsettled(project, id)),
        ),
      );
    case 'reorder':
      return propose(reordering(project));
    default:
      return propose(dividing(project, unsettled(project, request.task_id), request));
  }
}

function unsettled(project: Project, id: number): Task {
  const task = getTask(project, id);
  if (isSettled(task)) throw invalid(`Task ${id} is ${task.status}. To reopen it: cloop task reset ${id}`);
  return task;
}

const addedShape = taskShape.extend({ priority: z.number().optional() });

function adding(project: Project, text: string, fields: TaskFields): Drafting<z.infer<typeof addedShape>> {
  for (const dependency of fields.depends_on ?? []) getTask(project, dependency);
  return {
    request: `Write one new task from this request of the developer's, with a priority that puts it where it belongs (1 is first):\n\n${text}`,
    shape: addedShape,
    example: { ...EXAMPLE, priority: 3, role: 'backend', depends_on: [] },
    reason: ({ title }) => `Added a task: ${oneLine(title, 60)}`,
    changes: (task) => ({ add: [{ ...task, ...fields, id: project.counters.task + 1 }] }),
  };
}

const partShape = taskShape.omit({ depends_on: true });

/** The parts run one after another, and the last also has to pass the checks of the whole. */
function dividing(
  project: Project,
  whole: Task,
  { kind, reason }: { kind: 'split' | 'decompose'; reason: string },
): Drafting<{ tasks: z.infer<typeof partShape>[] }> {
  const first = project.counters.task + 1;
  const [fewest, most] = kind === 'split' ? [2, 5] : [3, 7];
  return {
    request: `Cut task ${whole.id} into ${fewest} to ${most} smaller tasks that run in order and together do all of it. ${reason}`,
    shape: z.object({ tasks: z.array(partShape).min(2).max(most) }),
    example: { tasks: [EXAMPLE, EXAMPLE] },
    reason: ({ tasks }) => `${kind === 'split' ? 'Split' : 'Decomposed'} task ${whole.id} into ${tasks.length}`,
    changes: ({ tasks }) => ({
      add: tasks.map((part, index) => ({
        ...inheritedFrom([whole]),
        ...part,
        id: first + index,
        depends_on: index === 0 ? whole.depends_on : [first + index - 1],
        ...(index === tasks.length - 1 && {
          acceptance: [...new Set([...(part.acceptance ?? []), ...whole.acceptance])],
          checks: [...new Set([...(part.checks ?? []), ...whole.checks])],
          covers: [...new Set([...(part.covers ?? []), ...whole.covers])],
        }),
      })),
      edit: repointed(project, [whole], first + tasks.length - 1),
      [kind === 'split' ? 'remove' : 'skip']: [whole.id],
    }),
  };
}

const mergedShape = taskShape.pick({ title: true, description: true });

function merging(project: Project, parts: Task[]): Drafting<z.infer<typeof mergedShape>> {
  if (parts.length < 2) throw invalid('Name at least two different tasks, such as: cloop task merge 2 3');
  const id = project.counters.task + 1;
  const ids = parts.map((part) => part.id);
  const all = <T>(pick: (task: Task) => T[]): T[] => [...new Set(parts.flatMap(pick))];
  const merged = {
    ...inheritedFrom(parts),
    depends_on: all((task) => task.depends_on).filter((each) => !ids.includes(each)),
    acceptance: all((task) => task.acceptance),
    checks: all((task) => task.checks),
    files: all((task) => task.files),
    covers: all((task) => task.covers),
  };
  const changes = (words: z.infer<typeof mergedShape>): PlanChanges => ({
    add: [{ ...merged, ...words, id }],
    edit: repointed(project, parts, id),
    skip: ids,
    remove: [],
  });
  const problem = objectionTo(project, () => changes({ title: 'Merged' }));
  if (problem) throw invalid(`Another task stands between these, so merge it too. ${problem}`);
  return {
    request: `Tasks ${ids.join(', ')} become one. Write its title and its description, losing nothing that they ask for. Their criteria and checks are kept as they are.`,
    shape: mergedShape,
    example: { title: '…', description: '…' },
    reason: () => `Merged tasks ${ids.join(', ')}`,
    changes,
  };
}

function reordering({ plan }: Project): Drafting<{ order: number[]; why?: string }> {
  const open = plan.tasks.filter(isOpen);
  if (open.length < 2) throw invalid('Fewer than two tasks are left, so there is nothing to reorder.');
  const ids = open.map(({ id }) => id);
  const complete = (order: number[]): boolean => order.length === ids.length && ids.every((id) => order.includes(id));
  const start = Math.max(
    1,
    open.reduce((least, { priority }) => Math.min(least, priority), Number.POSITIVE_INFINITY),
  );
  return {
    request: `Put tasks ${ids.join(', ')} in the best order to run them: dependencies first, then what is most uncertain or unblocks the most.`,
    shape: z.object({
      order: z.array(z.number()).refine(complete, `expected each of ${ids.join(', ')} once`),
      why: z.string().optional(),
    }),
    example: { order: ids.slice(0, 3), why: '…' },
    reason: ({ why }) => `Reordered the plan${why ? `: ${oneLine(why, 200)}` : ''}`,
    changes: ({ order }) => ({ edit: order.map((id, index) => ({ id, priority: start + index })), order }),
  };
}

/** The fields that a replacement for these tasks inherits from them, so that it keeps their place in the plan. */
function inheritedFrom(tasks: readonly Task[]): TaskFields & { before?: number } {
  const [first] = tasks;
  const deadlines = tasks.flatMap(({ deadline }) => deadline ?? []).sort((a, b) => Date.parse(a) - Date.parse(b));
  return {
    before: first?.id,
    role: first?.role,
    worker: first?.worker,
    priority: Math.min(...tasks.map(({ priority }) => priority)),
    deadline: deadlines[0] ?? null,
    max_minutes: tasks.every(({ max_minutes }) => max_minutes)
      ? tasks.reduce((sum, task) => sum + (task.max_minutes ?? 0), 0)
      : null,
    tags: [...new Set(tasks.flatMap(({ tags }) => tags))],
    may_edit: [...new Set(tasks.flatMap(({ may_edit }) => may_edit))],
  };
}

/** Whatever still waits for one of `old` waits for `successor` instead. */
function repointed({ plan }: Project, old: readonly Task[], successor: number): PlanChanges['edit'] {
  const ids = new Set(old.map(({ id }) => id));
  return plan.tasks
    .filter(
      ({ id, status, depends_on }) => !ids.has(id) && status !== 'done' && depends_on.some((each) => ids.has(each)),
    )
    .map(({ id, depends_on }) => ({ id, depends_on: depends_on.map((each) => (ids.has(each) ? successor : each)) }));
}
