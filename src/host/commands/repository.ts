/** The commands that move the user's files or branch, and so cannot share the repository with a run. */

import { inform } from '../../machine/effects.ts';
import { CheckRunner } from '../../machine/gates/check-runner.ts';
import { reverify } from '../../machine/gates/reverify.ts';
import { pending } from '../../machine/landing/delivery.ts';
import { clearCheckout, refOf, tidy } from '../../machine/landing/shelf.ts';
import type { Done } from '../../machine/protocol.ts';
import { openWorkspaces } from '../../machine/run/workspaces.ts';
import type { GitRepository } from '../../providers/git/index.ts';
import { failed, invalid } from '../../state/model/common/errors.ts';
import { listSome, oneLine, plural } from '../../state/model/common/text.ts';
import { findSavedWork, getTask, type Project } from '../../state/model/project.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import { recordVerification } from '../../state/model/transitions/checks.ts';
import { recordManualDelivery } from '../../state/model/transitions/landing.ts';
import { recordRevert } from '../../state/model/transitions/plan.ts';
import { restoreWork } from '../../state/model/transitions/task.ts';
import { loadProject } from '../../state/store/project-file.ts';
import type { Host } from '../host.ts';
import { commitOfLostBranch } from '../services/git.ts';
import { lockHolder } from '../transport/lock.ts';
import { restoreCheckpoint, saveCheckpoint } from './checkpoints.ts';
import type { Handlers } from './handlers.ts';

export const repositoryHandlers = {
  'task.restore': (host, { task_id }) =>
    host.atRest('restore a task', async (providers) => {
      const { ports, git } = await providers.wiring();
      await tidy(ports);
      const project = host.store.project();
      const task = getTask(project, task_id);
      const lane = { task_id, lane: 0, serial: task.serial };
      const saved = findSavedWork(project, lane);
      const shelved = saved?.change ?? task.change;
      if (task.landed !== null)
        throw invalid(`Task ${task_id} is done, so nothing of it is shelved. See it with: cloop task diff ${task_id}`);
      if (!shelved || isEmpty(shelved)) throw invalid(`Task ${task_id} has no shelved change.`);
      if (saved && saved.place !== 'shelf') throw invalid(`The change of task ${task_id} is in your files already.`);

      const merged = await git.unshelve(refOf(project, lane), shelved);
      if (merged.kind === 'conflict') {
        throw failed(
          `The shelved change conflicts with ${listSome(merged.files)} as they are now. Nothing was changed. Read it with: cloop task diff ${task_id}`,
        );
      }
      const { change } = merged;
      host.store.update(restoreWork, task_id, change);
      const files = (await git.changedFiles(change)).map((file) => file.path);
      return {
        message: `Restored ${plural(files.length, 'file')} of task ${task_id}, uncommitted: ${listSome(files, 10)}`,
      };
    }),

  'task.revert': (host, { task_id }) =>
    host.atRest('revert a task', async (providers) => {
      const { git } = await providers.wiring();
      const { branch } = host.store.project();
      const { commit, title, status } = getTask(host.store.project(), task_id);
      if (status !== 'done') throw invalid(`Task ${task_id} is not done, so there is nothing to revert.`);
      if (!commit)
        throw invalid(`Task ${task_id} has no commit to revert. To only reopen it: cloop task reset ${task_id}`);

      const message = `Revert "${oneLine(title, 100)}"\n\nThis reverts commit ${commit}.\n\nCloop-Reverts: ${task_id}\n`;
      const result = await git.revert(commit, message, branch);
      if (result.kind === 'conflict') {
        throw failed(
          `Later changes to ${listSome(result.files)} build on task ${task_id}. Nothing was changed. Revert the later tasks first, or commit your own changes.`,
        );
      }
      const { edit, stale } = host.store.update(recordRevert, host.editor, task_id, result.commit);
      return {
        message: `${edit.reason}. It is pending again${stale.length > 0 ? `, and these are now stale: ${listSome(stale)}` : ''}`,
      };
    }),

  'proof.verify': (host, { task_id }) =>
    host.atRest('verify', async (providers) => {
      host.store.restoreIfWiped();
      const settings = await host.settings();
      const { ports, probeExecutor } = await providers.rewire(settings);
      const project = host.store.project();
      if (task_id !== undefined && getTask(project, task_id).status !== 'done') {
        throw invalid(`Task ${task_id} is not done, so it has no proof to verify.`);
      }
      // A paused task's unfinished change must not be verified as if it had landed.
      if (project.progress.some(({ place }) => place === 'checkout'))
        inform(
          host.store,
          'Unfinished work is left out of this, and comes back into your files when its task resumes.',
        );
      await clearCheckout(ports);
      const { commits, committed } = await pending(ports);
      const inPlace = (settings.config.in_place || project.in_place) && commits.length === 0;
      await probeExecutor({ in_place: Boolean(inPlace) });
      const workspace = inPlace
        ? ports.repository.userCheckout()
        : (await openWorkspaces(ports, { isolated: false, commit: committed }, host.signal)).get(0);
      const detects_checks = settings.config.verify.commands === undefined;
      const request = { workspace, runner: new CheckRunner(ports, 1), detects_checks, only: task_id };
      const { report } = await reverify(ports, request, host.signal).finally(ports.closeBoxes);
      host.store.update(recordVerification, { ok: report.ok, whole: task_id === undefined });
      return report;
    }),

  // A run in workspaces does not use the user's checkout, so work can be landed during it.
  'branch.land': (host, { merge }) =>
    host.run?.policy.in_place === false ? land(host, merge) : host.atRest('land its work', () => land(host, merge)),

  'worktrees.clean': (host) =>
    host.atRest('remove its worktrees', async (providers) => {
      const { git } = await providers.wiring();
      const count = (await git.worktrees()).length;
      const saved = await git.removeWorktrees();
      const rescue = saved.length > 0 ? `. What only they held is now in ${saved.join(', ')}` : '';
      return { message: `Removed ${plural(count, 'worktree')}${rescue}` };
    }),

  'checkpoint.save': (host, { name }) =>
    host.atRest('save a checkpoint', async (providers) => ({
      message: `Saved checkpoint ${await saveCheckpoint(host, await providers.wiring(), name)}`,
    })),

  'checkpoint.restore': (host, { name }) =>
    host.atRest('restore a checkpoint', async (providers) => ({
      message: await restoreCheckpoint(host, await providers.wiring(), name),
    })),
} satisfies Handlers;

