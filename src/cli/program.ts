import { Command, Option } from 'commander';
import { version } from '../../package.json';
import { declareDashboard } from './declarations/dashboard.ts';
import { declareHelp } from './declarations/help.ts';
import { declareLearning } from './declarations/learning.ts';
import { declarePlan } from './declarations/plan.ts';
import { declareProof } from './declarations/proof.ts';
import { declareRunning } from './declarations/running.ts';
import { declareSettings } from './declarations/settings.ts';
import { declareSharing } from './declarations/sharing.ts';
import { declareStarting, declareTemplates } from './declarations/starting.ts';
import { declareWatching } from './declarations/watching.ts';
import { changeDirectory, migrateIfNeeded } from './folder.ts';

/** In the order of `--help`. */
const DECLARATIONS = [
  declareStarting,
  declareTemplates,
  declareRunning,
  declareWatching,
  declareDashboard,
  declarePlan,
  declareProof,
  declareSharing,
  declareLearning,
  declareSettings,
  declareHelp,
];

const EXAMPLES = `
Examples:
  cloop tui                                  state a goal and watch it get built
  cloop init "Add rate limits" && cloop run  the same, in plain text
  cloop do "Fix the typo in --help"          one task, at once
  cloop run -j 4 --detach                    four workers, in the background
  cloop help task                            more about one command`;

/** To start faster, it declares commands only until the one named by `firstWord` exists. */
export function createProgram(firstWord?: string): Command {
  const program = new Command('cloop')
    .description('Runs your coding agents on a plan you can edit, and checks their work itself.')
    .version(version)
    .option('-C <dir>', 'run as if started in that folder')
    .addOption(new Option('--project <name>', 'the same, by its name in cloop projects').conflicts('C'))
    .option('-y, --yes', 'never ask for confirmation')
    .addHelpText('after', EXAMPLES)
    .configureHelp({ subcommandTerm: (command) => command.name(), showGlobalOptions: true })
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride()
    .hook('preAction', async (root, action) => {
      const { C, project } = root.opts<{ C?: string; project?: string }>();
      changeDirectory(
        project === undefined ? C : (await import('../host/services/projects.ts')).projectNamed(project).folder,
      );
      return migrateIfNeeded(action.name());
    });
  for (const declare of DECLARATIONS) {
    declare(program);
    if (program.commands.some((command) => command.name() === firstWord)) break;
  }
  return program;
}
