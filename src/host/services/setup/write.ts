import type { Command } from '../../../machine/protocol.ts';
import { writeConfig } from '../../../state/store/config.ts';
import { writeEnv } from '../../../state/store/env.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { confirmWritten } from '../trust/record.ts';

export type SettingsEdit = Extract<Command, { type: 'settings.edit' }>;

/** Writes the project's settings. The user has typed these values, so they count as confirmed. */
export function writeSettings(layout: Layout, { config, env }: SettingsEdit): void {
  if (env) writeEnv(layout, env);
  if (config) writeConfig(layout, config);
  confirmWritten(layout, { config, env });
}
