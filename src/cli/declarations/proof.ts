import type { Command } from 'commander';
import { lazy } from './lazy.ts';
import { jsonOption, taskArgument } from './values.ts';

export function declareProof(program: Command): void {
  program.commandsGroup('Prove and go back:');
  program
    .command('verify')
    .description("Rerun the checks on today's tree; exits 1 if a proof went stale")
    .addArgument(taskArgument('[id]'))
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/verify.ts'), 'verify'));
  program
    .command('report')
    .description('Write the run and its proof as markdown')
    .option('--all', 'earlier goals too, oldest first; with --json, a list')
    .option('-o, --output <file>', 'where to write it (default: stdout)')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/report.ts'), 'report'));

  const repository = () => import('../commands/repository.ts');
  program
    .command('land')
    .description("Bring finished work from the run's branch to yours")
    .argument('[name]', 'a goal that ran beside this one')
    .option('--merge', 'where it conflicts with your uncommitted changes, put both in the file, with conflict markers')
    .action(lazy(repository, 'land'));

  const checkpoint = program.command('checkpoint').description('Save and restore the plan and the code together');
  checkpoint.command('save').description('Save one').argument('[name]').action(lazy(repository, 'saveCheckpoint'));
  checkpoint
    .command('list')
    .description('List them')
    .addOption(jsonOption())
    .action(lazy(repository, 'listCheckpoints'));
  checkpoint
    .command('restore')
    .description('Go back to one; the present is saved first')
    .argument('<name>')
    .action(lazy(repository, 'restoreCheckpoint'));

  const worktrees = program.command('worktrees').description('List or remove the workspaces that runs have left');
  worktrees
    .command('list', { isDefault: true })
    .description('List them')
    .addOption(jsonOption())
    .action(lazy(repository, 'listWorktrees'));
  worktrees
    .command('clean')
    .description('Remove them; what only they hold is saved first')
    .action(lazy(repository, 'cleanWorktrees'));
}
