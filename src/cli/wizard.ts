import type { InitRequest } from '../host/services/init.ts';
import type { Layout } from '../host/services/project.ts';
import { Guide } from '../host/services/setup/guide.ts';
import { choosesBackend, isRepository, readSetup } from '../host/services/setup/readiness.ts';
import { refuseInsideWorker } from '../host/transport/worker-guard.ts';
import { note } from '../screens/text/output.ts';
import { type Brief, type Outcome, runWizard } from '../screens/wizard/index.ts';
import { invalid } from '../state/model/common/errors.ts';
import { hasFullScreen } from './io.ts';

/** Runs the set-up wizard and saves the chosen settings. Returns an exit code if the user cancels. */
export async function runSetupWizard(layout: Layout, brief: Brief): Promise<Outcome | number> {
  refuseInsideWorker(layout);
  if (!hasFullScreen())
    throw invalid(
      'The wizard needs a terminal. Without one, use: cloop config set KEY VALUE, and: cloop init --goal TEXT',
    );
  const guide = await Guide.open(layout);
  const outcome = await runWizard(guide, brief);
  if (typeof outcome === 'number') note('Cancelled. Nothing was changed.');
  else if (outcome.choices) note((await guide.save(outcome.choices)).join('\n'));
  return outcome;
}

/** Runs the wizard for a new project, which also asks for the goal and offers `git init`. */
export async function runProjectWizard(
  layout: Layout,
  goal: string,
  gitInit = false,
): Promise<Pick<InitRequest, 'goal' | 'git_init'> | number> {
  const bare = !(await isRepository(layout));
  const configured = choosesBackend(layout) && !readSetup(layout).missing_agent;
  const outcome = await runSetupWizard(layout, { project: { goal, bare: bare && !gitInit }, configured });
  return typeof outcome === 'number'
    ? outcome
    : { goal: outcome.goal, git_init: bare && (gitInit || outcome.git_init) };
}
