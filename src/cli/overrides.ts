/** Turns command-line flags into config overrides for one run. */
import { environmentValues } from '../host/services/config-reading.ts';
import type { RunOptions } from '../machine/protocol.ts';
import { invalid } from '../state/model/common/errors.ts';
import { agentOf, type Config } from '../state/model/config/config.ts';
import { agentNamed } from '../state/model/config/profiles.ts';

export interface RunFlags {
  maxParallel?: number;
  isolate?: boolean;
  inPlace?: boolean;
  review?: boolean;
  supervise?: boolean;
  maxIterations?: number;
  fallback?: string[];
  judges?: boolean;
}

export interface ModelFlags {
  provider?: string;
  model?: string;
  supervisorBackend?: string;
  supervisorModel?: string;
  workerBackend?: string;
  cursorModel?: string;
  claudeCodeModel?: string;
}

/** Run options from the flags alone, valid on any machine. A null config value overrides nothing. */
export function runOptionsFromFlags(flags: RunFlags & { commit?: boolean }): Partial<RunOptions> {
  if (flags.inPlace && (flags.isolate || (flags.maxParallel ?? 1) > 1))
    throw invalid('--in-place has one worker, in your own files. Leave out -j and --isolate.');
  if (flags.isolate && flags.commit === false)
    throw invalid(
      'With --no-commit, each task builds on uncommitted work, which --isolate leaves out. Use one or the other.',
    );
  return {
    max_parallel: flags.maxParallel,
    isolate: flags.isolate,
    in_place: flags.inPlace,
    review: flags.review,
    config: {
      mode: flags.supervise ? 'supervise' : null,
      ...(flags.maxIterations && { loop: { max_iterations: flags.maxIterations } }),
      router: { fallback: flags.fallback ?? null },
      verify: { judges: flags.judges === false ? [] : null },
    },
  };
}

/** Run options for this machine. They carry this shell's config variables, which the host may not have inherited. */
export function localRunOptions(flags: RunFlags & ModelFlags, config: Config): Partial<RunOptions> {
  for (const name of flags.fallback ?? []) agentNamed(config, name, '--fallback: there is no backend');
  const overrides = runOptionsFromFlags(flags);
  return { ...overrides, config: { ...environmentValues(), ...modelsOf(flags, config), ...overrides.config } };
}

function modelsOf(flags: ModelFlags, config: Config): RunOptions['config'] {
  const { model, supervisorModel, cursorModel, claudeCodeModel } = flags;
  const agentIn = (flag: string, name: string | undefined): string | undefined =>
    name ? agentNamed(config, name, `${flag}: there is no backend`) : undefined;
  const ofBoth = agentIn('--provider', flags.provider);
  const ofWorker = agentIn('--worker-backend', flags.workerBackend) ?? ofBoth;
  const ofSupervisor = agentIn('--supervisor-backend', flags.supervisorBackend) ?? ofBoth;
  if (![ofWorker, ofSupervisor, model, supervisorModel, cursorModel, claudeCodeModel].some(Boolean)) return {};

  const sides = {
    worker: ofWorker ?? agentOf(config, 'worker'),
    supervisor: ofSupervisor ?? agentOf(config, 'supervisor'),
  };
  const named = ofBoth ?? config.provider;
  // `--model` applies to `provider`, so it would be lost if neither the worker nor the supervisor used that provider.
  const provider = model && !Object.values(sides).includes(named) ? sides.worker : named;
  const ownModels: Partial<Record<string, string>> = { cursor: cursorModel, claudecode: claudeCodeModel };
  const side = (name: keyof typeof sides, given?: string): object => {
    const backend = sides[name];
    // When a flag changes the backend, clear the model that was configured for the old one.
    const unset = backend === agentOf(config, name) ? null : '';
    return { backend, model: given ?? ownModels[backend] ?? (backend === provider ? model : null) ?? unset };
  };
  return {
    provider,
    model: model ?? (provider === config.provider ? config.model : ''),
    supervisor: side('supervisor', supervisorModel),
    worker: side('worker'),
    cursor: { model: cursorModel ?? null },
    claudecode: { model: claudeCodeModel ?? null },
  };
}
