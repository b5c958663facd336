/** Workers and supervisors on real panes and processes, with no engine above them. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { agentPorts } from '../../src/host/wiring/agents.ts';
import { keysFromEnvironment } from '../../src/providers/agents/api/endpoint.ts';
import { CLIS } from '../../src/providers/agents/clis/index.ts';
import { conversationSuffix } from '../../src/providers/agents/conversations.ts';
import { createSupervisor } from '../../src/providers/agents/supervisors.ts';
import { localExecutor } from '../../src/providers/executors/local.ts';
import { Processes } from '../../src/providers/process/processes.ts';
import { createRunProgram } from '../../src/providers/process/run-program.ts';
import { Panes } from '../../src/providers/terminal/panes.ts';
import { configSchema } from '../../src/state/model/config/config.ts';
import { Redactor } from '../../src/state/model/config/redact.ts';
import { scratchDir, writeFiles } from './scratch.ts';
import { waitFor } from './wait.ts';

const PANE = 'task-7';
const VIEWPORT = { cols: 100, rows: 30, top: null };

export const SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  properties: { verdict: { type: 'string' }, score: { type: 'number' } },
  required: ['verdict'],
};

/** Sets variables of this process until the test ends. Undefined removes one. */
export function setEnv(env: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Events of the real Claude Code, trimmed. */
export function recorded(name: string) {
  const text = readFileSync(new URL(`../providers/fixtures/claude-${name}.jsonl`, import.meta.url), 'utf8');
  return text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

/** The files of a `./claude` that keeps what it was given, prints these events, and then runs `after`. */
export function replaying(events: object[], after = '') {
  return {
    claude: `#!/bin/sh\ncat >prompt.txt; printf '%s\\n' "$@" >args.txt; env >env.txt; cat events.jsonl\n${after}\n`,
    'events.jsonl': events.map((event) => `${JSON.stringify(event)}\n`).join(''),
  };
}

/** A conversation that cloop takes for one of this CLI in this folder, and that the CLI has never had. */
export function lostConversation(name: string, root: string) {
  return `00000000-0000-4000-8000-000000000000${conversationSuffix(CLIS[name], root)}`;
}

export function agents(
  settings: object,
  files: Record<string, string> = {},
  { interactive = false, read_only = false, onSpend = undefined } = {},
) {
  const root = scratchDir();
  const scratch = scratchDir();
  writeFiles(root, files);
  const config = configSchema.parse(settings);
  const redactor = new Redactor();
  const processTrees = new Processes({ dir: scratchDir(), env: {} });
  const panes = new Panes({ processTrees: processTrees, redactor });
  onTestFinished(() => panes.closeAll().then(() => processTrees.close()));
  panes.open(PANE);

  let screen = '';
  const watch = panes.watch(PANE, { ...VIEWPORT, typing: false }, ({ lines }) => {
    screen = lines.map((spans) => spans.map(([, text]) => text).join('')).join('\n');
  });
  const run = createRunProgram({ processTrees: processTrees, terminals: panes, redactor });
  const executorAt = (dir: string, env = {}, sandbox = null) =>
    localExecutor({ run, terminals: panes, scratch, secrets: env, sandbox }, { dir, env: () => ({}) });
  const options = { config, root, run, scratch, redactor, executorAt, apiKey: keysFromEnvironment(config) };
  const { workers } = agentPorts({ ...options, terminals: panes, interactive }, scratchDir(), {});
  const supervisor = createSupervisor(options);

  function start(prompt = 'Add the bucket.', env = {}, sandbox = null, conversation = null) {
    const stopper = new AbortController();
    const takeover = new AbortController();
    const conversations: string[] = [];
    const activity: string[] = [];
    const waiting = [];
    const spends = [];
    const job = {
      task: { id: 7, title: 'Token bucket' },
      attempt: 2,
      read_only,
      prompt,
      pane: PANE,
      env: {},
      showAsWorktree: async () => () => {},
      onActivity: (text: string) => activity.push(text),
      onWaiting: (wait) => waiting.push(wait),
      onSpend(spend) {
        spends.push(spend);
        onSpend?.(spend);
      },
      conversation,
      onConversation: (id: string) => conversations.push(id),
      takeover: takeover.signal,
    };
    panes.restartLog(PANE);
    const result = workers.get(null).run(job, executorAt(root, env, sandbox), stopper.signal);
    const untilWaiting = () =>
      waitFor(
        () => waiting.at(-1),
        () => `the worker to wait, on this screen:\n${screen}`,
      );
    return {
      result,
      activity,
      waiting,
      spends,
      conversations,
      untilWaiting,
      stop: () => stopper.abort(),
      takeOver: () => takeover.abort(),
    };
  }

  return {
    root,
    config,
    workers,
    supervisor,
    redactor,
    run,
    executorAt,
    start,
    resume: (conversation: string, prompt: string) => start(prompt, {}, null, conversation),
    work: (prompt?: string, env?: object) => start(prompt, env).result,
    ask: (prompt = 'Judge it.', signal = new AbortController().signal, onSpend = undefined) =>
      supervisor.ask({ purpose: 'judge', prompt, schema: SCHEMA, onSpend }, signal),
    has: (path: string) => existsSync(join(root, path)),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    leftovers: () => readdirSync(scratch),
    log: () => panes.log(PANE),
    untilShown: (text: string) =>
      waitFor(
        () => screen.includes(text),
        () => `"${text}" on this screen:\n${screen}`,
      ),
    screen: () => screen,
    holdKeyboard: (typing: boolean) => watch.update({ ...VIEWPORT, typing }),
    type: (keys: string) => watch.write(keys),
  };
}
