import { type Command, Option } from 'commander';
import { lazy } from './lazy.ts';
import { jsonOption } from './values.ts';

const IMPORT_HELP = `
It reads cloop's own YAML, JSON and markdown, Ralph's prd.json, Task Master, spec-kit,
Kiro, OpenSpec, Backlog.md, markdown checklists, CSV from Jira, Linear or a spreadsheet,
beads, GitHub issues, ClosedLoop's plan.json and Go cloop's export.

Examples:
  cloop plan import prd.json
  cloop plan import Jira.csv --dry-run
  gh issue list --json number,title,body,labels,comments | cloop plan import - --goal "Close the open issues"`;

export function declarePlanFiles(plan: Command): void {
  const files = () => import('../commands/plan-files.ts');
  plan
    .command('import')
    .description("Read a plan from a file, cloop's or another tool's")
    .argument('<file>', 'the file, or - for stdin')
    .addOption(new Option('--merge', 'add its tasks to the plan').conflicts(['replace', 'goal']))
    .option('--replace', 'drop the tasks that the plan has')
    .option('--goal <text>', "the project's goal, in place of the file's")
    .option('--tag <name>', "which of Task Master's tags to read (default: master)")
    .option('--dry-run', 'print the plan as it is understood, and change nothing')
    .addHelpText('after', IMPORT_HELP)
    .action(lazy(files, 'importPlan'));
  plan
    .command('export')
    .description('Write the plan as YAML, JSON, a markdown checklist or a Mermaid graph')
    .argument('[file]', 'where to write it (default: stdout)')
    .option('-o, --output <file>', 'the same')
    .addOption(
      new Option('--format <name>', "default: by the file's extension, or else yaml")
        .choices(['yaml', 'json', 'markdown', 'md', 'mermaid'])
        .conflicts('json'),
    )
    .addOption(jsonOption())
    .action(lazy(files, 'exportPlan'));
}
