import { readSetup } from '../../host/services/setup/readiness.ts';
import { note, warn } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { backendOf } from '../../state/model/config/config.ts';
import { EXIT } from '../exit.ts';
import { changeDirectory } from '../folder.ts';
import { currentLayout } from '../project.ts';
import { runSetupWizard } from '../wizard.ts';

export async function configure(dir: string | undefined, { global }: { global?: boolean }): Promise<number> {
  if (global && dir !== undefined) throw invalid('Give a folder or --global, not both.');
  changeDirectory(dir);
  const layout = currentLayout();
  const scope = global || layout.dir === layout.home ? 'global' : dir === undefined ? undefined : 'project';
  const outcome = await runSetupWizard(layout, { scope, configured: false });
  if (typeof outcome === 'number') return outcome;
  const { config, warnings, missing_agent } = readSetup(layout);
  warn(...warnings, ...(missing_agent ? [missing_agent] : []));
  for (const side of ['worker', 'supervisor'] as const) {
    if (backendOf(config, side) !== outcome.choices?.[side].backend)
      warn(`Here the ${side} is still ${backendOf(config, side)}, as a later layer wins. See: cloop config list`);
  }
  note('Next: cloop tui');
  return EXIT.ok;
}
