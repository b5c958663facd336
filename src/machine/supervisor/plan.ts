import * as z from 'zod';
import { type PlanFile, readPlan } from '../../state/model/formats/plan-file.ts';
import { secretInChecks } from '../../state/model/plan/check.ts';
import { isSettled } from '../../state/model/plan/task.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { skipClarifying } from '../../state/model/transitions/questions.ts';
import { adoptPlan, answerGoal } from '../../state/model/transitions/supervisor.ts';
import { warn } from '../effects.ts';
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

/** Has the supervisor write the plan. An earlier plan stays until a valid new one has arrived. */
export async function plan(runtime: Runtime, signal: AbortSignal): Promise<{ halt?: RunEnd }> {
  const { store } = runtime.ports;
  const { replan } = runtime.policy;
  store.update(skipClarifying);
  const prompt = planPrompt(runtime, await lookAround(runtime.ports));
  const result = await consult(runtime, { purpose: 'plan', ...prompt, shape, read }, signal);
  if (!('value' in result) && replan && store.project().plan.tasks.length > 0)
    warn(store, 'The earlier plan is as it was, and `cloop run` goes on with it. For a new one: cloop run --replan');
  if ('halt' in result) return result;
  if ('problem' in result) {
    const message = `The supervisor gave no usable plan in three tries. ${result.problem} Run again, or write one and use: cloop plan import FILE`;
    return { halt: { kind: 'failed', message } };
  }
  if ('answer' in result.value) {
    const { project } = store.update(answerGoal, result.value.answer, replan);
    return project.plan.tasks.every(isSettled) ? { halt: { kind: 'complete', message: result.value.answer } } : {};
  }
  store.update(adoptPlan, result.value.tasks, replan ? 'replace' : 'merge');
  return {};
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
