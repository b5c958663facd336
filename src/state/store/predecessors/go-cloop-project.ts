/** Converts Go cloop's tasks, steps and answers to a cloop project. */
import * as z from 'zod';
import { listSome, parseDuration } from '../../model/common/text.ts';
import { graphProblem, inDependencyOrder } from '../../model/plan/graph.ts';
import { isSettled, newSpec, newTask, type Task, taskStatusSchema } from '../../model/plan/task.ts';
import { addQuestion, newProject, type Project } from '../../model/project.ts';
import { JOURNAL_FORMAT, type JournalEntry } from '../../model/run/journal.ts';
import { addUsage, NO_USAGE, usageOf } from '../../model/run/usage.ts';
import type { GoState, GoTask } from './go-cloop-state.ts';

export const answersSchema = z.array(z.object({ question: z.string(), answer: z.string().default('') }));

type Step = Extract<JournalEntry, { type: 'step.ended' }>;

export function projectOf(
  state: GoState,
  answers: z.infer<typeof answersSchema>,
  now: Date,
): { project: Project; steps: Step[]; notes: string[] } {
  const created_at = state.created_at ?? now.toISOString();
  const steps = stepsOf(state, created_at);
  const given = withUniqueIds(state.plan?.tasks ?? []);
  const { tasks, dropped } = withValidDependencies(
    given.map((task, index) => taskOf(task, index + 1, steps, created_at)),
  );
  const blank = newProject(
    {
      goal: state.goal || state.plan?.goal || 'Finish the plan',
      instructions: state.instructions,
      max_steps: state.max_steps || null,
      max_minutes: state.default_max_minutes || null,
      skip_clarify: state.skip_clarify,
    },
    now,
  );
  const asked = answers.reduce(
    (project, { question }) => addQuestion(project, { topic: 'clarify', text: question }),
    blank,
  );
  const planned = tasks.length > 0;
  const logged = steps.reduce((sum, step) => addUsage(sum, step.usage), NO_USAGE);
  const project: Project = {
    ...asked,
    created_at,
    status: statusOf(state, tasks),
    phase: planned ? 'execute' : 'clarify',
    clarified: planned || answers.length > 0,
    plan: { version: planned ? 1 : 0, tasks },
    questions: asked.questions.map((question, index) => {
      const answer = answers[index]?.answer ?? '';
      return { ...question, status: answer ? 'answered' : 'skipped', answer };
    }),
    counters: {
      ...asked.counters,
      // Steps may name tasks that were removed since.
      task: [...tasks.map(({ id }) => id), ...steps.map(({ task_id }) => task_id)].reduce((a, b) => Math.max(a, b), 0),
      serial: tasks.length,
      step: steps.length,
    },
    totals: {
      ...asked.totals,
      steps: steps.length,
      duration_ms: steps.reduce((sum, step) => sum + step.duration_ms, 0),
      usage: {
        ...logged,
        input_tokens: Math.max(state.total_input_tokens, logged.input_tokens),
        output_tokens: Math.max(state.total_output_tokens, logged.output_tokens),
        cost_usd: state.costs.reduce((sum, cost) => addUsage(sum, usageOf(0, 0, cost.estimated_usd)), NO_USAGE)
          .cost_usd,
      },
    },
  };
  return { project, steps, notes: notesOn(given, tasks, dropped) };
}

/** Notes about everything that the conversion changed. */
function notesOn(given: GoTask[], tasks: Task[], dropped: string[]): string[] {
  const about = (text: string, ids: (string | number)[]): string[] =>
    ids.length > 0 ? [`${text}: ${listSome(ids, 10)}.`] : [];
  const open = (test: (task: GoTask) => unknown): number[] =>
    given.filter((task) => !/^(done|skipped)$/.test(task.status) && test(task)).map(({ id }) => id);
  return [
    ...about(
      'Done on the word of their workers, and so unverified',
      tasks.filter((task) => task.status === 'done').map(({ id }) => id),
    ),
    ...about('Waiting for a person, and so marked failed until you reset them or mark them done', open(awaitsPerson)),
    ...about('Conditions are now in the descriptions of these tasks, for their workers to heed', open(conditionOf)),
    ...about(
      'These tasks no longer recur',
      given.filter((task) => task.recurrence).map(({ id }) => id),
    ),
    ...about('Dependencies on missing tasks or in a cycle were dropped', dropped),
  ];
}

function statusOf({ status, steps }: GoState, tasks: Task[]): Project['status'] {
  if (tasks.length === 0 || (status === 'initialized' && steps.length === 0)) return 'initialized';
  // Go cloop calls a plan complete even when tasks failed.
  if (status === 'complete' && tasks.every(isSettled)) return 'complete';
  const stuck = status === 'complete' && tasks.some((task) => /^(failed|timed_out)$/.test(task.status));
  return status === 'failed' || stuck ? 'failed' : 'paused';
}

