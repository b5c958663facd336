/** The Gemini CLI adapter: its arguments, account commands and event stream. */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { captures, UNKNOWN_ACCOUNT } from '../account-status.ts';
import { outcomeOfError } from '../errors.ts';
import { flag } from '../flag.ts';
import type { StreamEvent } from '../reader.ts';
import { argumentsSchema, StreamReader, toolCall } from '../reader.ts';
import { count, spendOf, sumTokens } from '../spend.ts';
import type { AgentCli, Permissions, WorkerLaunch } from '../types.ts';
import { record, withThinking } from './record.ts';

/** Without `--skip-trust`, Gemini CLI refuses to run headless in an untrusted folder. */
const STREAM = ['--output-format=stream-json', '--skip-trust'];
const MODES: Record<Permissions, string> = { auto: 'yolo', ask: 'default', full: 'yolo' };

/** A policy that allows only reading. Plan mode is not enough: when headless, the model can leave it without asking. */
const READ_ONLY = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999
`;

export const gemini: AgentCli = {
  title: 'Gemini CLI',
  signIn: 'Run `gemini` and type /auth, or check GEMINI_API_KEY',
  install: 'npm install -g @google/gemini-cli',
  permissions: {
    auto: 'edits files and runs commands unasked',
    ask: 'only what your Gemini policies allow',
    full: 'edits files and runs commands unasked',
  },
  reportsCost: false,
  reportsAsItGoes: true,
  // Gemini CLI signs in and out through its UI, and has no status command.
  account: {
    login: (method) => ({
      args: [],
      env: method === 'device' ? { NO_BROWSER: 'true' } : {},
      hint: 'Sign in when it asks, or type /auth. Then type /quit.',
    }),
    logout: { args: [], hint: 'Type /auth signout, then /quit.' },
    async status(_, env) {
      const key = ['GEMINI_API_KEY', 'GOOGLE_API_KEY'].find((name) => env[name]);
      return key
        ? { ...UNKNOWN_ACCOUNT, route: 'api', text: `the API key in ${key}, unless it is set to sign in` }
        : UNKNOWN_ACCOUNT;
    },
    models: async (query) => captures((await query('--list-models')).stdout, /^(\S+) \(.*\)$/gm),
  },
  headless: (request) => ({ args: [...STREAM, ...workerArgs(request)] }),
  supervisor: ({ model, folder }) => ({ args: [...STREAM, ...flag('model', model), ...readOnlyArgs(folder)] }),
  reader: () => new GeminiStream(),
  ui: { launch: (request) => ({ args: ['--skip-trust', ...workerArgs(request)] }) },
  record,
};

function workerArgs({ model, permissions, readOnly, folder, conversation }: WorkerLaunch): string[] {
  const mode = readOnly ? readOnlyArgs(folder) : [`--approval-mode=${MODES[permissions]}`];
  return [...flag('model', model), ...mode, ...flag('resume', conversation)];
}

function readOnlyArgs(folder: string): string[] {
  const policy = join(folder, 'read-only.toml');
  writeFileSync(policy, READ_ONLY);
  return ['--approval-mode=default', `--policy=${policy}`];
}

const errorSchema = z.object({ type: z.string().catch(''), message: z.string() }).nullish();
const tokensSchema = z.object({ input_tokens: count, output_tokens: count, total_tokens: count, cached: count });

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string() }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_id: z.string(), tool_name: z.string(), parameters: argumentsSchema }),
  z.object({ type: z.literal('tool_result'), tool_id: z.string(), output: z.string().catch(''), error: errorSchema }),
  z.object({ type: z.literal('error'), severity: z.string(), message: z.string() }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error: errorSchema,
    stats: z
      .object({ models: z.record(z.string(), tokensSchema) })
      .nullish()
      .catch(null),
  }),
]);
type Event = z.infer<typeof eventSchema>;

class GeminiStream extends StreamReader {
  private readonly tools = new Map<string, string>();
  /** The message being streamed. It is complete when another kind of event arrives. */
  private partialMessage = '';
  private lastMessage = '';
  private error = 'it gave no reason';

  read(raw: unknown): StreamEvent[] {
    const event = eventSchema.safeParse(raw).data;
    if (!event) return [];
    if (event.type === 'message') {
      this.partialMessage += event.content;
      return [];
    }
    const text = this.partialMessage;
    [this.lastMessage, this.partialMessage] = [this.lastMessage + text, ''];
    return [...(text ? [{ kind: 'text' as const, text }] : []), ...this.readOther(event)];
  }

  private readOther(event: Exclude<Event, { type: 'message' }>): StreamEvent[] {
    switch (event.type) {
      case 'init':
        this.begin(event.session_id);
        return [];
      case 'tool_use':
        this.lastMessage = '';
        this.tools.set(event.tool_id, event.tool_name);
        return [toolCall(event.tool_name, event.parameters)];
      case 'tool_result':
        if (event.error?.type === 'policy_violation') this.denied.add(this.tools.get(event.tool_id) ?? 'a tool');
        return [{ kind: 'tool_result', text: event.error?.message ?? event.output, failed: Boolean(event.error) }];
      case 'error':
        if (event.severity === 'error') this.error = event.message;
        return [{ kind: 'notice', text: event.message }];
      case 'result': {
        const used = Object.entries(event.stats?.models ?? {}).map(
          ([model, { input_tokens: input, output_tokens: output, total_tokens: total, cached }]) =>
            withThinking({ input, cached, output, total }, model),
        );
        if (used.some(({ input }) => input > 0)) this.spent = spendOf(sumTokens(used), null);
        const fault = event.error?.type.endsWith('QuotaError') ? 'limit' : undefined;
        if (event.status === 'success') this.finish(this.lastMessage);
        else this.outcome = outcomeOfError(gemini, { text: event.error?.message ?? this.error, fault });
        return [];
      }
    }
  }
}
