import { type Attachment, connect } from '../host/connect.ts';
import { type Layout, projectAbove } from '../host/services/project.ts';
import { isRepository, readSetup } from '../host/services/setup.ts';
import { note } from '../screens/text/output.ts';
import type { TuiOptions, TuiResult } from '../screens/tui/index.ts';

/** Runs the TUI on a folder that may not have a project yet. */
export async function openWorkbench(
  layout: Layout,
  options: Pick<TuiOptions, 'start' | 'run' | 'banner'>,
): Promise<TuiResult> {
  const { config, warnings, missing_agent } = readSetup(layout, options.run.config);
  const attach = async (): Promise<Attachment | null> =>
    projectAbove(layout.root)?.root === layout.root ? connect(layout, 'detached') : null;
  // A host takes as long to start as the workbench does, so the two start side by side.
  const early = process.stdout.isTTY && !missing_agent ? [attach()] : [];
  // Its failure is shown when the workbench asks for it.
  void early[0]?.catch(() => {});
  const { runTui } = await import('../screens/tui/index.ts');
  const result = await runTui({
    ...options,
    connect: () => early.pop() ?? attach(),
    create: async (goal, { git_init }) =>
      (await import('../host/services/init.ts')).initProject(layout, { goal, git_init }),
    folder: { path: layout.root, isRepository: () => isRepository(layout) },
    missing_agent,
    settings: config,
    warnings,
  }).finally(async () => (await early.pop()?.catch(() => null))?.close());
  if (result.farewell) note(result.farewell);
  return result;
}
