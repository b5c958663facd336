import * as z from 'zod';
import { MAX_PARALLEL } from '../common/limits.ts';
import { parseDuration } from '../common/text.ts';
import { bare } from '../common/values.ts';
import { checkSpecSchema, durationSchema } from '../plan/check.ts';
import { thresholdSchema } from '../proof/reviewer.ts';
import { priceSchema } from '../run/usage.ts';
import { notifySchema } from './notify.ts';
import { uiSchema } from './ui.ts';

export const CONFIG_FORMAT = 1;

const CLI_BACKENDS = ['claudecode', 'codex', 'copilot', 'cursor', 'gemini', 'opencode'] as const;
const API_BACKENDS = ['anthropic', 'openai', 'ollama'] as const;
export const BACKENDS = [...CLI_BACKENDS, ...API_BACKENDS, 'command', 'acp'] as const;
export type Backend = (typeof BACKENDS)[number];
export type ApiBackend = (typeof API_BACKENDS)[number];

export function isApi(name: string): name is ApiBackend {
  return API_BACKENDS.some((api) => api === name);
}

export function isBackend(name: string): name is Backend {
  return BACKENDS.some((backend) => backend === name);
}

const ALIASES: Record<string, Backend> = { claude: 'claudecode', chatgpt: 'codex' };

export const backendSchema = z.preprocess(
  (name) => (typeof name === 'string' ? canonicalName(name) : name),
  z.enum(BACKENDS, { error: `expected one of ${BACKENDS.join(', ')}` }),
);

/** A backend or a profile. Whether it exists is known only once all layers are read. */
const agent = z.string().min(1).transform(canonicalName);

/** The canonical name for a backend's name or alias. */
export function canonicalName(name: string): string {
  const names = [...BACKENDS.map((backend) => [backend, backend]), ...Object.entries(ALIASES)];
  return names.find(([each = '']) => bare(each) === bare(name))?.[1] ?? name;
}

const text = z.string().default('');
const list = z.array(z.string().min(1)).default([]);
const argv = z.preprocess((value) => (typeof value === 'string' ? [value] : value), list);
const address = z.union([z.literal(''), z.url({ protocol: /^https?$/ })], { error: 'expected an http(s) address' });

function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodPrefault<z.ZodObject<Shape>> {
  return z.object(shape).prefault({} as z.input<z.ZodObject<Shape>>);
}

const cli = (binary: string) => section({ binary: z.string().min(1).default(binary), model: text, args: list });
const api = (key: string, context: number) => ({
  base_url: address.default(''),
  model: text,
  api_key_env: z.string().min(1).default(key),
  context_tokens: z.number().int().min(4000).default(context),
});

const profileSchema = z.object({
  backend: backendSchema.default('claudecode'),
  model: text,
  command: z
    .preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(z.string().min(1)).min(1))
    .optional(),
  args: z.array(z.string().min(1)).optional(),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable'), z.string()).default({}),
  base_url: address.optional(),
  api_key_env: z.string().min(1).optional(),
});
const profileName = z
  .string()
  .regex(/^\w[\w-]*$/, 'expected a name of letters, digits and dashes')
  .refine((name) => !isBackend(canonicalName(name)), "a profile cannot have a backend's name");

/** What can be set for all judges, and for one. */
const judging = {
  backend: agent.optional(),
  model: z.string().optional(),
  threshold: thresholdSchema.optional(),
};
const judgeChoice = z.preprocess(
  (value) => (typeof value === 'string' ? { name: value } : value),
  z.strictObject({ name: z.string().min(1), ...judging, metrics: z.record(z.string(), thresholdSchema).optional() }),
);
/** 0 is no limit. */
const allowance = z.number().nonnegative().default(0);

