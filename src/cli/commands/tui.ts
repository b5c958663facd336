import { type Layout, projectAbove, requireProject } from '../../host/services/project.ts';
import { readSetup, type Setup } from '../../host/services/setup/readiness.ts';
import { refuseInsideWorker } from '../../host/transport/worker-guard.ts';
import type { RunOptions } from '../../machine/protocol.ts';
import type { Arrival } from '../../screens/tui/options.ts';
import { CloopError, invalid } from '../../state/model/common/errors.ts';
import { localRunOptions, type RunFlags } from '../overrides.ts';
import { currentLayout } from '../project.ts';
import { ProjectList } from '../project-list.ts';
import { ensureTrusted } from '../trust.ts';
import { openWorkbench } from '../workbench.ts';

interface Flags extends RunFlags {
  start?: boolean;
  yes?: boolean;
  remote?: string;
  remoteCloop?: string;
}

export async function tui(flags: Flags): Promise<number> {
  const { start = false, yes, remote } = flags;
  if (remote !== undefined) return (await import('./remote.ts')).remoteTui({ ...flags, remote });
  if (flags.remoteCloop !== undefined) throw invalid('--remote-cloop needs --remote.');
  let home = currentLayout();
  let opening = await prepare(home, flags, yes);
  let arrival: Arrival | undefined;
  for (;;) {
    const { layout, setup, run } = opening;
    const options = { start: start && !arrival, run, arrival, projects: new ProjectList(layout) };
    const { exit, code, next } = await openWorkbench(layout, setup, options);
    if (!next) return exit === 'demo' ? (await import('./demo.ts')).demo({}) : code;
    try {
      const other = requireProject(next.dir);
      // The flags apply only to the checkout that was opened first, and to the goals that run beside it.
      if (!projectAbove(home.folder)) home = other;
      opening = await prepare(other, other.root === home.root ? flags : {});
      arrival = next.arrival;
    } catch (error) {
      if (!(error instanceof CloopError)) throw error;
      opening = { ...opening, setup: { ...setup, warnings: [`${next.dir} was not opened. ${error.message}`] } };
      arrival = projectAbove(layout.folder) ? { ...next.arrival, at: 'project' } : undefined;
    }
  }
}

/** Does everything that can refuse a project or prompt the user, before the TUI takes over the terminal. */
async function prepare(
  layout: Layout,
  flags: RunFlags,
  yes = false,
): Promise<{ layout: Layout; setup: Setup; run: Partial<RunOptions> }> {
  refuseInsideWorker(layout);
  const run = localRunOptions(flags, readSetup(layout).config);
  const setup = readSetup(layout, run.config);
  await ensureTrusted(layout, { yes });
  return { layout, setup, run };
}
