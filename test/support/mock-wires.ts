/** How the mock model reads and writes each vendor's streaming protocol, and names each CLI's tools. */
import type { Step } from './mock-model.ts';

/** Arguments in a string make a free-form call. */
export interface Call {
  name: string;
  /** Only the Responses API groups its tools. */
  namespace?: string;
  args: unknown;
}

interface Reply {
  model: string;
  think?: string;
  say?: string;
  call?: Call;
  truncated?: boolean;
  declined?: boolean;
}

interface Wire {
  /** The conversation so far, as the user's texts and a `RESULT` for each tool result. */
  history(body): (string | symbol)[];
  reply(reply: Reply, send: (data: object | string, event?: string) => void): void;
  numericCodes?: boolean;
}

export const RESULT = Symbol('tool result');
export const TOKENS = { in: 1000, out: 50, total: 1050 };

let serial = 0;
const newId = (prefix: string) => `${prefix}_mock${Date.now().toString(36)}${++serial}`;
const parts = (content) => (typeof content === 'string' ? [{ text: content }] : (content ?? []));
const userTexts = (message) => (message.role === 'user' ? parts(message.content).map((part) => part.text) : []);

const anthropic: Wire = {
  history: (body) =>
    body.messages
      .filter((message) => message.role === 'user')
      .flatMap((message) => parts(message.content))
      .map((part) => (part.type === 'tool_result' ? RESULT : part.text)),
  reply({ model, think, say, call, truncated, declined }, send) {
    const event = (type: string, rest = {}) => send({ type, ...rest }, type);
    let index = 0;
    const block = (content_block: object, ...deltas: object[]) => {
      event('content_block_start', { index, content_block });
      for (const delta of deltas) event('content_block_delta', { index, delta });
      event('content_block_stop', { index: index++ });
    };
    const usage = { input_tokens: TOKENS.in, output_tokens: 1 };
    event('message_start', {
      message: { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], stop_reason: null, usage },
    });
    if (think) {
      block(
        { type: 'thinking', thinking: '', signature: '' },
        { type: 'thinking_delta', thinking: think },
        { type: 'signature_delta', signature: 'bW9jaw==' },
      );
    }
    if (say) block({ type: 'text', text: '' }, { type: 'text_delta', text: say });
    if (call) {
      block(
        { type: 'tool_use', id: newId('toolu'), name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call.args) },
      );
    }
    const stop_reason = declined ? 'refusal' : truncated ? 'max_tokens' : call ? 'tool_use' : 'end_turn';
    event('message_delta', { delta: { stop_reason }, usage: { output_tokens: TOKENS.out } });
    event('message_stop');
  },
};

const responses: Wire = {
  history: (body) => body.input.flatMap((item) => (item.type?.endsWith('_call_output') ? RESULT : userTexts(item))),
  reply({ think, say, call, truncated, declined }, send) {
    const event = (type: string, rest: object) => send({ type, ...rest }, type);
    const id = newId('resp');
    const output: object[] = [];
    const done = (item: object) => event('response.output_item.done', { output_index: output.push(item) - 1, item });
    event('response.created', { response: { id } });
    if (think) done({ type: 'reasoning', id: newId('rs'), summary: [{ type: 'summary_text', text: think }] });
    const part = declined ? { type: 'refusal', refusal: say } : { type: 'output_text', text: say };
    if (say) done({ type: 'message', id: newId('msg'), role: 'assistant', content: [part] });
    if (call) {
      const kind =
        typeof call.args === 'string'
          ? { type: 'custom_tool_call', input: call.args }
          : { type: 'function_call', arguments: JSON.stringify(call.args) };
      done({ ...kind, call_id: newId('call'), name: call.name, namespace: call.namespace });
    }
    const status = truncated ? 'incomplete' : 'completed';
    const usage = { input_tokens: TOKENS.in, output_tokens: TOKENS.out, total_tokens: TOKENS.total };
    event(`response.${status}`, { response: { id, status, output, usage } });
  },
};

