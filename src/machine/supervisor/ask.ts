import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Task } from '../../state/model/plan/task.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { msLeft } from '../../state/model/run/outage.ts';
import { clearOutages } from '../../state/model/transitions/run.ts';
import { closeRequest, openRequest } from '../../state/model/transitions/spending.ts';
import { inform } from '../effects.ts';
import type { SupervisorChoice, SupervisorReply, SupervisorRequest } from '../ports.ts';
import { endForRefusal } from '../run/endings.ts';
import { endOfWaiting, LONGEST_NAP_MS, noteRefusal, willPass } from '../run/outages.ts';
import type { Runtime } from '../run/policy.ts';
import { budgetEnd, Meter } from '../run/spending.ts';

export interface Asking {
  /** A model to use instead of the project's supervisor. */
  by?: SupervisorChoice;
  /** The task that the cost counts towards. */
  task?: Pick<Task, 'id' | 'serial'>;
  /** Give up instead of waiting for a usage limit to pass. */
  hurried?: boolean;
}

/** Gets one reply from the supervisor or a fallback. `halt` means that none of them would answer. */
export async function ask(
  runtime: Runtime,
  request: SupervisorRequest,
  { by, task, hurried }: Asking,
  signal: AbortSignal,
): Promise<{ text: string } | { halt: RunEnd }> {
  const { ports, policy } = runtime;
  const { store, now } = ports;
  const first = by ?? { backend: policy.supervisor };
  let choices = [
    first,
    ...policy.routing.fallback.filter((name) => name !== first.backend).map((backend) => ({ backend })),
  ];
  for (;;) {
    const { outages } = store.project();
    const waitFor = ({ backend }: SupervisorChoice): number =>
      outages[backend]?.kind === 'limit' ? msLeft(outages[backend], now().getTime()) : 0;
    const choice = choices.find((each) => waitFor(each) === 0);
    if (!choice) {
      const patience = { ...policy, wait_for_limits: policy.wait_for_limits && !hurried };
      const halt = endOfWaiting(
        store.project(),
        patience,
        choices.map(({ backend }) => backend),
        now().getTime(),
      );
      if (halt) return { halt };
      await sleep(Math.min(LONGEST_NAP_MS, ...choices.map(waitFor)), undefined, { signal });
      continue;
    }

    const provider = choice.backend;
    const reply = await metered(runtime, choice, request, task, signal);
    if ('halt' in reply) return reply;
    if ('text' in reply) {
      store.update(clearOutages, (outage) => outage === outages[provider] && outage.kind === 'limit');
      return reply;
    }
    const { refusal } = reply;
    if (willPass(refusal) && refusal.kind === 'limit') {
      noteRefusal(ports, provider, refusal);
      continue;
    }
    // Do not record an outage: one failed call is too little reason to hold back the provider's workers.
    choices = choices.filter((each) => each !== choice);
    if (!willPass(refusal) || choices.length === 0) return { halt: endForRefusal(refusal, 'supervisor') };
    inform(store, `${provider} gave no reply, so another stands in. ${refusal.message}`);
  }
}

/** Makes one request, and records its usage however it ends. */
async function metered(
  runtime: Runtime,
  choice: SupervisorChoice,
  request: SupervisorRequest,
  owner: Asking['task'],
  signal: AbortSignal,
): Promise<SupervisorReply | { halt: RunEnd }> {
  const { store, supervisor } = runtime.ports;
  const halt = budgetEnd(runtime);
  if (halt) return { halt };
  const id = randomUUID();
  const { backend: provider } = choice;
  const { reportsCost } = supervisor(choice);
  const meter = await Meter.open(runtime, { backend: provider, owner, reportsCost, spender: { request_id: id } });
  store.update(openRequest, { id, since: runtime.ports.now().toISOString(), purpose: request.purpose, provider });
  let reply: SupervisorReply;
  try {
    reply = await supervisor(choice).ask({ ...request, onSpend: meter.count }, AbortSignal.any([signal, meter.signal]));
  } catch (error) {
    store.update(closeRequest, id, 'cut_short');
    const end = meter.signal.aborted && !signal.aborted && budgetEnd(runtime);
    if (end) return { halt: end };
    throw error;
  }
  meter.close(reply);
  store.update(closeRequest, id, 'refusal' in reply ? 'refused' : 'replied');
  return reply;
}
