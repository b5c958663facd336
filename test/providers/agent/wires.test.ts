/** What real servers send and the mock model does not: replies in pieces, several calls at once, cached tokens. */
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../../src/providers/models/endpoint.ts';
import { configSchema } from '../../../src/state/model/config.ts';
import { agents } from '../../support/agents.ts';

/** Answers each request with the next list of events. */
async function serve(replies: { type?: string }[][]) {
  const server = createServer((_, response) => {
    const events = replies
      .shift()
      .map((each) => `${each.type ? `event: ${each.type}\n` : ''}data: ${JSON.stringify(each)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function workWith(provider: 'anthropic' | 'openai', options: object, ...replies: { type?: string }[][]) {
  const base_url = await serve(replies);
  const rig = agents({ provider, [provider]: { base_url, api_key_env: 'NO_SUCH_KEY', ...options } });
  return { ...rig, result: await rig.work() };
}

test('chat: calls in pieces, with one index or no id', async () => {
  const piece = (index, id, name, args) => ({
    choices: [{ delta: { tool_calls: [{ index, id, function: { name, arguments: args } }] } }],
  });
  const { result, read } = await workWith(
    'openai',
    {},
    [
      piece(0, 'one', 'write', '{"path":"a",'),
      piece(1, undefined, 'write', '{"path":"b","content":"2"}'),
      piece(0, undefined, undefined, '"content":"1"}'),
      piece(0, 'three', 'write', '{"path":"c","content":"3"}'),
      { choices: [{ finish_reason: 'stop' }] },
      {
        choices: [],
        usage: { prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 60 } },
      },
    ],
    [{ choices: [{ delta: { content: 'Done.' }, finish_reason: 'stop' }] }],
  );
  expect(['a', 'b', 'c'].map(read)).toEqual(['1', '2', '3']);
  expect(result).toMatchObject({ usage: { input_tokens: 100 }, cached_tokens: 60 });
});

test('anthropic: an error in mid-reply is retried, and cached tokens count as input', async () => {
  const usage = { input_tokens: 10, cache_creation_input_tokens: 30, cache_read_input_tokens: 60 };
  const start = { type: 'message_start', message: { usage } };
  const { result } = await workWith(
    'anthropic',
    {},
    [start, { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }],
    [
      start,
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      ...['Do', 'ne.'].map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
      { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 5 } },
    ],
  );
  expect(result).toMatchObject({ ending: { text: 'Done.' }, usage: { input_tokens: 200 }, cached_tokens: 120 });
});

test('responses: text is shown once, and a failure keeps its cause', async () => {
  const output = [{ type: 'message', content: [{ type: 'output_text', text: 'Done.' }] }];
  const usage = { input_tokens: 100, output_tokens: 5, input_tokens_details: { cached_tokens: 60 } };
  const { result, log } = await workWith('openai', { api: 'responses' }, [
    ...['Do', 'ne.'].map((delta) => ({ type: 'response.output_text.delta', delta })),
    { type: 'response.completed', response: { status: 'completed', output, usage } },
  ]);
  expect(result).toMatchObject({ ending: { text: 'Done.' }, cached_tokens: 60 });
  expect((await log()).text.trim()).toBe('Done.');

  const error = { code: 'insufficient_quota', message: 'No quota' };
  const broke = await workWith('openai', { api: 'responses' }, [{ type: 'response.failed', response: { error } }]);
  expect(broke.result.ending).toMatchObject({
    refusal: { kind: 'auth', message: expect.stringContaining('No quota') },
  });
});

test.each([
  ['anthropic', {}, { type: 'content_block_delta', index: 0, delta: { type: 'input_json_delta', partial_json: 'x' } }],
  ['openai', { api: 'responses' }, { type: 'response.function_call_arguments.delta', delta: 'x' }],
  ['openai', { api: 'chat' }, { choices: [{ delta: { tool_calls: [{ index: 0, function: { arguments: 'x' } }] } }] }],
])('%s %j: a model that is writing a long tool call is not silent', async (provider, options, piece) => {
  const config = configSchema.parse({ [provider]: { base_url: await serve([[piece, piece, piece]]), ...options } });
  const wire = await connect(config, provider, undefined);
  const request = { model: 'm', system: '', prompt: '', tools: [], exchanges: [] };
  const heard = [];
  const onText = (kind, text) => kind === 'text' && heard.push(text);
  await wire.stream(request, { text: '', calls: [] }, onText, new AbortController().signal);
  expect(heard).toEqual(['', '', '']);
});