const chat: Wire = {
  history: (body) => body.messages.flatMap((message) => (message.role === 'tool' ? RESULT : userTexts(message))),
  reply({ model, think, say, call, truncated, declined }, send) {
    const head = { id: newId('chatcmpl'), object: 'chat.completion.chunk', created: 0, model };
    const chunk = (delta: object, finish_reason = null, rest = {}) =>
      send({ ...head, choices: [{ index: 0, delta, finish_reason }], ...rest });
    chunk({ role: 'assistant' });
    if (think) chunk({ reasoning_content: think });
    if (say) chunk(declined ? { refusal: say } : { content: say });
    if (call) {
      const invoked = { name: call.name, arguments: JSON.stringify(call.args) };
      chunk({ tool_calls: [{ index: 0, id: newId('call'), type: 'function', function: invoked }] });
    }
    const usage = { prompt_tokens: TOKENS.in, completion_tokens: TOKENS.out, total_tokens: TOKENS.total };
    chunk({}, truncated ? 'length' : call ? 'tool_calls' : 'stop', { usage });
    send('[DONE]');
  },
};

const google: Wire = {
  numericCodes: true,
  history: (body) =>
    body.contents
      .filter((content) => content.role === 'user')
      .flatMap((content) => content.parts)
      .map((part) => (part.functionResponse ? RESULT : part.text)),
  reply({ think, say, call, truncated }, send) {
    const said = [think && { text: think, thought: true }, say && { text: say }, call && { functionCall: call }];
    const content = { role: 'model', parts: said.filter(Boolean) };
    send({
      candidates: [{ index: 0, content, finishReason: truncated ? 'MAX_TOKENS' : 'STOP' }],
      usageMetadata: { promptTokenCount: TOKENS.in, candidatesTokenCount: TOKENS.out, totalTokenCount: TOKENS.total },
    });
  },
};

const ROUTES = {
  '/messages': anthropic,
  '/responses': responses,
  '/chat/completions': chat,
  ':streamGenerateContent': google,
};

export function wireFor(path: string): Wire | undefined {
  return Object.entries(ROUTES).find(([ending]) => path.endsWith(ending))?.[1];
}

export function toolNames(body): string[] {
  const names = (tools) =>
    tools.flatMap((tool) => {
      const nested = tool.tools ?? tool.functionDeclarations;
      return nested ? names(nested) : (tool.name ?? tool.function?.name ?? tool.custom?.name ?? tool.type);
    });
  // Codex lists its tools in an input item.
  return names(body.tools ?? body.input?.flatMap((item) => item.tools ?? []) ?? []);
}

/** Turns a step into a call of whichever tool this CLI offers. */
export function toolCall(step: Step, tools: string[], cwd?: string): Call | undefined {
  if (step.tool) return step.tool;
  if (step.json && tools.includes('StructuredOutput')) return { name: 'StructuredOutput', args: step.json };
  const choices = step.shell ? shellTools(step) : step.write && writeTools(step.write, cwd);
  if (!choices) return undefined;
  if (tools.includes('exec')) {
    // Codex's code mode: one free-form tool, whose input is JavaScript that calls the real ones.
    const { name, args } = toolCall(step, ['apply_patch', 'exec_command'], cwd);
    return { name: 'exec', args: `text(await tools.${name}(${JSON.stringify(args)}));` };
  }
  const names = Object.keys(choices);
  const name = names.find((candidate) => tools.includes(candidate)) ?? names[0];
  return { name, args: choices[name] };
}

function shellTools({ shell, escalate }: Step) {
  const described = { command: shell, description: 'Run a command' };
  const escalation = escalate && { sandbox_permissions: 'require_escalated', justification: 'The mock asks.' };
  return {
    Bash: described,
    bash: described,
    run_shell_command: described,
    exec_command: { cmd: shell, ...escalation },
  };
}

function writeTools({ path, content }: Step['write'], cwd?: string) {
  const file = cwd ? `${cwd}/${path}` : path;
  const added = content.replace(/\n$/, '').replace(/^/gm, '+');
  const patch = `*** Begin Patch\n*** Add File: ${path}\n${added}\n*** End Patch\n`;
  return {
    Write: { file_path: file, content },
    write_file: { file_path: file, content },
    create: { path: file, file_text: content },
    write: { filePath: file, content },
    apply_patch: patch,
    exec_command: { cmd: `apply_patch <<'PATCH'\n${patch}PATCH` },
  };
}
