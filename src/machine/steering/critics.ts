/** Reviews of a plan: critics, who each comment once, and a debate with a second model over several rounds. */
import * as z from 'zod';
import { failed, invalid } from '../../state/model/common/errors.ts';
import { plural } from '../../state/model/common/text.ts';
import { isOpen } from '../../state/model/plan/task.ts';
import { allOver, inform, warn } from '../effects.ts';
import { criticsOf } from '../gates/judging/panel.ts';
import type { SupervisorChoice } from '../ports.ts';
import template from '../prompts/critique.md?raw';
import { promptAboutPlan } from '../prompts/supervisor.ts';
import type { ResultOf, Revised } from '../protocol.ts';
import type { Runtime } from '../run/policy.ts';
import { type Consultation, consult, demand, readerOf, reasonOf } from '../supervisor/consult.ts';
import { lookAround, type Overview } from '../supervisor/overview.ts';
import { applyWritten, revision } from './changes.ts';

/** Smaller plans skip the critics, since reading them is quicker. */
const SMALLEST_PLAN = 4;
const OPPONENT =
  'Look for missing work, checks that could pass without the work, and tasks in an order that will fail.';

const shape = z.object({
  findings: z.array(
    z.object({ task_id: z.number().optional(), problem: z.string(), suggestion: z.string().optional() }),
  ),
});
type Review = z.infer<typeof shape>;

/** A critic's failure does not end the run: the plan is used as it is. */
export async function critiqueNewPlan(runtime: Runtime, signal: AbortSignal): Promise<void> {
  if (runtime.ports.store.project().plan.tasks.length < SMALLEST_PLAN) return;
  const { problem } = await critique(runtime, signal);
  if (problem) warn(runtime.ports.store, `The plan goes on unrevised. ${problem}`);
}

export async function critiqueOnDemand(runtime: Runtime, signal: AbortSignal): Promise<Revised> {
  requireOpenTasks(runtime);
  // An explicit request overrides `critics: []`, which only turns off the automatic review of new plans.
  const asked = runtime.policy.critics?.length
    ? runtime
    : { ...runtime, policy: { ...runtime.policy, critics: undefined } };
  const { problem, ...revised } = await critique(asked, signal);
  if (problem) throw failed(`${problem} Nothing was changed.`);
  return revised;
}

async function critique(runtime: Runtime, signal: AbortSignal): Promise<Revised & { problem?: string }> {
  const { store } = runtime.ports;
  const { goal, plan } = store.project();
  const text = [
    goal,
    ...plan.tasks.flatMap((task) => [task.title, task.description, ...task.acceptance, ...task.files]),
  ]
    .join('\n')
    .toLowerCase();
  const critics = criticsOf(runtime).filter(
    ({ patterns }) => patterns.length === 0 || patterns.some((each) => text.includes(each.toLowerCase())),
  );
  const unchanged = { message: 'The critics found nothing to change.', versions: null };
  if (critics.length === 0) return unchanged;

  const overview = await lookAround(runtime.ports);
  const reviews = await allOver(
    critics.map(async ({ name, brief, by }) => ({
      name,
      ...(await consult(runtime, review(runtime, overview, brief, by), signal)),
    })),
  );
  const silent = reviews.flatMap((each) =>
    'value' in each ? [] : `The critic ${each.name} could not run. ${reasonOf(each)}`,
  );
  if (silent.length === reviews.length) return { ...unchanged, problem: silent[0] };
  const findings = reviews.flatMap((each) => ('value' in each ? findingLines(each.name, each.value) : []));
  for (const line of silent) warn(store, line);
  for (const line of findings) inform(store, line);
  if (findings.length === 0) return unchanged;

  const result = await consult(runtime, await revision(runtime, 'revise', requestFor(findings)), signal);
  if (!('value' in result)) return { ...unchanged, problem: reasonOf(result) };
  const { summary } = result.value;
  return {
    message: summary,
    versions: applyWritten(store, result.value, 'critics', `Revised after critique: ${summary}`),
  };
}

/** Each round's revision is saved as it is made, so a debate that is cut short loses nothing. */
export async function debate(
  runtime: Runtime,
  by: SupervisorChoice,
  limit: number,
  signal: AbortSignal,
): Promise<ResultOf<'plan.debate'>> {
  const { store } = runtime.ports;
  requireOpenTasks(runtime);
  // The opponent has no fallback, or the supervisor could end up reviewing itself.
  const alone = { ...runtime, policy: { ...runtime.policy, routing: { ...runtime.policy.routing, fallback: [] } } };
  const first = store.project().plan.version;
  const overview = await lookAround(runtime.ports);
  const rounds: string[] = [];
  const outcome = (approved: boolean, message: string): ResultOf<'plan.debate'> => {
    const last = store.project().plan.version;
    return { approved, message, versions: last === first ? null : [first, last] };
  };
  for (let round = 1; round <= limit; round++) {
    const consultation = { ...review(runtime, overview, OPPONENT, by, rounds), purpose: 'debate' };
    const findings = findingLines(by.backend, await demand(alone, consultation, signal));
    if (findings.length === 0) return outcome(true, `${by.backend} approved the plan in round ${round}.`);
    for (const line of findings) inform(store, line);
    const revised = await demand(runtime, await revision(runtime, 'revise', requestFor(findings)), signal);
    applyWritten(store, revised, 'debate', `Round ${round} with ${by.backend}: ${revised.summary}`);
    rounds.push(`Round ${round}:\n${findings.join('\n')}\nThe author: ${revised.summary}\n`);
  }
  return outcome(
    false,
    `${by.backend} had not approved the plan after ${plural(limit, 'round')}. The revisions are kept.`,
  );
}

function review(
  runtime: Runtime,
  overview: Overview,
  brief: string,
  by: SupervisorChoice,
  rounds: string[] = [],
): Consultation<Review> {
  const prompt = promptAboutPlan(runtime, overview, template, { brief, rounds });
  return { purpose: 'critique', ...prompt, shape, read: readerOf(shape), by, hurried: true };
}

function findingLines(name: string, { findings }: Review): string[] {
  return findings.map(({ task_id, problem, suggestion = '' }) =>
    `${name}${task_id ? ` on #${task_id}` : ''}: ${problem} ${suggestion}`.trim(),
  );
}

function requestFor(findings: readonly string[]): string {
  const lead =
    'Reviewers raised these points. Mend the plan where they are right, with the smallest change that does it. Where one is wrong, say why in the summary.';
  return `${lead}\n\n${findings.map((line) => `- ${line}`).join('\n')}`;
}

function requireOpenTasks({ ports }: Runtime): void {
  if (!ports.store.project().plan.tasks.some(isOpen))
    throw invalid('No task is left to review. Make a plan with: cloop run --plan-only');
}
