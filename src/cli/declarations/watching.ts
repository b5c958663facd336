import type { Command } from 'commander';
import { lazy } from './lazy.ts';
import { jsonOption, wholeNumber } from './values.ts';

export function declareWatching(program: Command): void {
  program.commandsGroup('Look:');
  program
    .command('status')
    .description('Show where the project stands')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/status.ts'), 'status'));
  program
    .command('projects')
    .description('List all your projects, and what needs you in them')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/projects.ts'), 'projects'));
  program
    .command('diff')
    .description("Show the whole goal's change")
    .option('--stat', 'only the files, with their counts of lines')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/diff.ts'), 'diff'));
  program
    .command('log')
    .description("Show each attempt's output")
    .option('--last <n>', 'only the last n attempts (0: all)', wholeNumber(0))
    .option('--step <n>', 'only the attempt with this project-wide number, in full', wholeNumber(1))
    .option('--grep <text>', 'only attempts whose task or output holds this text, in any letter case')
    .option('--lines <n>', 'lines to show of each attempt (default: 50; 0: all)', wholeNumber(0))
    .option('--all', 'those of earlier goals too')
    .option('-f, --follow', 'keep printing attempts as they end; with --json, one object a line')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/log.ts'), 'log'));
  program
    .command('cost')
    .description('Show what was spent, by goal, task, model and day')
    .option('--all', 'the tasks of earlier goals too')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/cost.ts'), 'cost'));
}
