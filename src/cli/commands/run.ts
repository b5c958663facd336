import { existsSync } from 'node:fs';
import { readInput } from '../../host/services/files.ts';
import { type Layout, projectAbove } from '../../host/services/project.ts';
import { choosesBackend, readSetup } from '../../host/services/setup/readiness.ts';
import type { RunOptions } from '../../machine/protocol.ts';
import { canAsk } from '../../screens/text/ask.ts';
import { note, print, warn } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { oneLine, plainText } from '../../state/model/common/text.ts';
import { afterReset } from '../../state/model/plan/reset.ts';
import { isFinished } from '../../state/model/views/status.ts';
import { EXIT } from '../exit.ts';
import { changeDirectory, migrateIfNeeded } from '../folder.ts';
import { runInForeground } from '../foreground.ts';
import { hasFullScreen } from '../io.ts';
import { localRunOptions, type ModelFlags, type RunFlags } from '../overrides.ts';
import { currentLayout, projectToChange, readCurrent, send } from '../project.ts';
import { ensureTrusted } from '../trust.ts';

interface Flags extends RunFlags, ModelFlags {
  goal?: string;
  prompt?: string;
  promptFile?: string;
  planOnly?: boolean;
  dryRun?: boolean;
  replan?: boolean;
  reset?: boolean;
  retryFailed?: boolean;
  skipClarify?: boolean;
  detach?: boolean;
  heal: boolean;
  commit: boolean;
  interactive: boolean;
  plain?: boolean;
  exitOnNewTools?: boolean;
  steps?: number;
  addSteps?: number;
  timeout?: number;
  tokenBudget?: number;
  costLimit?: number;
  maxFailures: number;
  wait: boolean;
  retryLimited?: boolean;
  yes?: boolean;
}

export async function run(dir: string | undefined, flags: Flags): Promise<number> {
  const prompt = [flags.promptFile && (await readInput(flags.promptFile)), flags.prompt].filter(Boolean).join('\n\n');
  if (dir?.includes(' ') && !existsSync(dir))
    throw invalid(`There is no folder "${dir}". If that is the goal, give it as: cloop run --goal "…"`);
  changeDirectory(dir);
  if (dir !== undefined) await migrateIfNeeded('run');
  const layout = currentLayout();
  const cancelCode = await setUpIfNew(layout, flags);
  if (cancelCode !== null) return cancelCode;
  const existing = projectAbove(process.cwd());
  const overrides = localRunOptions(flags, readSetup(layout).config);
  const { config, warnings, missing_agent } = readSetup(layout, overrides.config);
  warn(...warnings);

  const attended = flags.interactive && config.loop.interactive;
  const asks = attended && canAsk() && !flags.detach;
  const options = {
    ...overrides,
    ...optionsOf(flags),
    prompt,
    clarify: asks && !flags.skipClarify,
    wait: asks || (attended && flags.detach),
  };
  const goal = flags.goal ?? (existing ? undefined : config.goal || undefined);
  if (flags.dryRun) {
    const { previewPrompts } = await import('../../host/services/dry-run.ts');
    const present = existing || goal === undefined ? readCurrent().project : null;
    const project = present && flags.reset ? afterReset(present, new Date()) : present;
    const previews = await previewPrompts(layout, project, { config, options, goal });
    for (const { heading, prompt } of previews) print(`===== ${heading} =====`, '', plainText(prompt), '');
    warn(...(missing_agent ? [missing_agent] : []));
    note(`The config is valid. ${previews.length === 0 ? 'No task is left to run. ' : ''}Nothing was called or saved.`);
    return EXIT.ok;
  }

  await ensureTrusted(layout, { yes: flags.yes, interactive: attended });
  if (goal !== undefined) await (existing ? changeGoal(goal, flags) : startProject(layout, goal));
  if (flags.reset) note((await send({ type: 'project.reset' })).message);
  if (flags.addSteps && readCurrent().project.max_steps === null)
    warn('This project has no attempt limit for --add-steps to raise. To limit one run, use --steps.');
  if (!flags.detach) return runInForeground(projectToChange(), options, { asks, plain: flags.plain });
  await send({ type: 'run.start', options }, 'detached');
  print('Running in the background. Watch it with: cloop tui, or: cloop status. Stop it with: cloop pause');
  return EXIT.ok;
}

/**
 * Runs the wizard if there is no project, and the goal or the agent is missing. Returns an exit code if the user
 * cancels, and otherwise null.
 */
async function setUpIfNew(layout: Layout, flags: Flags): Promise<number | null> {
  if (flags.yes || !flags.interactive || flags.dryRun || !hasFullScreen() || projectAbove(layout.folder)) return null;
  const { config } = readSetup(layout);
  const goal = flags.goal ?? config.goal;
  const hasAgent = flags.provider || flags.workerBackend || choosesBackend(layout);
  if (!config.loop.interactive || (goal && hasAgent)) return null;
  const start = await (await import('../wizard.ts')).runProjectWizard(layout, goal);
  if (typeof start === 'number') return start;
  await startProject(layout, start.goal, start.git_init);
  // The user may have edited the goal in the wizard, and `--goal` must not overwrite that.
  flags.goal = undefined;
  return null;
}

function optionsOf(flags: Flags): Partial<RunOptions> {
  return {
    plan_only: flags.planOnly,
    replan: flags.replan,
    retry_failed: flags.retryFailed,
    heal: flags.heal,
    commit: flags.commit,
    exit_on_new_tools: flags.exitOnNewTools,
    steps: flags.steps || undefined,
    add_steps: flags.addSteps,
    timeout_ms: flags.timeout,
    token_budget: flags.tokenBudget || undefined,
    cost_limit: flags.costLimit,
    max_failures: flags.maxFailures,
    wait_for_limits: flags.wait,
    retry_limited: flags.retryLimited,
  };
}

async function startProject(layout: Layout, goal: string, git_init?: boolean): Promise<void> {
  await (await import('../../host/services/init.ts')).initProject(layout, { goal, git_init });
  note(`Started a project in ${layout.dir}`);
}

async function changeGoal(goal: string, { replan }: Flags): Promise<void> {
  const { project } = readCurrent();
  if (goal.trim() === project.goal) return;
  if (project.status === 'running')
    throw invalid('A run is in progress for another goal. Use: cloop goal --queue, or: cloop goal --beside');
  if (project.plan.tasks.length > 0 && !isFinished(project) && !replan)
    throw invalid(
      `The plan for "${oneLine(project.goal, 60)}" is not finished. Add --replan to drop it, or leave out --goal to carry on.`,
    );
  note((await send({ type: 'goal.set', goal })).message);
}
