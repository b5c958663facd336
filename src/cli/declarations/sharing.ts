import type { Command } from 'commander';
import { lazy } from './lazy.ts';

const pr = (): Promise<typeof import('../commands/pr.ts')> => import('../commands/pr.ts');

export function declareSharing(program: Command): void {
  program.commandsGroup('Share:');
  program
    .command('pr')
    .description("Push the run's commits and open or update a pull request, with the proof as its body")
    .option('--dry-run', 'print the body and what would be pushed, and change nothing')
    .option('--review', "post the judges' findings as inline comments")
    .option('--draft', 'open it as a draft')
    .option('--title <text>', 'its title (default: the goal)')
    .option('--base <branch>', 'the branch to merge into (default: the one that yours tracks)')
    .option('--branch <name>', 'the branch to push to (default: cloop/<goal>-<id>)')
    .option('--remote <name>', 'the git remote to push to (default: origin)')
    .option('--with-mine', 'also push commits of your own that are not on the remote yet')
    .option('--allow-secrets', 'push even if a commit holds what looks like a secret')
    .action(lazy(pr, 'open'))
    .command('comments')
    .description('Turn unresolved review comments into tasks')
    .option('--dry-run', 'list them, and add nothing')
    .option('--anyone', 'also take comments of people and bots outside the repository')
    .action(lazy(pr, 'comments'));
  program
    .command('notify')
    .description('Check the notifications')
    .command('test')
    .description('Send one notification to each address')
    .action(lazy(() => import('../commands/notify.ts'), 'test'));
}
