import * as z from 'zod';
import { CloopError, codeOf, invalid, messageOf } from '../../../../../state/model/common/errors.ts';
import { trimMiddle } from '../../../../../state/model/common/text.ts';
import { agentGuard } from '../../../../paths.ts';
import { argumentsOf, type ToolCall, type ToolResult, type ToolSpec } from '../../wires/types.ts';
import { CHARS_PER_TOKEN } from '../conversation.ts';
import type { AgentOptions, AgentRequest } from '../types.ts';
import { edit, read, write } from './files.ts';
import { search } from './search.ts';
import { shell } from './shell.ts';
import type { Tool, ToolContext } from './tool.ts';

export const READING_TOOLS = [read, search];
export const WORKING_TOOLS = [read, search, edit, write, shell];

const LONGEST_RESULT = 40_000;
/** The share of the context that one result may fill. */
const RESULT_SHARE = 0.2;
/** Characters allowed beyond `room`, for a tool's own note about what it omitted. */
const MARGIN = 2500;

/** Runs a model's tool calls. An invalid call returns an error result, so that the model can correct it. */
export class Toolbox {
  readonly specs: ToolSpec[];
  readonly #context: ToolContext;

  constructor(
    { config, redactor }: AgentOptions,
    private readonly request: AgentRequest,
  ) {
    const { exec, env, pane, signal, tools, backend } = request;
    const { context_tokens, api_key_env } = config[backend];
    this.specs = tools.map(specOf);
    this.#context = {
      exec,
      env: { [api_key_env]: undefined, ...exec.env, ...env },
      pane,
      signal,
      guard: agentGuard(exec.dir),
      // Redact line by line, so that a multi-line secret does not shift the line numbers.
      redact: (text) => text.replace(/.+/g, (line) => redactor.text(line)),
      room: Math.min(LONGEST_RESULT, Math.floor(context_tokens * CHARS_PER_TOKEN * RESULT_SHARE)),
    };
  }

  /** Rejects only on abort or on a bug. */
  async use(call: ToolCall): Promise<ToolResult> {
    const { observer, signal } = this.request;
    signal.throwIfAborted();
    try {
      return await this.#run(call);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof CloopError) && codeOf(error) === undefined) throw error;
      const result = { text: messageOf(error), failed: true };
      observer?.show({ kind: 'tool_result', ...result });
      return result;
    }
  }

  async #run(call: ToolCall): Promise<ToolResult> {
    const { tools, observer, consent } = this.request;
    const tool = tools.find(({ name }) => name === call.name);
    const given = argumentsOf(call);
    const parsed = tool?.schema.safeParse(given && withoutNulls(given));
    observer?.show({
      kind: 'tool',
      name: call.name,
      subject: tool && parsed?.success ? tool.subject(parsed.data) : '',
    });
    if (!tool || !parsed)
      throw invalid(`There is no such tool. Use one of: ${tools.map(({ name }) => name).join(', ')}.`);
    if (!given) throw invalid('The arguments are not a JSON object. Call the tool again.');
    if (!parsed.success) throw invalid(`The arguments are wrong.\n${z.prettifyError(parsed.error)}`);

    const proposal = tool.proposal?.(parsed.data);
    if (proposal !== undefined && consent && !(await consent(tool.name, proposal))) {
      throw invalid('Permission was denied, and nothing was done.');
    }
    const returned = await tool.run(parsed.data, this.#context);
    const { text, failed } = typeof returned === 'string' ? { text: returned, failed: false } : returned;
    const result = { text: trimMiddle(this.#context.redact(text), this.#context.room + MARGIN), failed };
    if (!tool.live) observer?.show({ kind: 'tool_result', ...result });
    else if (failed) observer?.show({ kind: 'tool_result', text: text.slice(text.lastIndexOf('\n') + 1), failed });
    return result;
  }
}

function specOf({ name, description, schema }: Tool): ToolSpec {
  const { $schema: _, ...shape } = z.toJSONSchema(schema, { io: 'input' });
  return { name, description, schema: shape };
}

/** Many models write null for an argument that they mean to leave out. */
function withoutNulls(args: object): object {
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}
