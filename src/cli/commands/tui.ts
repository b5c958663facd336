import { refuseInsideWorker } from '../../host/inside.ts';
import { readSetup } from '../../host/services/setup.ts';
import { EXIT } from '../exit.ts';
import { type SteeringFlags, steeringOf } from '../overrides.ts';
import { here, settleTrust } from '../setup.ts';
import { openWorkbench } from '../workbench.ts';

export async function tui({
  start = false,
  yes,
  ...flags
}: SteeringFlags & { start?: boolean; yes?: boolean }): Promise<number> {
  const layout = here();
  refuseInsideWorker(layout);
  const run = steeringOf(flags, readSetup(layout).config);
  if (!(await settleTrust(layout, readSetup(layout, run.config).config, { yes }))) return EXIT.needs_user;
  const { exit, code } = await openWorkbench(layout, { start, run });
  return exit === 'demo' ? (await import('./demo.ts')).demo({}) : code;
}
