/** Supervisor mode: choosing one action at a time, and carrying it out. A task that it adds goes through the usual gates. */

import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../../state/model/common/text.ts';
import { loopOf, unfinishedIteration } from '../../state/model/run/iterations.ts';
import {
  acceptCompletion,
  concludeIteration,
  delegateTask,
  recordChoice,
  refuseCompletion,
} from '../../state/model/transitions/supervisor.ts';
import { inform } from '../effects.ts';
import type { Regression } from '../gates/reverify.ts';
import { outputsOf } from '../gates/reverify.ts';
import type { Ports } from '../ports.ts';
import { decidePrompt } from '../prompts/decide.ts';
import type { Chosen } from '../run/chart.ts';
import type { FinalChecks } from '../run/context.ts';
import { atLimit } from '../run/endings.ts';
import type { RunScope } from '../run/scope.ts';
import type { Decision } from './action.ts';
import { decisionShape, readDecision } from './action.ts';
import type { Reading } from './consult.ts';
import { consult, reasonOf } from './consult.ts';
import { lookAround } from './overview.ts';
import { endForFailures, endForNewTool } from './stops.ts';
import { askAboutTools, callableTools, callTool } from './tools.ts';

/** Without a decision or a halt, the user has been asked to approve a tool first. */
export async function choose(run: RunScope, signal: AbortSignal): Promise<Chosen> {
  const { ports, policy } = run;
  const { store, library } = ports;
  if (unfinishedIteration(store.project()))
    store.update(concludeIteration, false, 'The run was stopped before this had finished.');
  const stop = endForNewTool(run) ?? endForFailures(run);
  if (stop) return { halt: stop };
  if (askAboutTools(ports)) return {};

  const left = policy.loop.max_iterations - run.iterations;
  const limit = left > 0 ? run.spendingLimit() : atLimit(`the iteration limit (${policy.loop.max_iterations})`);
  if (limit) return { halt: limit };
  if (run.iterations++ > 0) await sleep(policy.loop.pause_seconds * 1000, undefined, { signal });

  const overview = await lookAround(ports);
  const situation = {
    loop: loopOf(store.project()),
    checkpoint: store.notebook('checkpoint.md'),
    toolbox: library.tools(),
    left,
  };
  const prompt = decidePrompt(run, overview, situation);
  const read = (reply: unknown): Reading<Decision> => readDecision(reply, callableTools(ports));
  const result = await consult(run, { purpose: 'supervise', ...prompt, shape: decisionShape, read }, signal);
  if ('halt' in result) return result;
  if ('problem' in result)
    return { halt: { kind: 'failed', message: `${reasonOf(result)} Try again with: cloop run` } };
  return { decision: result.value };
}

/** For `delegate`, `evaluate` and `delegate_tools`, which differ in the kind of task that they add. */
export function delegate({ store }: Ports, decision: Decision): void {
  const { action, subject, acceptance, checks, may_edit, covers } = decision;
  const kind = action === 'delegate' ? 'build' : action === 'evaluate' ? 'evaluate' : 'tool';
  const title = decision.delegate_title || oneLine(subject, 72);
  const description = subject === title ? '' : subject;
  const task = { title, description, acceptance, ...(kind === 'build' && { checks, may_edit, covers }) };
  store.update(delegateTask, decision, task, kind);
}

export async function useTool(ports: Ports, decision: Decision, signal: AbortSignal): Promise<void> {
  const { store } = ports;
  const { tool_name = '', tool_args = '' } = decision;
  store.update(recordChoice, decision);
  const { ok, output } = await callTool(ports, tool_name, tool_args, signal);
  store.update(concludeIteration, ok, output);
  inform(store, `${tool_name} ${ok ? 'gave' : 'failed'}: ${oneLine(output, 300)}`);
}

export function updateCheckpoint({ store }: Ports, decision: Decision): void {
  store.update(recordChoice, decision);
  store.update(concludeIteration, true, '');
}

/** Tests the supervisor's claim that the goal is met against the final checks. Returns true if it stands. */
export function judgeCompletion(
  { store }: Ports,
  { regressions, inherited, unmet }: FinalChecks,
  planHasGrown: boolean,
): boolean {
  const names = (some: readonly Regression[]): string[] => some.map(({ verdict }) => verdict.command);
  const { excused } = loopOf(store.project());
  // A check that was never green refutes the claim only once.
  const neverGreen = [...inherited, ...unmet].filter(({ verdict }) => !excused.includes(verdict.command));
  const red = [...regressions, ...neverGreen];
  if (red.length > 0)
    store.update(refuseCompletion, { failing: names(red), outputs: outputsOf(red), excused: names(neverGreen) });
  else if (planHasGrown) store.update(concludeIteration, false, 'The developer has added work.');
  else store.update(acceptCompletion, names(unmet));
  return red.length === 0 && !planHasGrown;
}
