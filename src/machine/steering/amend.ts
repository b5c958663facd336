import * as z from 'zod';
import { listSome, oneLine } from '../../state/model/common/text.ts';
import { changesNothing, type Proposal } from '../../state/model/plan/changes.ts';
import { isOpen } from '../../state/model/plan/task.ts';
import type { Project } from '../../state/model/project.ts';
import { recordExchange } from '../../state/model/transitions/supervisor.ts';
import template from '../prompts/amend.md?raw';
import { promptAboutPlan } from '../prompts/supervisor.ts';
import type { ResultOf, Revised } from '../protocol.ts';
import type { Runtime } from '../run/policy.ts';
import { demand } from '../supervisor/consult.ts';
import { lookAround } from '../supervisor/overview.ts';
import {
  applyChanges,
  applyWritten,
  changesOf,
  changesReader,
  changesShape,
  objectionTo,
  revision,
} from './changes.ts';

const shape = changesShape.extend({
  kind: z.enum(['directive', 'question', 'confirmation', 'notes']),
  reply: z.string(),
});

/** Changes the plan only if the user's message is a directive or a confirmation, whatever else the supervisor sends. */
export async function amend(runtime: Runtime, message: string, signal: AbortSignal): Promise<ResultOf<'plan.amend'>> {
  const { store } = runtime.ports;
  const { exchanges, offer: made } = store.project().amendment;
  // An offer holds only for the plan version that it was made on.
  const waiting = made?.base_version === store.project().plan.version ? made : null;
  const view = { exchanges, offer: waiting && JSON.stringify(waiting.changes), message };
  const prompt = promptAboutPlan(runtime, await lookAround(runtime.ports), template, view);
  const read = changesReader(runtime, shape);
  const written = await demand(runtime, { purpose: 'amend', ...prompt, shape, read }, signal);

  const reason = `Amended: ${oneLine(message, 100)}`;
  const changes = changesOf(written);
  let { reply } = written;
  let versions: Revised['versions'] = null;
  let offer: Proposal | null = null;
  if (written.kind === 'directive') versions = applyWritten(store, written, 'supervisor', reason);
  else if (written.kind === 'confirmation' && waiting) {
    const objection = objectionToOffer(store.project(), waiting);
    if (objection) reply = `The plan stays as it is. ${objection}`;
    else versions = applyChanges(store, waiting.changes, 'supervisor', waiting.reason);
  } else if (written.kind === 'confirmation') reply = 'No change is waiting for your yes, so the plan stays as it is.';
  else if (!changesNothing(changes)) offer = { reason, changes, base_version: store.project().plan.version };

  store.update(recordExchange, message, reply, written.kind === 'question' ? (offer ?? waiting) : offer);
  return { message: reply, versions, offer };
}

/** The plan may have been edited, or the tasks finished, while the supervisor was reading the user's confirmation. */
function objectionToOffer(project: Project, { base_version, changes }: Proposal): string | null {
  if (base_version !== project.plan.version) return 'It has been edited since that offer. Ask for the change again.';
  return objectionTo(project, () => changes);
}

/** Has the supervisor write checks for tasks that have none. Nothing else is taken from its reply. */
export async function writeChecks(runtime: Runtime, signal: AbortSignal): Promise<Revised> {
  const { store } = runtime.ports;
  const bare = (): number[] =>
    store.project().plan.tasks.flatMap((task) => (isOpen(task) && task.checks.length === 0 ? task.id : []));
  if (bare().length === 0) return { message: 'Every task that is left has checks.', versions: null };
  const request = `These tasks have no checks: ${bare().join(', ')}. Write checks for each, and change nothing else.`;
  const written = await demand(runtime, await revision(runtime, 'checks', request), signal);
  const wanted = new Set(bare());
  const edit = (written.edit ?? []).flatMap(({ id, checks, why }) =>
    wanted.has(id) && checks?.length ? { id, checks, why } : [],
  );
  const reason = `Wrote checks for ${listSome(edit.map(({ id }) => id)) || 'no task'}`;
  const versions = applyWritten(store, { edit }, 'supervisor', reason);
  return { message: `${reason}.${bare().length > 0 ? ` Still without: ${listSome(bare())}.` : ''}`, versions };
}
