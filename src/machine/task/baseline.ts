/** How the checks do before a task's work. */
import { causeIn, checkName, passed, uniqueChecks, type Verdict } from '../../state/model/check.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { isComparable } from '../check-runner.ts';
import { inform, warn } from '../effects.ts';
import type { Assignment } from './assignment.ts';

/** Gives an end if the workspace is unfit for work. A check limited to `paths` goes to the base only once it applies. */
export async function runBaseline(job: Assignment, signal: AbortSignal): Promise<RunEnd | null> {
  await tryGuesses(job, signal);
  const projectChecks = job.projectChecks();
  const checks = uniqueChecks([...job.task.checks, ...projectChecks]).filter(
    (check) => check.when !== 'final' && !check.paths,
  );
  const baseline = await job.baseline(checks, signal);
  const names = new Set(projectChecks.map(checkName));
  const verdicts = Object.values(baseline).filter(({ command }) => names.has(command));

  const end = endForMissing(job, verdicts);
  // With something missing, no verdict says anything about the project.
  if (end) job.update({ baseline: {} });
  else recordStart(job, verdicts);
  return end;
}

/** Each is tried once for a goal, and never in the user's files, since it may turn out to edit them. */
async function tryGuesses(job: Assignment, signal: AbortSignal): Promise<void> {
  const { store } = job.ports;
  const guessed = job.detectedChecks().filter(({ guess }) => guess);
  for (const check of guessed.filter((each) => store.project().guesses?.[checkName(each)] === undefined)) {
    const { verdict } = await job.checkAside(check, job.progress.change.base, 'base', signal);
    const works = !verdict.left && (passed(verdict) || (verdict.tests?.passed ?? 0) > 0);
    store.save({ ...store.project(), guesses: { ...store.project().guesses, [verdict.command]: works } });
    const fault = verdict.left ? 'edits files' : 'fails before any work';
    if (!works) inform(store, `\`${verdict.command}\` ${fault}, so it is not used as a check.`);
  }
}

/** Such a check would pass for one that was always red, and so guard nothing. */
function endForMissing({ workspace }: Assignment, verdicts: readonly Verdict[]): RunEnd | null {
  for (const verdict of verdicts) {
    const missing = workspace.files.missing(verdict);
    if (missing)
      return { kind: 'needs_user', message: `\`${verdict.command}\` cannot run: ${missing} Then: cloop run` };
  }
  return null;
}

function recordStart(job: Assignment, verdicts: readonly Verdict[]): void {
  const { store } = job.ports;
  const project = store.project();
  const { start } = project;
  const news = start ? verdicts.filter((verdict) => passed(verdict) && !start.green[verdict.command]) : verdicts;
  if (start && news.length === 0) return;
  const green = { ...start?.green, ...Object.fromEntries(news.map((verdict) => [verdict.command, passed(verdict)])) };
  const comparable =
    start?.comparable ??
    news.flatMap((verdict) => (isComparable(job.run.checks.recall(verdict)) ? verdict.command : []));
  store.save({ ...project, start: { tree: start?.tree ?? job.progress.change.base, green, comparable } });

  const remedy = job.run.policy.in_place
    ? 'Mend it, or set verify.commands.'
    : 'If it passes in your checkout, the workspace lacks something: set worktree.setup, worktree.copy or worktree.link.';
  for (const verdict of news.filter((each) => !passed(each))) {
    const ran = verdict.status === 'failed';
    const how = ran ? 'is red before any work' : `could not run before any work (${causeIn(verdict)})`;
    const effect = comparable.includes(verdict.command)
      ? 'so only a new failure in it fails a task'
      : 'so you will be asked before work lands over it';
    warn(store, `\`${verdict.command}\` ${how}, ${effect}. ${remedy}`);
  }
}
