/** One action of the supervisor, as it is asked for and as it is read. */

import * as z from 'zod';
import { describeIssues, isRecord } from '../../state/model/common/values.ts';
import { secretInChecks } from '../../state/model/plan/check.ts';
import { actionSchema, stageSchema } from '../../state/model/run/loop.ts';
import type { Tool } from '../../state/model/run/tool.ts';
import { type Reading, readerOf } from './consult.ts';

const text = z.string().trim().optional();
const texts = z.array(z.string().trim().min(1)).optional();

export const decisionShape = z.object({
  reasoning: text,
  action: actionSchema,
  phase: stageSchema.optional(),
  delegate_title: text,
  delegate_task: text,
  acceptance: texts,
  checks: texts,
  may_edit: texts,
  covers: texts,
  evaluation: text,
  user_question: text,
  tools_task: text,
  tool_name: text,
  /** A strict schema cannot describe an object of any shape, so it is asked for as JSON in a string. */
  tool_args: text,
  checkpoint_update: z.object({ next_steps: texts, blockers: texts }).optional(),
});

export interface Decision extends z.infer<typeof decisionShape> {
  /** What the action is about: the task, the question, or the tool call. */
  subject: string;
}

/** The fields that may hold an action's subject, best first. */
const SUBJECTS = {
  delegate: ['delegate_task'],
  evaluate: ['evaluation', 'delegate_task'],
  ask_user: ['user_question'],
  delegate_tools: ['tools_task', 'delegate_task'],
  call_tool: ['tool_name'],
  checkpoint_only: [],
  complete: [],
} as const;

/** `callable` are the tools that it may call. */
export function readDecision(reply: unknown, callable: readonly Tool[]): Reading<Decision> {
  const reading = readerOf(decisionShape, ({ checks = [] }) => secretInChecks(checks))(
    isRecord(reply) ? withToolCall(reply) : reply,
  );
  if ('problem' in reading) return reading;
  const decision = reading.value;
  const fields = SUBJECTS[decision.action];
  const subject = fields.length > 0 ? fields.map((name) => decision[name]).find(Boolean) : '';
  if (decision.action === 'evaluate') return { value: { ...decision, subject: subject ?? 'How far is the goal met?' } };
  if (subject === undefined) return { problem: `The action ${decision.action} needs ${fields.join(' or ')}.` };
  if (decision.action !== 'call_tool') return { value: { ...decision, subject } };

  const tool_args = decision.tool_args || '{}';
  const problem = callProblem(
    callable.find(({ name }) => name === subject),
    tool_args,
    callable,
  );
  return problem ? { problem } : { value: { ...decision, tool_args, subject: `${subject} ${tool_args}` } };
}

function withToolCall(reply: Record<string, unknown>): Record<string, unknown> {
  const args = reply.tool_args ?? reply.arguments ?? reply.args;
  return {
    ...reply,
    tool_name: reply.tool_name ?? reply.tool,
    tool_args: isRecord(args) ? JSON.stringify(args) : args,
  };
}

function callProblem(tool: Tool | undefined, args: string, callable: readonly Tool[]): string | null {
  if (!tool)
    return `That tool cannot be called. Those that can: ${callable.map(({ name }) => name).join(', ') || 'none'}.`;
  try {
    const { error } = z.fromJSONSchema(tool.arguments).safeParse(JSON.parse(args));
    return error ? `tool_args do not fit the tool's schema. ${describeIssues(error)}.` : null;
  } catch {
    return 'tool_args is not JSON.';
  }
}
