/** Reads the config without looking for installed agents, which would be too slow for `cloop status`. */

import { CloopError } from '../../state/model/common/errors.ts';
import { agentOf } from '../../state/model/config/config.ts';
import type { Configured } from '../../state/model/views/status.ts';
import { loadConfig } from '../../state/store/config.ts';
import type { Layout } from '../../state/store/layout.ts';

export { environmentValues } from '../../state/store/config.ts';

/** A broken config gives a warning and the defaults, so that `status` still works. */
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
