/** Flags as config values that hold for one run. */
import { environmentValues } from '../host/services/config-reading.ts';
import type { RunOptions } from '../machine/protocol.ts';
import { backendOf, type Config, canonicalName } from '../state/model/config.ts';

export interface SteeringFlags {
  maxParallel?: number;
  isolate?: boolean;
  review?: boolean;
  supervise?: boolean;
  maxIterations?: number;
  fallback?: string[];
  judges?: boolean;
  provider?: string;
  model?: string;
  supervisorBackend?: string;
  supervisorModel?: string;
  workerBackend?: string;
  cursorModel?: string;
  claudeCodeModel?: string;
}

/** Null leaves a key as the config has it. */
export function steeringOf(flags: SteeringFlags, config: Config): Partial<RunOptions> {
  const provider = canonicalName(flags.provider ?? config.provider);
  const ownModels: Record<string, string | undefined> = {
    cursor: flags.cursorModel,
    claudecode: flags.claudeCodeModel,
  };
  const side = (name: 'supervisor' | 'worker', given: string | undefined, model?: string): object => {
    const backend = canonicalName(given ?? flags.provider ?? backendOf(config, name));
    // A model that the config chose for one backend means nothing to another.
    const unset = backend === backendOf(config, name) ? null : '';
    return { backend, model: model ?? ownModels[backend] ?? (backend === provider ? flags.model : null) ?? unset };
  };
  return {
    max_parallel: flags.maxParallel,
    isolate: flags.isolate,
    review: flags.review,
    config: {
      // The host may have been started from another shell, with another environment.
      ...environmentValues(),
      ...(choosesModels(flags) && {
        provider,
        model: flags.model ?? (provider === config.provider ? null : ''),
        supervisor: side('supervisor', flags.supervisorBackend, flags.supervisorModel),
        worker: side('worker', flags.workerBackend),
        cursor: { model: flags.cursorModel ?? null },
        claudecode: { model: flags.claudeCodeModel ?? null },
      }),
      mode: flags.supervise ? 'supervise' : null,
      ...(flags.maxIterations && { loop: { max_iterations: flags.maxIterations } }),
      router: { fallback: flags.fallback ?? null },
      verify: { judges: flags.judges === false ? [] : null },
    },
  };
}

function choosesModels(flags: SteeringFlags): boolean {
  const { provider, model, supervisorBackend, supervisorModel, workerBackend, cursorModel, claudeCodeModel } = flags;
  return [provider, model, supervisorBackend, supervisorModel, workerBackend, cursorModel, claudeCodeModel].some(
    Boolean,
  );
}
