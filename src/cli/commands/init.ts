import { initProject } from '../../host/services/init.ts';
import { folderLayout } from '../../host/services/project.ts';
import { isRepository, readSetup } from '../../host/services/setup.ts';
import { askLine, canAsk, confirm } from '../../screens/text/ask.ts';
import { note, print, warn } from '../../screens/text/output.ts';
import { oneLine } from '../../state/model/text.ts';

interface Flags {
  provider?: string;
  model?: string;
  instructions?: string;
  maxSteps?: number;
  maxMinutes?: number;
  skipClarify?: boolean;
  gitInit?: boolean;
  force?: boolean;
  yes?: boolean;
}

export async function init(given: string | undefined, flags: Flags): Promise<void> {
  const layout = folderLayout(process.cwd());
  const asks = canAsk() && !flags.yes;
  const goal = given ?? (asks ? await askLine('What do you want built? ') : '');
  const bare = !(await isRepository(layout));
  const offered = bare && asks && !flags.gitInit && goal.trim() !== '';
  const git_init = offered ? await confirm('This folder is no git repository. Run git init?') : bare && flags.gitInit;

  await initProject(layout, {
    goal,
    instructions: flags.instructions,
    max_steps: flags.maxSteps || null,
    max_minutes: flags.maxMinutes || null,
    skip_clarify: flags.skipClarify,
    provider: flags.provider,
    model: flags.model,
    force: flags.force,
    git_init,
  });
  const { warnings, missing_agent } = readSetup(layout);
  print(`Started a project in ${oneLine(layout.dir)}`);
  warn(...warnings, ...(missing_agent ? [missing_agent] : []));
  if (bare && !git_init) note('With no git repository here, cloop keeps the history of its changes privately.');
  note('Next: cloop tui, or: cloop run');
}
