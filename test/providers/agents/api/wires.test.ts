/** What real servers send and the mock model does not: replies in pieces, several calls at once, cached tokens. */
import { expect, test } from 'vitest';
import { connect } from '../../../../src/providers/agents/api/endpoint.ts';
import { configSchema } from '../../../../src/state/model/config/config.ts';
import { chatReply, inOrder, serve, workWith } from '../../../support/scripted-api.ts';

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
  expect(result).toMatchObject({
    ending: { text: 'Done.' },
    usage: { input_tokens: 200 },
    cached_tokens: 120,
    cache_write_tokens: 60,
  });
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
  const config = configSchema.parse({
    [provider]: { base_url: (await serve(inOrder([piece, piece, piece]))).url, ...options },
  });
  const wire = await connect(config, provider, undefined);
  const request = { model: 'm', system: '', prompt: '', tools: [], exchanges: [] };
  const heard = [];
  const onText = (kind, text) => kind === 'text' && heard.push(text);
  await wire.stream(request, { text: '', calls: [] }, onText, new AbortController().signal);
  expect(heard).toEqual(['', '', '']);
});

test('chat: reasoning goes back as it came', async () => {
  const delta = (fields) => ({ choices: [{ delta: fields }] });
  const block = { type: 'reasoning.text', format: 'f1', index: 0 };
  const sealed = { type: 'reasoning.encrypted', data: 'c2VhbGVk', index: 0 };
  const signed = { google: { thought_signature: 'c2ln' } };
  const listing = { name: 'read', arguments: '{"path":"."}' };
  const { requests } = await workWith(
    'openai',
    {},
    [
      delta({ reasoning_content: 'Look ', reasoning_details: [{ ...block, text: 'Look ' }] }),
      delta({ reasoning_content: 'first.', reasoning_details: [{ ...block, text: 'first.', signature: null }] }),
      delta({ reasoning_content: null, reasoning_details: [{ ...block, signature: 'abc' }, sealed] }),
      delta({ tool_calls: [{ id: 'one', function: listing, extra_content: signed }] }),
      delta({ tool_calls: [{ id: 'two', function: listing }], extra_content: signed }),
      { choices: [{ finish_reason: 'tool_calls' }] },
    ],
    chatReply({ tool_calls: [{ id: 'three', function: listing }] }),
    chatReply({ content: 'Done.' }),
  );
  expect(requests[2].body.messages.filter(({ role }) => role === 'assistant')).toEqual([
    {
      role: 'assistant',
      content: '',
      reasoning_content: 'Look first.',
      reasoning_details: [{ ...block, text: 'Look first.', signature: 'abc' }, sealed],
      extra_content: signed,
      tool_calls: [
        { id: 'one', type: 'function', function: listing, extra_content: signed },
        { id: 'two', type: 'function', function: listing },
      ],
    },
    { role: 'assistant', content: '', tool_calls: [{ id: 'three', type: 'function', function: listing }] },
  ]);
});

test('chat: whole calls with neither index nor id stay apart, and odd chunks are passed over', async () => {
  const write = (path) => ({ function: { name: 'write', arguments: { path, content: path } } });
  const { read, result } = await workWith(
    'openai',
    {},
    [{ choices: 'none', usage: 7 }, ...chatReply({ tool_calls: [write('a'), write('b')] })],
    chatReply({ content: [{ type: 'text', text: 'Done.' }] }),
  );
  expect([read('a'), read('b'), result.ending.text]).toEqual(['a', 'b', 'Done.']);
});

test('chat: thinking that is only in the total counts as output, and cache writes are told', async () => {
  const prompt_tokens_details = { cached_tokens: 10, cache_write_tokens: 40 };
  const usage = { prompt_tokens: 100, completion_tokens: 5, total_tokens: 305, prompt_tokens_details };
  const { result } = await workWith('openai', {}, chatReply({ content: 'Done.' }, usage));
  expect(result).toMatchObject({ usage: { output_tokens: 205 }, cached_tokens: 10, cache_write_tokens: 40 });
});

test('responses: the tokens of a failed response count', async () => {
  const usage = { input_tokens: 100, output_tokens: 5, input_tokens_details: { cache_write_tokens: 40 } };
  const error = { code: 'rate_limit_exceeded', message: 'Slow down' };
  const { result } = await workWith('openai', { api: 'responses' }, [
    { type: 'response.failed', response: { error, usage } },
  ]);
  expect(result).toMatchObject({
    ending: { refusal: { kind: 'limit' } },
    usage: { input_tokens: 100 },
    cache_write_tokens: 40,
  });
});

test('anthropic: a refusal gives its reason', async () => {
  const stop_details = { type: 'refusal', category: 'cyber', explanation: 'This looks like malware.' };
  const { result } = await workWith('anthropic', {}, [
    { type: 'message_delta', delta: { stop_reason: 'refusal', stop_details } },
  ]);
  expect(result.ending.claim.summary).toBe('The model declined the task. This looks like malware. (category: cyber)');
});
