import { refuseInsideWorker } from '../../host/inside.ts';
import { folderLayout, projectAbove } from '../../host/services/project.ts';
import { openWorkbench } from '../workbench.ts';

interface Flags {
  start?: boolean;
  maxParallel?: number;
  isolate?: boolean;
  review?: boolean;
}

export async function tui({ start = false, maxParallel, isolate, review }: Flags): Promise<number> {
  const layout = projectAbove(process.cwd()) ?? folderLayout(process.cwd());
  refuseInsideWorker(layout);
  const { exit, code } = await openWorkbench(layout, { start, run: { max_parallel: maxParallel, isolate, review } });
  return exit === 'demo' ? (await import('./demo.ts')).demo({}) : code;
}
