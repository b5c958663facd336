/** The commands that call a model. They work during a run too, on its wiring. */

import { runOptionsSchema } from '../../machine/protocol.ts';
import { policyOf, type Runtime } from '../../machine/run/policy.ts';
import { noticeSpecChange } from '../../machine/run/spec.ts';
import { failed, invalid } from '../../state/model/common/errors.ts';
import { plural } from '../../state/model/common/text.ts';
import { agentNamed } from '../../state/model/config/profiles.ts';
import type { Host } from '../host.ts';
import type { Handlers } from './handlers.ts';

const amending = () => import('../../machine/steering/amend.ts');
const criticising = () => import('../../machine/steering/critics.ts');

export const supervisorHandlers = {
  'plan.draft': (host, { request }) =>
    consult(host, async (runtime, signal) =>
      (await import('../../machine/steering/draft.ts')).draft(runtime, request, signal),
    ),
  'plan.amend': (host, { text }) =>
    consult(host, async (runtime, signal) => (await amending()).amend(runtime, text, signal)),
  'plan.write_checks': (host) =>
    consult(host, async (runtime, signal) => (await amending()).writeChecks(runtime, signal)),
  'plan.critique': (host) =>
    consult(host, async (runtime, signal) => (await criticising()).critiqueOnDemand(runtime, signal)),

  async 'plan.debate'(host, command) {
    const [name = '', ...model] = command.with.split(':');
    const backend = agentNamed((await host.settings()).config, name);
    const by = { backend, model: model.join(':') || undefined };
    return consult(host, async (runtime, signal) => (await criticising()).debate(runtime, by, command.rounds, signal));
  },

  'judge.run': (host, { subject, judges }) =>
    consult(host, async (runtime, signal) =>
      (await import('../../machine/gates/judging/on-demand.ts')).judgeOnDemand(runtime, subject, judges, signal),
    ),

  async 'learn.process'(host) {
    const [runtime, { drawLesson, hasLesson }] = await Promise.all([
      runtimeOf(host),
      import('../../machine/supervisor/learning.ts'),
    ]);
    if (!runtime.policy.learns)
      throw invalid('Learning is off. Turn it on with: cloop config set learnings.enabled true');
    const tasks = host.store.project().plan.tasks.filter(hasLesson);
    let left = 0;
    for (const task of tasks) if (!(await host.call((signal) => drawLesson(runtime, task, signal)))) left++;
    if (left > 0) throw failed(`${plural(left, 'lesson')} could not be drawn, and will wait for the next try.`);
    return {
      message: tasks.length > 0 ? `Drew the lessons of ${plural(tasks.length, 'task')}` : 'No lesson is waiting',
    };
  },

  'supervisor.cancel'(host) {
    if (host.cancelCalls()) return { message: 'Cancelled' };
    if (host.run) throw invalid("No call that you asked for is under way. To end the run's own calls, pause it.");
    throw invalid('No call is under way.');
  },
} satisfies Handlers;

function consult<T>(host: Host, ask: (runtime: Runtime, signal: AbortSignal) => Promise<T>): Promise<T> {
  return host.call(async (signal) => ask(await runtimeOf(host), signal));
}

/** These calls do not wait for a usage limit to pass, since someone is waiting for the reply. */
async function runtimeOf(host: Host): Promise<Runtime> {
  const { ports, settings } = await host.wiringToRun();
  if (settings) await noticeSpecChange(ports);
  const policy = host.run?.policy ?? policyOf(runOptionsSchema.parse({}), (settings ?? (await host.settings())).config);
  return { ports, policy: { ...policy, wait_for_limits: false } };
}
