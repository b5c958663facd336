import { parseDuration } from '../../state/model/common/text.ts';
import { agentOf, type Backend, backendBehind, type Config } from '../../state/model/config/config.ts';
import { agentNames } from '../../state/model/config/profiles.ts';
import type { Routing } from '../../state/model/run/schedule.ts';
import type { Usage } from '../../state/model/run/usage.ts';
import type { Ports } from '../ports.ts';
import type { RunOptions } from '../protocol.ts';

/** The rules of one run: its options, merged over the config. */
export interface Policy
  extends Omit<RunOptions, 'config' | 'prompt'>,
    Pick<Config, 'budget' | 'hooks' | 'critics' | 'judge' | 'loop'> {
  max_parallel: number;
  in_place: boolean;
  commit_style: Config['commit']['style'];
  supervisor: string;
  /** The backend behind each name that an agent can have. */
  backends: ReadonlyMap<string, Backend>;
  routing: Routing;
  supervise: boolean;
  /** Added to every prompt, after the project's own instructions. */
  instructions: string;
  output_dir: string;
  /** Further attempts after one fails a gate. */
  retries: number;
  attempt_ms: number;
  protect: readonly string[];
  /** The project's checks are detected rather than configured. */
  detects_checks: boolean;
  max_concurrent_checks: number;
  /** The time budget for the mutants of one attempt. */
  mutation_ms: number;
  judges: Config['verify']['judges'];
  learns: boolean;
  new_tools_exit_code: number;
}

/** What it takes to call a model, in a run or outside one. */
export interface Runtime {
  readonly ports: Ports;
  readonly policy: Policy;
  /** Set only during a run. Outside one, only the daily budgets apply. */
  readonly spending?: RunSpending;
}

export interface RunSpending {
  /** Subtract this from the goal's usage to get this run's. */
  before: Usage;
  /** What the goals beside this one had spent today, when the budgets were last checked. */
  beside?: Usage;
  /** The first model or backend whose call had no price, and whether it reported its tokens. */
  unpriced?: { name: string; counted: boolean };
}

/** `config` already holds the overrides of `options.config`. */
export function policyOf({ config: _, prompt, ...options }: RunOptions, config: Config): Policy {
  const { budget, hooks, critics, judge, loop, router, verify, worker } = config;
  const routes = Object.fromEntries(Object.entries(router.routes).map(([role, name]) => [role.toLowerCase(), name]));
  // A flag that needs workspaces overrides a config that says in place, and the other way round.
  const in_place = options.in_place ?? (config.in_place && !options.isolate && (options.max_parallel ?? 1) === 1);
  const max_parallel = in_place ? 1 : (options.max_parallel ?? config.max_parallel);
  return {
    ...options,
    ...{ budget, hooks, critics, judge, loop },
    in_place,
    max_parallel,
    isolate: !in_place && (options.isolate || max_parallel > 1),
    commit_style: config.commit.style,
    supervisor: agentOf(config, 'supervisor'),
    backends: new Map(agentNames(config).map((name) => [name, backendBehind(config, name)])),
    routing: { worker: agentOf(config, 'worker'), routes, fallback: router.fallback },
    supervise: config.mode === 'supervise',
    instructions: [loop.additional_prompt, prompt].filter(Boolean).join('\n\n').trim(),
    output_dir: config.paths.output_dir === '.' ? '' : config.paths.output_dir,
    retries: options.heal ? worker.retries : 0,
    attempt_ms: parseDuration(worker.timeout) ?? Number.POSITIVE_INFINITY,
    protect: verify.protect,
    detects_checks: verify.commands === undefined,
    max_concurrent_checks: verify.max_concurrent,
    mutation_ms: parseDuration(verify.mutation_budget) ?? 0,
    judges: verify.judges,
    learns: config.learnings.enabled,
    new_tools_exit_code: config.tools.restart_exit_code,
  };
}
