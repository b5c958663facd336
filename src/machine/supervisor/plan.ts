import * as z from 'zod';
import { type PlanFile, readPlan } from '../../state/model/formats/plan-file.ts';
import { applyEdit } from '../../state/model/plan/apply-edit.ts';
import { planChangesSchema } from '../../state/model/plan/changes.ts';
import { secretInChecks } from '../../state/model/plan/check.ts';
import { isSettled } from '../../state/model/plan/task.ts';
import { openQuestions, type RunEnd } from '../../state/model/project.ts';
import { warn } from '../effects.ts';
import type { Store } from '../ports.ts';
import { planPrompt } from '../prompts/supervisor.ts';
import type { Runtime } from '../run/policy.ts';
import { consult, type Reading } from './consult.ts';
import { lookAround } from './overview.ts';

const texts = z.array(z.string()).optional();

/** A task as a model is asked to write one. */
export const taskShape = z.object({
  title: z.string(),
  description: z.string().optional(),
  depends_on: z.array(z.number()).optional(),
  acceptance: texts,
  checks: texts,
  files: texts,
  may_edit: texts,
  covers: texts,
  role: z.string().optional(),
});
const shape = z.object({
  tasks: z.array(taskShape.extend({ id: z.number().optional() })),
  answer: z.string().optional(),
});
const answerSchema = z.object({ tasks: z.tuple([]).nullish(), answer: z.string().trim().min(1) });

/** Has the supervisor write the plan. An earlier plan stays until a sound new one has arrived. */
export async function plan(runtime: Runtime, signal: AbortSignal): Promise<{ halt?: RunEnd }> {
  const { store } = runtime.ports;
  const { replan } = runtime.policy;
  skipUnanswered(store);
  const prompt = planPrompt(runtime, await lookAround(runtime.ports));
  const result = await consult(runtime, { purpose: 'plan', ...prompt, shape, read }, signal);
  if (!('value' in result) && replan && store.project().plan.tasks.length > 0)
    warn(store, 'The earlier plan is as it was, and `cloop run` goes on with it. For a new one: cloop run --replan');
  if ('halt' in result) return result;
  if ('problem' in result) {
    const message = `The supervisor gave no usable plan in three tries. ${result.problem} Run again, or write one and use: cloop plan import FILE`;
    return { halt: { kind: 'failed', message } };
  }
  if ('answer' in result.value) return answered(runtime, result.value.answer);
  // Merging keeps any task that the user added by hand while the supervisor was thinking.
  const edit = { type: 'plan.import', tasks: result.value.tasks, mode: replan ? 'replace' : 'merge' } as const;
  const { project, reason } = applyEdit(store.project(), edit);
  store.saveEdit({ ...project, answer: null }, 'supervisor', reason);
  return {};
}

/** The goal needs no change. What a new plan would have replaced is skipped. */
function answered({ ports: { store }, policy }: Runtime, answer: string): { halt?: RunEnd } {
  const skip = store.project().plan.tasks.flatMap((task) => (policy.replan && !isSettled(task) ? task.id : []));
  const { project } = applyEdit(store.project(), {
    type: 'plan.change',
    changes: planChangesSchema.parse({ skip }),
    reason: '',
  });
  if (skip.length > 0) store.saveEdit({ ...project, answer }, 'supervisor', 'Found that the goal needs no change');
  else store.save({ ...store.project(), answer });
  return project.plan.tasks.every(isSettled) ? { halt: { kind: 'complete', message: answer } } : {};
}

function read(reply: unknown): Reading<PlanFile | { answer: string }> {
  const { data } = answerSchema.safeParse(reply);
  if (data) return { value: { answer: data.answer } };
  const reading = readPlan(reply);
  if ('problem' in reading) return reading;
  const { tasks } = reading.plan;
  const problem =
    tasks.length > 0 ? secretInChecks(tasks.flatMap((task) => task.checks)) : 'The plan has no tasks, and no answer.';
  return problem ? { problem } : { value: reading.plan };
}

/** Once there is a plan, or one is being made, a clarifying question has had its chance. */
export function skipUnanswered(store: Store): void {
  const project = store.project();
  if (!openQuestions(project).some(({ topic }) => topic === 'clarify')) return;
  const questions = project.questions.map((question) =>
    question.topic === 'clarify' && question.status === 'open' ? { ...question, status: 'skipped' as const } : question,
  );
  store.save({ ...project, questions });
}
