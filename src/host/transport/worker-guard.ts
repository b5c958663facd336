import { type CloopError, failed } from '../../state/model/common/errors.ts';
import type { Layout } from '../../state/store/layout.ts';

/** Set for every worker and check, to the key of the project that runs them. */
export const WORKER_VARIABLE = 'CLOOP_WORKER';

export function refusalToWorkers(): CloopError {
  return failed('Refused: a worker may not control cloop. Finish your task and say so; cloop checks the work itself.');
}

export function refuseInsideWorker({ key }: Layout): void {
  if (process.env[WORKER_VARIABLE] === key) throw refusalToWorkers();
}
