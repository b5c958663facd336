import { type Layout, previewOf, projectAbove } from '../host/services/project.ts';
import { isRepository, type Setup } from '../host/services/setup/readiness.ts';
import type { Attachment } from '../host/transport/attach.ts';
import { note } from '../screens/text/output.ts';
import { runTui, type TuiOptions, type TuiResult } from '../screens/tui/index.ts';

/** Runs the TUI on a folder that may not have a project yet. It shows the plan from disk while a host starts. */
export async function openWorkbench(
  layout: Layout,
  { config, warnings, missing_agent }: Setup,
  options: Pick<TuiOptions, 'start' | 'run' | 'banner' | 'projects' | 'arrival'>,
): Promise<TuiResult> {
  const connect = async (): Promise<Attachment | null> =>
    projectAbove(layout.folder)?.folder === layout.folder
      ? (await import('../host/transport/connect.ts')).connect(layout, 'detached')
      : null;
  const result = await runTui({
    ...options,
    connect,
    preview: missing_agent ? undefined : previewOf(layout),
    create: async (goal, { git_init }) =>
      (await import('../host/services/init.ts')).initProject(layout, { goal, git_init }),
    folder: { path: layout.root, isRepository: () => isRepository(layout) },
    missing_agent,
    settings: config,
    warnings,
  });
  if (result.farewell) note(result.farewell);
  return result;
}