export const configSchema = z.object({
  format: z.literal(CONFIG_FORMAT).default(CONFIG_FORMAT),
  provider: agent.default('claudecode'),
  model: text,
  supervisor: section({ backend: agent.optional(), model: text, timeout: durationSchema.default('15m') }),
  worker: section({
    backend: agent.optional(),
    model: text,
    mode: z.enum(['auto', 'interactive', 'headless']).default('auto'),
    permissions: z.enum(['auto', 'ask', 'full']).default('auto'),
    timeout: durationSchema.default('60m'),
    idle_timeout: durationSchema.default('10m'),
    retries: z.number().int().min(0).max(20).default(2),
    max_turns: z.number().int().min(2).default(100),
  }),
  anthropic: section(api('ANTHROPIC_API_KEY', 150_000)),
  openai: section({ ...api('OPENAI_API_KEY', 150_000), api: z.enum(['auto', 'responses', 'chat']).default('auto') }),
  ollama: section(api('OLLAMA_API_KEY', 24_000)),
  claudecode: cli('claude'),
  codex: cli('codex'),
  copilot: cli('copilot'),
  cursor: cli('cursor-agent'),
  gemini: cli('gemini'),
  opencode: cli('opencode'),
  command: section({ worker: argv, model: argv }),
  acp: section({ command: argv, model: text }),
  profiles: z.record(profileName, profileSchema).default({}),
  max_parallel: z.number().int().min(1).max(MAX_PARALLEL).default(1),
  in_place: z.boolean().default(false),
  commit: section({ style: z.enum(['auto', 'conventional', 'plain']).default('auto') }),
  verify: section({
    commands: z
      .preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(checkSpecSchema))
      .optional(),
    protect: list,
    timeout: durationSchema.default('15m'),
    max_concurrent: z.number().int().min(1).default(4),
    mutation_budget: z
      .union([z.string(), z.number()])
      .refine(
        (value) => /^0(ms|s|m|h)?$/.test(String(value)) || parseDuration(value) !== null,
        'expected a duration such as 60s, or 0',
      )
      .default('60s'),
    judges: z.array(judgeChoice).default([{ name: 'acceptance' }]),
  }),
  judge: section(judging),
  critics: z.array(z.string().min(1)).optional(),
  learnings: section({ enabled: z.boolean().default(true) }),
  router: section({
    routes: z.record(z.string(), agent).default({}),
    fallback: z.array(agent).default([]),
  }),
  budget: section({ daily_usd_limit: allowance, daily_token_limit: allowance }),
  prices: z.record(z.string(), priceSchema).default({}),
  hooks: section({
    pre_plan: text,
    post_plan: text,
    pre_task: text,
    post_task: text,
    timeout: durationSchema.default('10m'),
  }),
  goal: text,
  mode: z.enum(['plan', 'supervise']).default('plan'),
  loop: section({
    max_iterations: z.coerce.number('expected a whole number').int().min(1).default(50),
    pause_seconds: z.number().min(0).max(86_400).default(0),
    interactive: z.boolean().default(true),
    additional_prompt: text,
  }),
  paths: section({ output_dir: text }),
  tools: section({
    dir: z
      .string()
      .regex(/^\w[\w.-]*$/, 'expected the name of a folder in .cloop/')
      .default('tools'),
    restart_exit_code: z.number().int().min(1).max(255).default(75),
  }),
  worktree: section({ copy: list, link: list, setup: z.string().optional() }),
  executor: section({
    kind: z.enum(['local', 'container', 'nomad']).default('local'),
    image: text,
    program: text,
    network: z.boolean().default(true),
    args: list,
    cpu: z.number().int().min(1).default(500),
    memory: z.number().int().min(10).default(2048),
  }),
  sandbox: z.boolean().default(false),
  sandbox_writable: list,
  tui: section({
    ascii: z.boolean().optional(),
    mouse: z.boolean().default(true),
    bell: z.boolean().default(true),
    title: z.boolean().default(true),
    desktop: z.boolean().default(true),
  }),
  ui: uiSchema,
  notify: notifySchema,
  keys: z.record(z.string(), z.union([z.string(), z.array(z.string())])).default({}),
});
export type Config = z.infer<typeof configSchema> & {
  /** Set in the config that `resolveAgent` gives for a profile. */
  profile?: { name: string; env: Record<string, string>; has_own_key: boolean };
};

/** The name of the backend or profile that serves a side. */
export function agentOf(config: Config, side: 'supervisor' | 'worker'): string {
  return config[side].backend ?? config.provider;
}

export function backendOf(config: Config, side: 'supervisor' | 'worker'): Backend {
  return backendBehind(config, agentOf(config, side));
}

/** The backend of an agent. An unconfirmed profile is missing from the config, and gives the default backend. */
export function backendBehind({ profiles }: Config, name: string): Backend {
  return isBackend(name) ? name : (profiles[name]?.backend ?? 'claudecode');
}

/** The most specific model set for this agent on this side. Empty leaves the choice to the backend. */
export function modelOf(config: Config, side: 'supervisor' | 'worker', name: string): string {
  const ofSide = name === agentOf(config, side) ? config[side].model : '';
  const ofProvider = name === config.provider ? config.model : '';
  const backend = backendBehind(config, name);
  return ofSide || ofProvider || config.profiles[name]?.model || (backend === 'command' ? '' : config[backend].model);
}

/** The backends and profiles that the config sends work to. A task may name yet another. */
export function agentsIn(config: Config): string[] {
  const { router, judge, verify } = config;
  const sides = [agentOf(config, 'worker'), agentOf(config, 'supervisor')];
  const judges = [judge, ...verify.judges].flatMap(({ backend }) => backend ?? []);
  return [...new Set([...sides, ...router.fallback, ...Object.values(router.routes), ...judges])];
}

export function backendsIn(config: Config): Backend[] {
  return [...new Set(agentsIn(config).map((name) => backendBehind(config, name)))];
}
