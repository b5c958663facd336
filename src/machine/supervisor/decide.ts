/** Supervisor mode's source of tasks: one action at a time. The charts do the rest, as for any plan. */
import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine, trimMiddle } from '../../state/model/common/text.ts';
import { applyEdit } from '../../state/model/plan/apply-edit.ts';
import { addQuestion, type Project, patchTask } from '../../state/model/project.ts';
import type { Iteration } from '../../state/model/run/loop.ts';
import { inform } from '../effects.ts';
import type { Store } from '../ports.ts';
import { decidePrompt } from '../prompts/decide.ts';
import type { Decided } from '../run/chart.ts';
import { atLimit } from '../run/endings.ts';
import type { RunScope } from '../run/scope.ts';
import { askedIn } from '../steering/questions.ts';
import { type Decision, decisionShape, readDecision } from './action.ts';
import { consult, type Reading, reasonOf } from './consult.ts';
import { concludeIteration, endForFailures, endForNewTool, loopOf } from './iterations.ts';
import { lookAround } from './overview.ts';
import { askAboutTools, callableTools, callTool } from './tools.ts';

const KEPT_ITERATIONS = 100;
const KINDS = { delegate: 'build', evaluate: 'evaluate', delegate_tools: 'tool' } as const;

export async function decide(run: RunScope, signal: AbortSignal): Promise<Decided> {
  const { ports, policy } = run;
  const { store, library } = ports;
  const last = loopOf(store.project()).log.at(-1);
  const cutShort = last && last.result === null && last.task_id === null && last.question_id === null;
  if (cutShort && last.action === 'complete') return { complete: true };
  if (cutShort) concludeIteration(store, false, 'The run was stopped before this had finished.');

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

  const decision = result.value;
  record(store, decision);
  if (decision.action === 'checkpoint_only') concludeIteration(store, true, '');
  if (decision.action === 'call_tool') {
    const { ok, output } = await callTool(ports, decision.tool_name ?? '', decision.tool_args ?? '', signal);
    concludeIteration(store, ok, output);
    inform(store, `${decision.tool_name} ${ok ? 'gave' : 'failed'}: ${oneLine(output, 300)}`);
  }
  return { complete: decision.action === 'complete' };
}

/** The iteration and the task or question that it becomes are saved in one write. */
function record(store: Store, decision: Decision): void {
  const before = store.project();
  const loop = loopOf(before);
  const { action, subject, phase = loop.phase, reasoning = '', checkpoint_update: update } = decision;
  const number = (loop.log.at(-1)?.number ?? 0) + 1;
  const withIteration = (project: Project, links: Partial<Iteration> = {}): Project => {
    const words = { reasoning: trimMiddle(reasoning, 2000), subject: trimMiddle(subject, 2000) };
    const iteration = { number, action, phase, ...words, task_id: null, question_id: null, result: null, ...links };
    const { next_steps = loop.next_steps, blockers = loop.blockers } = update ?? {};
    return {
      ...project,
      loop: { ...loop, phase, next_steps, blockers, log: [...loop.log, iteration].slice(-KEPT_ITERATIONS) },
    };
  };
  store.note({ type: 'supervisor.decided', iteration: number, action, phase, subject, reasoning });

  if (action === 'delegate' || action === 'evaluate' || action === 'delegate_tools') {
    const { acceptance, checks, may_edit, covers } = decision;
    const title = decision.delegate_title || oneLine(subject, 72);
    const task = {
      title,
      description: subject === title ? '' : subject,
      acceptance,
      ...(action === 'delegate' && { checks, may_edit, covers }),
    };
    const { project, reason } = applyEdit(before, { type: 'task.add', task });
    const task_id = project.counters.task;
    const marked = patchTask(project, task_id, () => ({ kind: KINDS[action] }));
    store.saveEdit(withIteration(marked, { task_id }), 'supervisor', reason);
  } else if (action === 'ask_user') {
    const project = addQuestion(before, { topic: 'supervisor', text: subject });
    store.save(withIteration(project, { question_id: project.questions.at(-1)?.id }), ...askedIn(before, project));
  } else {
    store.save(withIteration(before));
  }
}
