/** The Cursor CLI adapter: its arguments, account commands and event stream. */

import * as z from 'zod';
import { captures, paidBy, SIGNED_OUT, UNKNOWN_ACCOUNT } from './account-status.ts';
import { outcomeOfError } from './errors.ts';
import { flag } from './flag.ts';
import type { StreamEvent } from './reader.ts';
import { argumentsSchema, knownItems, StreamReader, toolCall } from './reader.ts';
import { count, spendOf } from './spend.ts';
import type { AgentCli, Permissions, WorkerLaunch } from './types.ts';

const STREAM = ['--print', '--output-format=stream-json', '--trust'];
const MODES: Record<Permissions, string[]> = { auto: ['--force'], ask: [], full: ['--force', '--sandbox=disabled'] };
const READ_ONLY = ['--mode=ask'];

export const cursor: AgentCli = {
  title: 'Cursor',
  signIn: 'Run `cursor-agent login`, or check CURSOR_API_KEY',
  install: 'curl https://cursor.com/install -fsS | bash',
  permissions: {
    auto: 'edits files and runs commands unasked',
    ask: 'only what your Cursor settings allow',
    full: 'everything, with no sandbox',
  },
  reportsCost: false,
  reportsAsItGoes: false,
  failsOnStderr: true,
  account: {
    login: (method) => ({ args: ['login'], env: method === 'device' ? { NO_OPEN_BROWSER: '1' } : {} }),
    logout: { args: ['logout'] },
    async status(query, env) {
      if (env.CURSOR_API_KEY) return paidBy('subscription', 'the Cursor plan of the key in CURSOR_API_KEY');
      const { ok, stdout, stderr } = await query('status');
      if (/not (logged in|authenticated)/i.test(stdout + stderr)) return SIGNED_OUT;
      return ok && /logged in|authenticated/i.test(stdout)
        ? paidBy('subscription', 'your Cursor plan')
        : UNKNOWN_ACCOUNT;
    },
    models: async (query) => captures((await query('models')).stdout, /^\s*([\w.-]+) - /gm),
  },
  headless: (request) => ({ args: [...STREAM, ...workerArgs(request)] }),
  supervisor: ({ model }) => ({ args: [...STREAM, ...flag('model', model), ...READ_ONLY] }),
  reader: () => new CursorStream(),
  ui: { launch: (request) => ({ args: workerArgs(request) }) },
};

function workerArgs({ model, permissions, readOnly, conversation }: WorkerLaunch): string[] {
  return [...flag('model', model), ...(readOnly ? READ_ONLY : MODES[permissions]), ...flag('resume', conversation)];
}

/** A tool call. The key in `result` is `success`, `rejected`, or the name of a failure. */
const callSchema = z.object({ args: argumentsSchema, result: z.record(z.string(), z.unknown()).catch({}) });
const printedSchema = z.object({ stdout: z.string() });

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('system'), subtype: z.literal('init'), session_id: z.string() }),
  z.object({
    type: z.literal('assistant'),
    message: z.object({ content: knownItems(z.object({ text: z.string() })) }),
  }),
  z.object({ type: z.literal('tool_call'), subtype: z.string(), tool_call: argumentsSchema }),
  z.object({
    type: z.literal('result'),
    is_error: z.boolean(),
    result: z.string().catch(''),
    usage: z
      .object({ inputTokens: count, outputTokens: count, cacheReadTokens: count, cacheWriteTokens: count })
      .nullish(),
  }),
]);

class CursorStream extends StreamReader {
  /** The last message. Cursor's `result` cannot be used for this: it joins all messages without a separator. */
  private lastMessage: string | null = null;

  read(raw: unknown): StreamEvent[] {
    const event = eventSchema.safeParse(raw).data;
    switch (event?.type) {
      case 'system':
        this.begin(event.session_id);
        return [];
      case 'assistant':
        this.lastMessage = event.message.content.map(({ text }) => text).join('');
        return [{ kind: 'text', text: this.lastMessage }];
      case 'tool_call':
        return this.readCall(event.tool_call, event.subtype === 'started');
      case 'result':
        if (event.usage) {
          const { inputTokens, outputTokens: output, cacheReadTokens: cached, cacheWriteTokens: written } = event.usage;
          this.spent = spendOf({ input: inputTokens + cached + written, cached, written, output }, null);
        }
        if (event.is_error) this.outcome = outcomeOfError(cursor, { text: event.result });
        else this.finish(this.lastMessage ?? event.result);
        return [];
      case undefined:
        return [];
    }
  }

  private readCall(fields: Record<string, unknown>, starting: boolean): StreamEvent[] {
    const key = Object.keys(fields).find((name) => name.endsWith('ToolCall'));
    const call = key && callSchema.safeParse(fields[key]).data;
    if (!call) return [];
    const name = key.replace(/ToolCall$/, '');
    if (starting) return [toolCall(name, call.args)];
    if ('rejected' in call.result) this.denied.add(name);
    const failed = !('success' in call.result);
    const text = failed ? JSON.stringify(call.result) : printedSchema.safeParse(call.result.success).data?.stdout;
    return [{ kind: 'tool_result', text: text ?? '', failed }];
  }
}
