/** The OpenCode adapter: its arguments, account commands and event stream. */

import * as z from 'zod';
import type { Env } from '../../../../state/model/common/values.ts';
import { captures, paidBy, UNKNOWN_ACCOUNT } from '../account-status.ts';
import { faultOf, outcomeOfError } from '../errors.ts';
import { flag } from '../flag.ts';
import type { StreamEvent } from '../reader.ts';
import { argumentsSchema, parseJson, StreamReader, toolCall } from '../reader.ts';
import { addSpend, NO_SPEND } from '../spend.ts';
import type { AgentCli, Launch, WorkerLaunch } from '../types.ts';
import { spendIn, subagents, usageSchema } from './usage.ts';

/** Print the logs: OpenCode waits out a usage limit without an event, and only its log shows it. */
const STREAM = ['run', '--format=json', '--thinking', '--print-logs', '--log-level=ERROR'];
const MODEL_ERROR = /^timestamp=\S+ level=ERROR .*message="stream error".* small=false .*error\.error="(?:\w+: )?(.*)"/;

/**
 * A custom read-only agent, as the built-in plan agent can write through the shell. Agent rules override all others.
 */
const READER = 'cloop-supervisor';
const READ_ONLY = { mode: 'primary', permission: { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow' } };
const configSchema = z.looseObject({ agent: z.record(z.string(), z.unknown()).optional() });

export const opencode: AgentCli = {
  title: 'OpenCode',
  signIn: 'Run `opencode auth login`',
  install: 'npm install -g opencode-ai',
  permissions: {
    auto: 'edits files and runs commands unasked',
    ask: 'what your OpenCode settings allow, which by default is all within the project',
    full: 'edits files and runs commands unasked',
  },
  reportsCost: true,
  reportsAsItGoes: true,
  account: {
    // OpenCode asks for the provider, then offers that provider's sign-in methods.
    login: () => ({ args: ['auth', 'login'] }),
    logout: { args: ['auth', 'logout'] },
    async status(query) {
      const kinds = new Set(captures((await query('auth', 'list')).stdout, /^● .* (\w+)\s*$/gm));
      // OpenCode's free models and the providers in its config need no sign-in.
      if (kinds.size === 0) return UNKNOWN_ACCOUNT;
      if (!kinds.has('oauth')) return paidBy('api', "the API key of the model's provider");
      if (kinds.size === 1) return paidBy('subscription', "your subscription with the model's provider");
      return paidBy('unknown', "a subscription or an API key, depending on the model's provider");
    },
    models: async (query) => captures((await query('models')).stdout, /^(\S+\/\S+)$/gm),
  },
  headless: (request) => worker(request, STREAM),
  supervisor: ({ model, env }) => asReader([...STREAM, ...flag('model', model)], env),
  reader: () => new OpenCodeStream(),
  ui: { launch: (request) => worker(request, []) },
  subagents,
};

function worker({ model, permissions, readOnly, conversation, env }: WorkerLaunch, first: string[]): Launch {
  const args = [...first, ...flag('model', model), ...flag('session', conversation)];
  return readOnly ? asReader(args, env) : { args: permissions === 'ask' ? args : [...args, '--auto'] };
}

function asReader(args: string[], env: Env): Launch {
  const config = parseJson(env.OPENCODE_CONFIG_CONTENT ?? '', configSchema);
  const content = { ...config, agent: { ...config?.agent, [READER]: READ_ONLY } };
  return { args: [...args, `--agent=${READER}`], env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(content) } };
}

const part = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), sessionID: z.string(), part: z.object(shape) });

const eventSchema = z.discriminatedUnion('type', [
  part('step_start', {}),
  part('reasoning', { text: z.string() }),
  part('text', { text: z.string() }),
  part('tool_use', {
    tool: z.string(),
    state: z.object({
      input: argumentsSchema,
      output: z.string().catch(''),
      error: z.string().optional(),
      metadata: z.object({ sessionId: z.string() }).nullish().catch(null),
    }),
  }),
  part('step_finish', { reason: z.string(), ...usageSchema.shape }),
  z.object({
    type: z.literal('error'),
    sessionID: z.string(),
    error: z.object({
      name: z.string(),
      data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).optional(),
    }),
  }),
]);

class OpenCodeStream extends StreamReader {
  private step = { texts: [] as string[], calledTools: false, rejected: false };

  read(raw: unknown): StreamEvent[] {
    const event = eventSchema.safeParse(raw).data;
    if (!event) return [];
    if (!this.started) this.begin(event.sessionID);
    switch (event.type) {
      case 'step_start':
        this.outcome = null;
        this.step = { texts: [], calledTools: false, rejected: false };
        return [];
      case 'reasoning':
        return [{ kind: 'thinking', text: event.part.text }];
      case 'text':
        this.step.texts.push(event.part.text);
        return [{ kind: 'text', text: event.part.text }];
      case 'tool_use': {
        const { tool, state } = event.part;
        const rejected = state.error?.startsWith('The user rejected permission') ?? false;
        if (rejected) this.denied.add(tool);
        if (tool === 'task' && state.metadata) this.subagents.push(state.metadata.sessionId);
        this.step = { ...this.step, calledTools: true, rejected: this.step.rejected || rejected };
        const result = { text: state.error ?? state.output, failed: state.error !== undefined };
        return [toolCall(tool, state.input), { kind: 'tool_result', ...result }];
      }
      case 'step_finish': {
        const { reason } = event.part;
        this.spent = addSpend(this.spent ?? NO_SPEND, spendIn(event.part));
        // There is no final event. The turn ends with a step that calls no tool, or in which one was rejected.
        const last = this.step.rejected || (!this.step.calledTools && ['stop', 'length'].includes(reason));
        if (last && !this.outcome) this.finish(this.step.texts.join('\n'));
        return [];
      }
      case 'error': {
        const { name, data } = event.error;
        const text = data?.message ?? name;
        const fault = name === 'ProviderAuthError' ? 'sign_in' : undefined;
        // An overflow is not final: OpenCode compacts and continues, which takes longer than the exit grace period.
        if (name !== 'ContextOverflowError')
          this.outcome = outcomeOfError(opencode, { text, status: data?.statusCode, fault });
        return [{ kind: 'notice', text }];
      }
    }
  }

  override readStray(line: string): string {
    const text = MODEL_ERROR.exec(line)?.[1];
    if (!text) return line;
    // Leave a short-lived rate limit to OpenCode's own retries.
    if (faultOf({ text }) === 'limit' && !/rate.limit|too many/i.test(text)) {
      this.outcome = outcomeOfError(opencode, { text });
    }
    return text;
  }
}
