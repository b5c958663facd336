import type { Command } from 'commander';
import { declarePlanFiles } from './plan-files.ts';
import { declareTasks } from './tasks.ts';

export function declarePlan(program: Command): void {
  program.commandsGroup('Steer:');
  declareTasks(program.command('task').description('List, show and change tasks'));
  declarePlanFiles(program.command('plan').description('Import and export the plan'));
}
