import { refuseInsideWorker } from '../../host/inside.ts';
import { folderLayout, projectAbove } from '../../host/services/project.ts';
import { readSetup } from '../../host/services/setup.ts';
import { type SteeringFlags, steeringOf } from '../overrides.ts';
import { openWorkbench } from '../workbench.ts';

export async function tui({ start = false, ...flags }: SteeringFlags & { start?: boolean }): Promise<number> {
  const layout = projectAbove(process.cwd()) ?? folderLayout(process.cwd());
  refuseInsideWorker(layout);
  const { exit, code } = await openWorkbench(layout, { start, run: steeringOf(flags, readSetup(layout).config) });
  return exit === 'demo' ? (await import('./demo.ts')).demo({}) : code;
}
