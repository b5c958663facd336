/** How each agent CLI speaks, for the contract suites. Cursor's events follow its docs; the others were recorded. */
import { agents, setEnv } from '../support/agents.ts';

export const ID = '11111111-2222-4333-8444-555555555555';
export const RESET = '2030-03-17T17:46:40.000Z';

const STATUSES = { auth: 401, limit: 429, unavailable: 503, setup: 404, crashed: 400 };
const WORDS = {
  auth: 'invalid API key',
  limit: 'You have hit your usage limit|1900000000',
  unavailable: 'The model is overloaded',
  setup: 'The model `m` does not exist',
  crashed: 'The prompt is too long',
};

const fromClaude = (id: string, ...content: object[]) => ({ type: 'assistant', message: { id, content } });
const claudecode = {
  resume: `--resume=${ID}`,
  readOnly: '--tools=Read,Grep,Glob',
  unasked: '--permission-mode=acceptEdits',
  open: [{ type: 'system', subtype: 'init', session_id: ID }],
  say: (text) => [fromClaude('m1', { type: 'text', text })],
  tool: (command, content) => [
    fromClaude('m2', { type: 'tool_use', name: 'Bash', input: { command } }),
    { type: 'user', message: { content: [{ type: 'tool_result', content }] } },
  ],
  warn: () => [{ type: 'rate_limit_event', rate_limit_info: { status: 'allowed_warning' } }],
  finish: (result) => [
    {
      ...{ type: 'result', subtype: 'success', is_error: false, result, total_cost_usd: 0.5 },
      modelUsage: { m: { inputTokens: 60, cacheReadInputTokens: 40, outputTokens: 7 } },
    },
  ],
  fail: (result, api_error_status) => [
    { type: 'result', subtype: 'success', is_error: true, result, api_error_status },
  ],
};

const codex = {
  resume: ID,
  readOnly: '--sandbox=read-only',
  unasked: 'approval_policy="never"',
  open: [{ type: 'thread.started', thread_id: ID }],
  say: (text) => [{ type: 'item.completed', item: { type: 'agent_message', text } }],
  tool: (command, aggregated_output) =>
    ['item.started', 'item.completed'].map((type) => ({
      type,
      item: {
        type: 'command_execution',
        command: `/bin/bash -lc '${command}'`,
        aggregated_output,
        status: 'completed',
      },
    })),
  warn: (message) => [{ type: 'error', message: `Reconnecting... 1/5 (${message})` }],
  finish: () => [{ type: 'turn.completed', usage: { input_tokens: 100, cached_input_tokens: 40, output_tokens: 7 } }],
  fail: (text, status) => [{ type: 'turn.failed', error: { message: `unexpected status ${status}: ${text}` } }],
};

const copilotTotal = {
  type: 'session.shutdown',
  timestamp: '2100-01-01T00:00:00Z',
  data: { modelMetrics: { m: { usage: { inputTokens: 100, cacheReadTokens: 40, outputTokens: 7 } } } },
};
const copilot = {
  resume: `--resume=${ID}`,
  readOnly: '--available-tools=view,grep,rg,glob',
  unasked: '--allow-all-tools',
  files: { [`home/.copilot/session-state/${ID}/events.jsonl`]: `${JSON.stringify(copilotTotal)}\n` },
  open: [{ type: 'user.message', data: {} }],
  say: (content) => [{ type: 'assistant.message', data: { content } }],
  tool: (command, content) => [
    { type: 'tool.execution_start', data: { toolCallId: 'c', toolName: 'bash', arguments: { command } } },
    { type: 'tool.execution_complete', data: { toolCallId: 'c', success: true, result: { content } } },
  ],
  warn: (message) => [{ type: 'session.warning', data: { message } }],
  finish: () => [{ type: 'result', sessionId: ID, exitCode: 0 }],
  fail: (message, statusCode) => [
    { type: 'session.error', data: { errorType: 'query', message, statusCode } },
    { type: 'result', sessionId: ID, exitCode: 1 },
  ],
};

