import type { Command } from 'commander';
import { lazy } from './lazy.ts';
import { jsonOption } from './values.ts';

export function declareTemplates(program: Command): void {
  program
    .command('templates')
    .description('List the plans that a project can start from')
    .argument('[name]', 'print this one as a plan file')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/templates.ts'), 'templates'));
}
