/** The GitHub Copilot CLI adapter: its arguments, account commands and event stream. */

import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { captures, paidBy, UNKNOWN_ACCOUNT } from '../account-status.ts';
import { type Fault, outcomeOfError } from '../errors.ts';
import { flag } from '../flag.ts';
import type { StreamEvent } from '../reader.ts';
import { argumentsSchema, StreamReader, toolCall } from '../reader.ts';
import type { AgentCli, Launch, Permissions, WorkerLaunch } from '../types.ts';
import { record } from './record.ts';

const STREAM = ['--output-format=json', '--no-ask-user'];

const MODES: Record<Permissions, string[]> = {
  auto: ['--allow-all-tools', '--allow-all-urls'],
  ask: [],
  full: ['--allow-all'],
};

const READ_ONLY = ['--available-tools=view,grep,rg,glob', '--disable-builtin-mcps'];

export const copilot: AgentCli = {
  title: 'GitHub Copilot',
  signIn: 'Run `copilot login`',
  install: 'npm install -g @github/copilot',
  permissions: {
    auto: "edits files and runs commands unasked, within Copilot's path check",
    ask: 'only what your Copilot settings allow',
    full: 'everything, on any path',
  },
  reportsCost: false,
  reportsAsItGoes: true,
  account: {
    login: (method) => ({ args: ['login', method === 'device' ? '--device-code' : '--web-flow'] }),
    logout: { args: [], hint: 'Type /logout, then /exit.' },
    // Copilot has no status command.
    async status(_, env) {
      if (env.COPILOT_PROVIDER_BASE_URL) return paidBy('api', 'the model provider in COPILOT_PROVIDER_BASE_URL');
      const token = ['COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN'].find((name) => env[name]);
      const account = token ? `the token in ${token}` : 'its GitHub account';
      return { ...UNKNOWN_ACCOUNT, route: 'subscription', text: `the Copilot plan of ${account}` };
    },
    async models(query) {
      const listed = /`model`:.*\n((?:\s*- ".*\n)+)/.exec((await query('help', 'config')).stdout);
      return captures(listed?.[1] ?? '', /"(.+)"/g);
    },
  },
  headless: (request) => worker(request, STREAM),
  supervisor: ({ model }) => worker({ model, permissions: 'ask', readOnly: true, conversation: null }, STREAM),
  reader: () => new CopilotStream(),
  ui: { launch: (request) => worker(request, []) },
  record,
};

function worker(
  { model, permissions, readOnly, conversation }: Omit<WorkerLaunch, 'env' | 'folder' | 'confined'>,
  first: string[],
): Launch {
  // Choose the id here. Copilot reports its own only on exit, too late for a pause, a takeover or a budget.
  const id = conversation ?? randomUUID();
  const session = flag(conversation ? 'resume' : 'session-id', id);
  const mode = readOnly ? READ_ONLY : MODES[permissions];
  return { args: [...first, ...flag('model', model), ...mode, ...session], conversation: id };
}

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, data: Shape) =>
  z.object({ type: z.literal(type), data: z.object(data), agentId: z.string().optional() });

const eventSchema = z.discriminatedUnion('type', [
  event('user.message', {}),
  event('assistant.reasoning', { content: z.string() }),
  event('assistant.message', { content: z.string(), parentToolCallId: z.string().optional() }),
  event('tool.execution_start', { toolCallId: z.string(), toolName: z.string(), arguments: argumentsSchema }),
  event('tool.execution_complete', {
    toolCallId: z.string(),
    success: z.boolean(),
    result: z.object({ content: z.string() }).nullish(),
    error: z.object({ message: z.string(), code: z.string().optional() }).nullish(),
  }),
  event('session.error', { errorType: z.string(), message: z.string(), statusCode: z.number().nullish() }),
  z.object({ type: z.literal('result'), sessionId: z.string(), exitCode: z.number() }),
]);

const FAULTS = new Map<string, Fault>([
  ['authentication', 'sign_in'],
  ['rate_limit', 'limit'],
  ['quota', 'limit'],
]);

class CopilotStream extends StreamReader {
  private readonly tools = new Map<string, string>();
  private lastMessage = '';
  private error: { text: string; status?: number | null; fault?: Fault } | null = null;

  read(raw: unknown): StreamEvent[] {
    const event = eventSchema.safeParse(raw).data;
    switch (event?.type) {
      case 'user.message':
        this.started = true;
        return [];
      case 'assistant.reasoning':
        return [{ kind: 'thinking', text: event.data.content }];
      case 'assistant.message':
        // A subagent's message is not the worker's final message.
        if (!event.agentId && !event.data.parentToolCallId) [this.lastMessage, this.error] = [event.data.content, null];
        return [{ kind: 'text', text: event.data.content }];
      case 'tool.execution_start':
        this.tools.set(event.data.toolCallId, event.data.toolName);
        return [toolCall(event.data.toolName, event.data.arguments)];
      case 'tool.execution_complete': {
        const { toolCallId, success, result, error } = event.data;
        if (error?.code === 'denied') this.denied.add(this.tools.get(toolCallId) ?? 'a tool');
        return [{ kind: 'tool_result', text: error?.message ?? result?.content ?? '', failed: !success }];
      }
      case 'session.error': {
        const { message: text, statusCode: status, errorType } = event.data;
        this.error = { text, status, fault: FAULTS.get(errorType) };
        return [{ kind: 'notice', text }];
      }
      case 'result':
        this.begin(event.sessionId);
        if (event.exitCode === 0) this.finish(this.lastMessage);
        else this.outcome = outcomeOfError(copilot, this.error ?? { text: `exit code ${event.exitCode}` });
        return [];
      case undefined:
        return [];
    }
  }
}
