// A scripted ACP agent. It plays the JSON script in the file named by its argument, and logs what it hears beside it.
import { execSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const file = process.argv[2];
const script = JSON.parse(readFileSync(file, 'utf8'));
const sessionId = 'session/1';
const log = (entry) => appendFileSync(`${file}.log`, `${JSON.stringify(entry)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (update, id = sessionId) => send({ method: 'session/update', params: { sessionId: id, update } });
const OPTIONS = ['allow_always', 'allow_once', 'reject_always', 'reject_once'].map((kind) => ({
  optionId: kind,
  name: kind,
  kind,
}));

const answers = new Map();
let onCancel = () => {};
let calls = 0;

async function useTool({ tool, ask, sh, output = '' }) {
  const toolCall = { toolCallId: `call-${++calls}`, title: 'A tool', ...tool };
  update({ sessionUpdate: 'tool_call', status: 'pending', ...toolCall });
  const answer =
    ask &&
    (await new Promise((resolve) => {
      answers.set(toolCall.toolCallId, resolve);
      const params = { sessionId, toolCall: { toolCallId: toolCall.toolCallId }, options: OPTIONS };
      send({ id: toolCall.toolCallId, method: 'session/request_permission', params });
    }));
  const allowed = !ask || answer.outcome.optionId?.startsWith('allow');
  if (allowed && sh) execSync(sh);
  update({
    sessionUpdate: 'tool_call_update',
    toolCallId: toolCall.toolCallId,
    status: allowed ? 'completed' : 'failed',
    content: [{ type: 'content', content: { type: 'text', text: allowed ? output : 'Denied' } }],
  });
}

/** Gives the reply of the first step that has one. */
async function play(steps = []) {
  for (const step of steps) {
    if (step.say) update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: step.say } });
    if (step.think) update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: step.think } });
    if (step.update) update(step.update, step.session);
    if (step.tool) await useTool(step);
    if (step.together) await Promise.all(step.together.map(useTool));
    if (step.stdout) process.stdout.write(`${step.stdout}\n`);
    if (step.stderr) process.stderr.write(`${step.stderr}\n`);
    if (step.exit !== undefined) process.exit(step.exit);
    if (step.hang === 'deaf') await new Promise(() => setInterval(() => {}, 1000));
    if (step.hang) await new Promise((resolve) => (onCancel = resolve));
    if (step.result || step.error) return { result: step.result, error: step.error };
  }
}

const RESULTS = {
  initialize: { protocolVersion: 1, agentCapabilities: { loadSession: true }, agentInfo: { version: '1.2.3' } },
  'session/new': { sessionId, ...script.settings },
  'session/prompt': { stopReason: 'end_turn' },
};

log({ method: 'start', pid: process.pid, variable: process.env.ACP_TEST });
createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  log(method ? { method, params } : { method: 'answer', option: result.outcome.optionId ?? 'cancelled' });
  if (!method) return answers.get(id)(result);
  if (method === 'session/cancel') return onCancel();
  const when = Object.keys(script.when ?? {}).find((words) => params.prompt?.[0].text.includes(words));
  send({ id, ...((await play(when ? script.when[when] : script[method])) ?? { result: RESULTS[method] ?? {} }) });
  await play(script[`after ${method}`]);
});
