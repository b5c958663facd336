import { expect, test } from 'vitest';
import { setEnv } from '../../../support/agents.ts';
import { chatCall, chatReply, scriptedRig, workWith } from '../../../support/scripted-api.ts';

const FILES = { 'notes.txt': 'The tide comes in twice a day, and goes out as often.\n'.repeat(100) };
const LONG_TASK = 'Draw the curve of the tide for each day of the month. '.repeat(600);
const tokensOf = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
const whole = ({ messages, tools }) => tokensOf([messages, tools]);

/** Reads a file four times and then answers. `count` gives the prompt tokens, and `size` is what /api/ps says. */
async function workOn(count: (body) => number, size: number | null, prompt?: string) {
  let turn = 0;
  const answer = ({ path, body }) => {
    if (path === '/api/ps') {
      const models = [{ name: 'llama3.2:latest', context_length: size }];
      return size ? { status: 200, body: { models } } : { status: 404, body: 'not found' };
    }
    const usage = { prompt_tokens: count(body), completion_tokens: 10 };
    return turn++ < 4 ? chatCall('read', { path: 'notes.txt' }, usage) : chatReply({ content: 'Done.' }, usage);
  };
  return (await scriptedRig('ollama', { context_tokens: 100_000 }, answer, FILES)).work(prompt);
}

/** Keeps the system prompt and as many of the latest messages as fit. */
const dropping = (size: number) => (body) => {
  const [system, ...rest] = body.messages;
  while (rest.length > 1 && whole({ ...body, messages: [system, ...rest] }) > size) rest.shift();
  return whole({ ...body, messages: [system, ...rest] });
};
const uncached = (body) => (body.messages.length > 2 ? tokensOf(body.messages.slice(-2)) : 12);

test.each([
  ['cuts the conversation to its size', (body) => Math.min(whole(body), 4096), null, undefined],
  ['drops the oldest messages', dropping(5000), 5000, undefined],
  ['drops them, and does not tell its size', dropping(5000), null, undefined],
  ['halves a long first prompt', () => 2050, 4096, LONG_TASK],
  ['halves it, and does not tell its size', () => 2050, null, LONG_TASK],
])('a server that %s stops the run with the remedy', async (_, count, size, prompt) => {
  const { ending, usage } = await workOn(count, size, prompt);
  expect(ending).toMatchObject({
    refusal: { kind: 'setup', message: expect.stringContaining('OLLAMA_CONTEXT_LENGTH') },
  });
  expect(usage.input_tokens).toBeGreaterThan(0);
});

test.each([
  ['counts everything', whole, null, LONG_TASK],
  ['counts only what was not cached', uncached, 32_768, LONG_TASK],
  ['does that, and does not tell its size', uncached, null, LONG_TASK],
  ['counts nothing', () => 0, null, LONG_TASK],
  ['has part of a first prompt cached', () => 2048, 32_768, LONG_TASK],
  [
    'shows the tools only in the first turn',
    (body) => (body.messages.length > 2 ? tokensOf(body.messages) : whole(body)),
    null,
    undefined,
  ],
])('a server that %s raises no alarm', async (_, count, size, prompt) => {
  expect((await workOn(count, size, prompt)).ending).toMatchObject({ text: 'Done.' });
});

test("nothing from OpenAI's variables is sent to Ollama, and OpenAI still gets it", async () => {
  setEnv({
    OPENAI_CUSTOM_HEADERS: 'X-Gateway: for-openai\nAuthorization: Bearer for-openai',
    OPENAI_ORG_ID: 'org-for-openai',
    OPENAI_PROJECT_ID: 'project-for-openai',
  });
  const headersTo = async (provider) =>
    (await workWith(provider, {}, chatReply({ content: 'Done.' }))).requests[0].headers;
  expect(JSON.stringify(await headersTo('ollama'))).not.toContain('for-openai');
  expect(await headersTo('openai')).toMatchObject({ 'x-gateway': 'for-openai' });
});