async function land(host: Host, markers: boolean): Promise<Done> {
  const { git } = await (await host.providers()).wiring();
  const main = host.layout.beside && loadProject(host.layout.beside)?.project;
  if (main?.in_place && main.status === 'running' && lockHolder(host.layout.beside ?? host.layout))
    throw failed('The main goal is being worked on in place, in the files that this would change. Pause it first.');
  const branch = await branchToLand(git, host.store.project());
  const result = branch ? await git.delivery(branch).land({ markers }) : null;
  const count = result?.commits.length ?? 0;
  const done = result?.committed
    ? `Landed ${plural(count, 'commit')} from ${branch}`
    : `Put the work of ${plural(count, 'task')} into your files`;
  const unchecked = result?.merged ? ', merged with yours. Have the result checked with: cloop run' : '';
  const marked = result?.marked.length ? `. Resolve the conflicts that are marked in ${listSome(result.marked)}` : '';
  const message = count > 0 ? done + (marked || unchecked) : 'Nothing is waiting to land';
  host.store.update(
    recordManualDelivery,
    { committed: true, commits: [], ...result },
    { asChecked: !unchecked && !marked, message },
  );
  return { message };
}

/** Throws if the user has deleted the run's branch while work was waiting on it. */
async function branchToLand(git: GitRepository, project: Project): Promise<string | null> {
  const { branch } = project;
  const commit = await commitOfLostBranch(git, project);
  if (!commit) return branch;
  throw failed(
    `The branch ${branch} is gone, and yours lacks its commits. Bring it back with: git branch ${branch} ${commit.slice(0, 12)}\nIf you took the work over another way, such as a squash, have it checked with: cloop run`,
  );
}
