import { type Command, Option } from 'commander';
import { lazy } from './lazy.ts';
import { jsonOption } from './values.ts';

export function declarePlanFiles(plan: Command): void {
  const files = () => import('../commands/plan-files.ts');
  plan
    .command('import')
    .description('Read a plan from a YAML or JSON file')
    .argument('<file>', 'the plan file, or - for stdin')
    .addOption(new Option('--merge', 'add its tasks to the plan').conflicts('replace'))
    .option('--replace', 'drop the tasks that the plan has')
    .action(lazy(files, 'importPlan'));
  plan
    .command('export')
    .description('Write the plan as a plan file')
    .argument('[file]', 'where to write it (default: stdout)')
    .addOption(jsonOption())
    .action(lazy(files, 'exportPlan'));
}