const cursor = {
  resume: `--resume=${ID}`,
  readOnly: '--mode=ask',
  unasked: '--force',
  open: [{ type: 'system', subtype: 'init', session_id: ID }],
  say: (text) => [{ type: 'assistant', message: { content: [{ type: 'text', text }] } }],
  tool: (command, stdout) =>
    ['started', 'completed'].map((subtype) => ({
      ...{ type: 'tool_call', subtype },
      tool_call: { shellToolCall: { args: { command }, result: { success: { stdout } } } },
    })),
  warn: () => [],
  finish: (text) => [
    {
      ...{ type: 'result', is_error: false, result: `Looking.${text}` },
      usage: { inputTokens: 60, cacheReadTokens: 40, outputTokens: 7 },
    },
  ],
  fail: (text) => [`Error: ${text}`],
};

const gemini = {
  resume: `--resume=${ID}`,
  readOnly: '--policy=',
  unasked: '--approval-mode=yolo',
  open: [{ type: 'init', session_id: ID }],
  say: (text) => [text.slice(0, 3), text.slice(3)].map((content) => ({ type: 'message', role: 'assistant', content })),
  tool: (command, output) => [
    { type: 'tool_use', tool_id: 'c', tool_name: 'run_shell_command', parameters: { command } },
    { type: 'tool_result', tool_id: 'c', status: 'success', output },
  ],
  warn: (message) => [{ type: 'error', severity: 'warning', message }],
  finish: () => [
    {
      type: 'result',
      status: 'success',
      stats: { models: { m: { input_tokens: 100, cached: 40, output_tokens: 7 } } },
    },
  ],
  fail: (text) => [{ type: 'result', status: 'error', error: { type: 'Error', message: `[API Error: ${text}]` } }],
};

const part = (type: string, fields = {}) => ({ type, sessionID: ID, part: fields });
const tokens = { input: 60, output: 5, reasoning: 2, cache: { read: 40, write: 0 } };
const opencode = {
  resume: `--session=${ID}`,
  readOnly: '--agent=cloop-supervisor',
  unasked: '--auto',
  open: [part('step_start')],
  say: (text) => [part('text', { text })],
  tool: (command, output) => [
    part('tool_use', { tool: 'bash', state: { input: { command }, output } }),
    part('step_start'),
  ],
  warn: () => [],
  finish: () => [part('step_finish', { reason: 'stop', cost: 0.5, tokens })],
  fail: (message, statusCode) => [
    { type: 'error', sessionID: ID, error: { name: 'APIError', data: { message, statusCode } } },
  ],
};

export const DIALECTS = { claudecode, codex, copilot, cursor, gemini, opencode };

/** A whole turn, in which a tool prints and the CLI warns of a limit that has not been reached. */
export function turn(name: string, text: string) {
  const { open, say, tool, warn, finish } = DIALECTS[name];
  const noise = [`Warning: ${WORDS.limit}`, ...warn(WORDS.limit), { type: 'hologram' }];
  return [...open, ...say('Looking.'), ...tool('cat notes', WORDS.limit), ...noise, ...say(text), ...finish(text)];
}

export function failure(name: string, kind: string) {
  return [...DIALECTS[name].open, ...DIALECTS[name].fail(WORDS[kind], STATUSES[kind])];
}

/** A CLI that keeps what it was given, runs `before`, prints these events and lines, and runs `after`. */
export function scripted(name: string, lines: unknown[], { before = '', after = '', worker = {} } = {}) {
  const rig = agents(
    { provider: name, model: 'm', [name]: { binary: './cli', args: ['--mine'] }, worker },
    {
      cli: `#!/bin/sh\nprintf '%s\\n' "$@" >args.txt; [ -t 0 ] || cat >prompt.txt\n${before}\ncat lines.txt\n${after}\n`,
      'lines.txt': lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join(''),
      ...DIALECTS[name].files,
    },
  );
  setEnv({ HOME: `${rig.root}/home`, CLAUDE_CONFIG_DIR: undefined, CODEX_HOME: undefined, COPILOT_HOME: undefined });
  return { ...rig, args: () => rig.read('args.txt').split('\n') };
}