function awaitsPerson(task: GoTask): boolean {
  return (
    /^(pending|in_progress|)$/.test(task.status) &&
    (task.kind === 'human_gate' || (task.requires_approval && !task.approved))
  );
}

function conditionOf(task: GoTask): string {
  return task.condition || task.condition_expr;
}

function taskOf(task: GoTask, serial: number, allSteps: Step[], fallbackTime: string): Task {
  const condition = conditionOf(task) && `Do this only if the following holds: ${conditionOf(task)}`;
  const spec = newSpec(task.id, {
    title: task.title.trim() || `Task ${task.id}`,
    description: [task.description, condition].filter(Boolean).join('\n\n'),
    priority: Math.round(task.priority),
    role: task.role,
    depends_on: task.depends_on,
    tags: task.tags.filter((tag) => tag.trim()),
    max_minutes: task.max_minutes || null,
    deadline: task.deadline,
  });
  const steps = allSteps.filter((step) => step.task_id === task.id);
  const status = taskStatusSchema.catch('pending').parse(task.status);
  const proof = status === 'done' ? 'unverified' : null;
  const moved: Task = {
    ...newTask(spec, serial),
    ...{ status, proof, earned: proof },
    attempts: status === 'pending' || status === 'in_progress' ? 0 : steps.length + task.heal_attempts,
    result: [task.result, task.failure_diagnosis].filter(Boolean).join('\n\n') || null,
    annotations: task.annotations.map(({ timestamp, author, text }) => ({
      time: timestamp ?? fallbackTime,
      author,
      text,
    })),
    steps: steps.map(({ step }) => step),
    usage: steps.reduce((sum, step) => addUsage(sum, step.usage), NO_USAGE),
    duration_ms: steps.reduce((sum, step) => sum + step.duration_ms, 0),
    finished_at: task.completed_at,
  };
  if (awaitsPerson(task)) {
    const result = `It waits for a person. Let a worker have it with: cloop task reset ${task.id}, or close it with: cloop task done ${task.id}`;
    return { ...moved, status: 'failed', result };
  }
  return status === 'in_progress'
    ? { ...moved, status: 'pending', note: 'It was running when Go cloop stopped' }
    : moved;
}

function stepsOf({ steps, costs, provider }: GoState, fallbackTime: string): Step[] {
  const attempts = new Map<number, number>();
  const unclaimed = [...costs];
  return steps.map(({ task, output, exit_code, duration, time, input_tokens, output_tokens }, index) => {
    const [, id = 0, title = task] = /^Task (\d+): (.*)$/s.exec(task) ?? [];
    const task_id = Number(id);
    const attempt = (attempts.get(task_id) ?? 0) + 1;
    attempts.set(task_id, attempt);
    const priced = unclaimed.findIndex(
      (cost) => cost.task_id === task_id && cost.input_tokens === input_tokens && cost.output_tokens === output_tokens,
    );
    const [cost] = priced < 0 ? [] : unclaimed.splice(priced, 1);
    const gaveUp =
      exit_code !== 0 ||
      output
        .trim()
        .split('\n')
        .slice(-5)
        .some((line) => line.trim() === 'TASK_FAILED');
    return {
      ...{ format: JOURNAL_FORMAT, time: time ?? fallbackTime, type: 'step.ended' },
      ...{ task_id, title, step: index + 1, attempt, worker: provider || 'claudecode', output, exit_code },
      outcome: gaveUp ? 'failed' : 'claimed',
      duration_ms: parseDuration(duration) ?? 0,
      usage: usageOf(input_tokens, output_tokens, cost?.estimated_usd ?? null),
    };
  });
}

/** Renumbers duplicate or invalid ids. Go cloop does not check ids, but cloop cannot open a project with bad ones. */
function withUniqueIds(tasks: GoTask[]): GoTask[] {
  let last = tasks.reduce((highest, task) => Math.max(highest, Math.ceil(task.id)), 0);
  const seen = new Set([0]);
  return tasks.map((task) => {
    const id = seen.has(task.id) || !Number.isInteger(task.id) ? ++last : task.id;
    seen.add(id);
    return { ...task, id };
  });
}

/** Drops dependencies on missing tasks, and breaks cycles by dropping dependencies on later tasks in or behind them. */
function withValidDependencies(given: Task[]): { tasks: Task[]; dropped: string[] } {
  const places = new Map(given.map((task, index) => [task.id, index]));
  const dropped: string[] = [];
  const keeping = (task: Task, keep: (id: number) => boolean): Task => {
    dropped.push(...task.depends_on.filter((id) => !keep(id)).map((id) => `${task.id} on ${id}`));
    return { ...task, depends_on: task.depends_on.filter(keep) };
  };
  const known = given.map((task) => keeping(task, (id) => places.has(id)));
  if (!graphProblem(known)) return { tasks: known, dropped };
  const sound = new Set(inDependencyOrder(known).map(({ id }) => id));
  return {
    tasks: known.map((task, index) => keeping(task, (id) => sound.has(id) || (places.get(id) ?? 0) < index)),
    dropped,
  };
}
