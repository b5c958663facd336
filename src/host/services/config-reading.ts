/** The config alone. `setup.ts` also looks for the agents, which takes longer than `cloop status` may. */

import { CloopError } from '../../state/model/common/errors.ts';
import { agentOf } from '../../state/model/config/config.ts';
import type { Configured } from '../../state/model/views/status.ts';
import { loadConfig } from '../../state/store/config.ts';
import type { Layout } from '../../state/store/layout.ts';

export { environmentValues } from '../../state/store/config.ts';

/** A broken config must not hide where the work stands. */
export function configuredIn(layout: Layout, warn: (...warnings: string[]) => void = () => {}): Configured {
  try {
    const { config, warnings } = loadConfig(layout);
    warn(...warnings);
    return { provider: agentOf(config, 'worker'), in_place: config.in_place };
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    warn(error.message);
    return { provider: 'unknown', in_place: false };
  }
}
