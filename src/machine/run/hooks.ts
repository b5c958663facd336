/** The user's own commands around a plan and around each task. They run in the project's root. */

import { oneLine } from '../../state/model/common/text.ts';
import { hasFailed, type Task } from '../../state/model/plan/task.ts';
import type { Project } from '../../state/model/project.ts';
import { inChecksPane } from './checks-pane.ts';
import type { Runtime } from './policy.ts';

type Hook = 'pre_plan' | 'post_plan' | 'pre_task' | 'post_task';

export interface HookFailure {
  message: string;
  /** True if it ran and exited with an error. False if it was not found or timed out. */
  refused: boolean;
}

/** Null if it passed, or there is none. */
export async function runHook(
  { ports, policy }: Runtime,
  hook: Hook,
  { pane, task }: { pane: string; task?: Task },
  signal: AbortSignal,
): Promise<HookFailure | null> {
  const { [hook]: run, timeout } = policy.hooks;
  if (!run) return null;
  ports.panes.say(pane, `Hook ${hook}: ${run}`);
  const env = { ...planVariables(ports.store.project()), ...(task && taskVariables(task)) };
  const { status, exit_code, output } = await ports.runCommand(
    ports.repository.userCheckout().exec,
    { run, timeout },
    pane,
    signal,
    env,
  );
  if (status === 'passed') return null;
  const last = oneLine(output.trim().split('\n').at(-1) ?? '', 300);
  const how = status === 'failed' ? ` with exit code ${exit_code}` : '';
  return { message: `The ${hook} hook failed${how}${last && `: ${last}`}`, refused: status === 'failed' };
}

export async function runPlanHook(
  runtime: Runtime,
  hook: 'pre_plan' | 'post_plan',
  signal: AbortSignal,
): Promise<HookFailure | null> {
  return runtime.policy.hooks[hook]
    ? inChecksPane(runtime.ports.panes, (pane) => runHook(runtime, hook, { pane }, signal))
    : null;
}

function planVariables({ goal, plan: { tasks } }: Project): Record<string, string> {
  const count = (keep: (task: Task) => boolean): string => String(tasks.filter(keep).length);
  return {
    CLOOP_PLAN_GOAL: oneLine(goal, 10_000),
    CLOOP_PLAN_TOTAL: count(() => true),
    CLOOP_PLAN_DONE: count(({ status }) => status === 'done'),
    CLOOP_PLAN_FAILED: count(hasFailed),
    CLOOP_PLAN_SKIPPED: count(({ status }) => status === 'skipped'),
  };
}

function taskVariables({ id, title, status, role }: Task): Record<string, string> {
  return {
    CLOOP_TASK_ID: String(id),
    CLOOP_TASK_TITLE: oneLine(title, 10_000),
    CLOOP_TASK_STATUS: status,
    CLOOP_TASK_ROLE: oneLine(role),
  };
}
