import { refuseInsideWorker } from '../../host/inside.ts';
import { readSetup } from '../../host/services/setup.ts';
import { invalid } from '../../state/model/errors.ts';
import { type SteeringFlags, steeringOf } from '../overrides.ts';
import { here } from '../setup.ts';
import { settleTrust } from '../trust.ts';
import { openWorkbench } from '../workbench.ts';

interface Flags extends SteeringFlags {
  start?: boolean;
  yes?: boolean;
  remote?: string;
  remoteCloop?: string;
}

export async function tui(flags: Flags): Promise<number> {
  const { start = false, yes, remote } = flags;
  if (remote !== undefined) return (await import('./remote.ts')).remoteTui({ ...flags, remote });
  if (flags.remoteCloop !== undefined) throw invalid('--remote-cloop needs --remote.');
  const layout = here();
  refuseInsideWorker(layout);
  const run = steeringOf(flags, readSetup(layout).config);
  const setup = readSetup(layout, run.config);
  await settleTrust(layout, { yes });
  const { exit, code } = await openWorkbench(layout, setup, { start, run });
  return exit === 'demo' ? (await import('./demo.ts')).demo({}) : code;
}
