import { readSetup } from '../../host/services/setup.ts';
import type { RunOptions } from '../../machine/protocol.ts';
import { canAsk } from '../../screens/text/ask.ts';
import { note, print, warn } from '../../screens/text/output.ts';
import { plainText } from '../../state/model/text.ts';
import { runInForeground } from '../foreground.ts';
import { controlled, read, send } from '../project.ts';

interface Flags {
  planOnly?: boolean;
  dryRun?: boolean;
  detach?: boolean;
  maxParallel?: number;
  isolate?: boolean;
  review?: boolean;
  steps?: number;
  addSteps?: number;
  maxFailures: number;
  heal: boolean;
  retryFailed?: boolean;
  replan?: boolean;
  skipClarify?: boolean;
  commit: boolean;
}

export async function run(flags: Flags): Promise<number | undefined> {
  const asks = canAsk() && !flags.detach;
  const options: Partial<RunOptions> = {
    plan_only: flags.planOnly,
    clarify: asks && !flags.skipClarify,
    wait: asks || flags.detach,
    steps: flags.steps || undefined,
    add_steps: flags.addSteps,
    heal: flags.heal,
    max_failures: flags.maxFailures,
    retry_failed: flags.retryFailed,
    replan: flags.replan,
    commit: flags.commit,
    max_parallel: flags.maxParallel,
    isolate: flags.isolate,
    review: flags.review,
  };
  if (flags.dryRun) return void (await dryRun(options));
  const layout = controlled();
  warn(...readSetup(layout).warnings);
  if (!flags.detach) return runInForeground(layout, options, { asks });

  await send({ type: 'run.start', options }, 'detached');
  print('Running in the background. Watch it with: cloop tui, or: cloop status. Stop it with: cloop pause');
  return undefined;
}

async function dryRun(options: Partial<RunOptions>): Promise<void> {
  const { previewPrompts } = await import('../../host/services/dry-run.ts');
  const { layout, project } = read();
  const setup = readSetup(layout);
  warn(...setup.warnings, ...(setup.missing_agent ? [setup.missing_agent] : []));
  const previews = await previewPrompts(layout, project, setup, options);
  for (const { heading, prompt } of previews) print(`===== ${heading} =====`, '', plainText(prompt), '');
  note(`The config is valid. ${previews.length === 0 ? 'No task is left to run. ' : ''}Nothing was called or saved.`);
}
