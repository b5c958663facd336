import { failed } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { ApiBackend, Config } from '../../../state/model/config/config.ts';
import { type ApiKey, connect, missingKey } from './endpoint.ts';
import { refusalOf } from './errors.ts';

const TIMEOUT_MS = 15_000;

/** The models that a backend's server offers, sorted. On failure, throws with the cause and what to do next. */
export async function listApiModels(config: Config, backend: ApiBackend, apiKey: ApiKey): Promise<string[]> {
  const problem = missingKey(config, backend, apiKey);
  if (problem) throw failed(problem);
  const wire = await connect(config, backend, apiKey(backend));
  const names = new Set<string>();
  try {
    for await (const { id } of wire.models(AbortSignal.timeout(TIMEOUT_MS))) names.add(oneLine(id));
  } catch (error) {
    throw failed(refusalOf(backend, config, error).message);
  }
  return [...names].sort();
}
