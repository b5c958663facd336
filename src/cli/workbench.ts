import type { Attachment } from '../host/connect.ts';
import { spawnHost } from '../host/detach.ts';
import { type Layout, previewOf, projectAbove } from '../host/services/project.ts';
import { isRepository, type Setup } from '../host/services/setup.ts';
import { note } from '../screens/text/output.ts';
import type { TuiOptions, TuiResult } from '../screens/tui/index.ts';

/** Runs the TUI on a folder that may not have a project yet. It shows the plan from disk while a host starts. */
export async function openWorkbench(
  layout: Layout,
  { config, warnings, missing_agent }: Setup,
  options: Pick<TuiOptions, 'start' | 'run' | 'banner'>,
): Promise<TuiResult> {
  const preview = process.stdout.isTTY && !missing_agent ? previewOf(layout) : undefined;
  // A host takes as long to start as the workbench does, so the two start side by side.
  const early = preview ? [spawnHost(layout)] : [];
  // Its failure is shown when the workbench asks for it.
  void early[0]?.catch(() => {});
  const connect = async (): Promise<Attachment | null> => {
    const mended = (await early.pop()) ?? [];
    if (projectAbove(layout.root)?.root !== layout.root) return null;
    const attachment = await (await import('../host/connect.ts')).connect(layout, 'detached');
    return { ...attachment, warnings: [...mended, ...attachment.warnings] };
  };
  const { runTui } = await import('../screens/tui/index.ts');
  const result = await runTui({
    ...options,
    connect,
    preview,
    create: async (goal, { git_init }) =>
      (await import('../host/services/init.ts')).initProject(layout, { goal, git_init }),
    folder: { path: layout.root, isRepository: () => isRepository(layout) },
    missing_agent,
    settings: config,
    warnings,
  }).finally(async () => {
    // A host leaves as soon as its first client has, and would wait a while for one that never came.
    if (early.length > 0) await (await connect().catch(() => null))?.close();
  });
  if (result.farewell) note(result.farewell);
  return result;
}
