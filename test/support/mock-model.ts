/**
 * A scripted stand-in for a model API, good enough to drive the SDKs and the real agent CLIs. It listens on loopback
 * and accepts any key.
 *
 * A scenario is a list of steps. `[mock:NAME]` in a prompt picks one by name; otherwise the `scenario` option does.
 * The server keeps no state: the step to play is the number of tool results in the conversation since the last such
 * marker, so parallel workers, retries and side requests cannot put it out of step.
 */
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { type Call, RESULT, TOKENS, toolCall, toolNames, wireFor } from './mock-wires.ts';

export interface Step {
  think?: string;
  say?: string;
  /** These three become a call of whichever such tool the request offers. `json` is said if it offers none. */
  write?: { path: string; content: string };
  shell?: string;
  json?: unknown;
  /** Has Codex ask to run `shell` outside its sandbox. */
  escalate?: boolean;
  /** Laid over the usage that the reply reports, in the vendor's own fields. */
  tokens?: object;
  /** Sent as given. */
  tool?: Call;
  /** The reply ends as if at the token limit. */
  truncated?: boolean;
  /** The model refuses, with `say` as its reason. */
  declined?: boolean;
  /** The reply starts and then never ends, or its connection drops. */
  stream?: 'hang' | 'drop';
  error?: { status: number; type: string; message: string; code?: string; extra?: object; headers?: object };
}

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  /** All the text of the user's messages. */
  prompt: string;
  tools: string[];
}

export interface MockOptions {
  /** For prompts without a marker: a name, the steps, or a function that gives either. */
  scenario?: string | Step[] | ((request: ModelRequest) => string | Step[]);
  scenarios?: Record<string, Step[]>;
}

const MODELS = [{ id: 'mock-small' }, { id: 'mock-large' }];

const failing = (error: Step['error']): Step[] => [{ error }];

export const SCENARIOS: Record<string, Step[]> = {
  text: [{ say: 'Hello from the mock.' }],
  edit: [
    {
      think: 'I should create the file first.',
      say: 'Creating hello.txt.',
      write: { path: 'hello.txt', content: 'hello\n' },
    },
    { shell: 'echo ran > shell.txt && cat hello.txt' },
    { say: 'Done.' },
  ],
  // An echo may be approved by the CLI itself; an interpreter is not.
  ask: [{ shell: `node -e "require('fs').writeFileSync('asked.txt','x')"`, escalate: true }, { say: 'Done.' }],
  json: [{ json: { verdict: 'pass', score: 7 } }, { say: 'Done.' }],
  hang: [{ stream: 'hang' }],
  401: failing({ status: 401, type: 'authentication_error', code: 'invalid_api_key', message: 'invalid API key' }),
  429: failing({
    status: 429,
    type: 'rate_limit_error',
    code: 'rate_limit_exceeded',
    message: 'Rate limit reached',
    headers: { 'retry-after': '2' },
  }),
  500: failing({ status: 500, type: 'api_error', code: 'server_error', message: 'Internal server error' }),
  credit: failing({
    status: 400,
    type: 'invalid_request_error',
    message: 'Your credit balance is too low to access the Anthropic API.',
  }),
  'spend-limit': failing({
    status: 400,
    type: 'invalid_request_error',
    message: 'You have reached your specified API usage limits. You will regain access on 2031-01-01 at 00:00 UTC.',
  }),
  quota: failing({
    status: 429,
    type: 'insufficient_quota',
    code: 'insufficient_quota',
    message: 'You exceeded your current quota',
  }),
  limit: failing({
    status: 429,
    type: 'usage_limit_reached',
    message: 'The usage limit has been reached',
    extra: { plan_type: 'plus', resets_at: 1_900_000_000 },
    headers: {
      'retry-after': '3600',
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': '1900000000',
    },
  }),
};

/** Serves until the test ends. Each reply reports 1000 tokens in and 50 out. */
export async function startMock(options: MockOptions = {}) {
  const requests: ModelRequest[] = [];
  const server = createServer((req, res) => {
    answer(req, res, options, requests).catch((error) => {
      if (res.headersSent) res.destroy();
      else sendJson(res, 400, { error: { type: 'invalid_request_error', message: `mock: ${error.message}` } });
    });
  });
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(0, '127.0.0.1', resolve));
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}

async function answer(req: IncomingMessage, res: ServerResponse, options: MockOptions, requests: ModelRequest[]) {
  const raw = await readText(req);
  const [path] = req.url.split('?');
  if (/count_?tokens$/i.test(path)) return sendJson(res, 200, { input_tokens: TOKENS.in, totalTokens: TOKENS.in });
  if (req.method === 'GET' && path.endsWith('/v1/models')) return sendJson(res, 200, { data: MODELS });
  const wire = req.method === 'POST' && wireFor(path);
  if (!wire) return sendJson(res, 404, { error: { type: 'not_found_error', message: `mock: no ${path}` } });

  const body = JSON.parse(raw);
  const history = wire.history(body);
  const prompt = history.filter((item) => typeof item === 'string').join('\n');
  const request = { path, headers: req.headers, body, prompt, tools: toolNames(body) };
  requests.push(request);

  const step = stepFor(request, history, options);
  if (step.error) {
    const { status, type, code, message, extra, headers } = step.error;
    const error = { type, code: wire.numericCodes ? status : code, message, ...extra };
    return sendJson(res, status, { type: 'error', error }, headers);
  }

  // Some file tools want absolute paths.
  const call = toolCall(step, request.tools, raw.match(/working directory: (\/[^\\"<\s]+)/i)?.[1]);
  const say = step.json && !call ? JSON.stringify(step.json) : step.say;
  const events: string[] = [];
  wire.reply(
    { think: step.think, say, call, truncated: step.truncated, declined: step.declined, model: body.model },
    (data, name) => {
      const withTokens = (key: string, value) =>
        /^usage(Metadata)?$/.test(key) ? { ...value, ...step.tokens } : value;
      const text = typeof data === 'string' ? data : JSON.stringify(data, withTokens);
      events.push(`${name ? `event: ${name}\n` : ''}data: ${text}\n\n`);
    },
  );
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  if (!step.stream) res.end(events.join(''));
  else res.write(events[0], () => step.stream === 'drop' && res.destroy());
}

function stepFor(request: ModelRequest, history: (string | symbol)[], options: MockOptions): Step {
  let marker: string | undefined;
  let index = 0;
  for (const item of history) {
    if (item === RESULT) index++;
    const name = typeof item === 'string' && [...item.matchAll(/\[mock:([\w-]+)\]/g)].at(-1)?.[1];
    if (name) [marker, index] = [name, 0];
  }
  const { scenario = 'edit', scenarios } = options;
  const choice = marker ?? (typeof scenario === 'function' ? scenario(request) : scenario);
  const steps = typeof choice === 'string' ? { ...SCENARIOS, ...scenarios }[choice] : choice;
  if (!steps) throw new Error(`unknown scenario ${choice}`);
  const step = steps[Math.min(index, steps.length - 1)];
  const isSideRequest = request.tools.length === 0 && (step.write || step.shell || step.tool);
  return isSideRequest ? { say: 'Mock title' } : step;
}

function sendJson(res: ServerResponse, status: number, value: object, headers = {}) {
  res.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}
