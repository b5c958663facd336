import { connect } from '../host/connect.ts';
import { initProject } from '../host/services/init.ts';
import { type Layout, projectAbove } from '../host/services/project.ts';
import { isRepository, readSetup } from '../host/services/setup.ts';
import { note } from '../screens/text/output.ts';
import { runTui, type TuiOptions, type TuiResult } from '../screens/tui/index.ts';

/** Runs the TUI on a folder that may not have a project yet. */
export async function openWorkbench(
  layout: Layout,
  options: Pick<TuiOptions, 'start' | 'run' | 'banner'>,
): Promise<TuiResult> {
  const { config, warnings, missing_agent } = readSetup(layout, options.run.config);
  const result = await runTui({
    ...options,
    connect: async () => (projectAbove(layout.root)?.root === layout.root ? connect(layout, 'detached') : null),
    create: (goal, { git_init }) => initProject(layout, { goal, git_init }),
    folder: { path: layout.root, is_repository: await isRepository(layout) },
    missing_agent,
    settings: config,
    warnings,
  });
  if (result.farewell) note(result.farewell);
  return result;
}
