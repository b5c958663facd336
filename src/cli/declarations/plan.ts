import { type Command, Option } from 'commander';
import { lazy } from './lazy.ts';
import { declarePlanFiles } from './plan-files.ts';
import { declareTasks } from './tasks.ts';
import { jsonOption, planVersion, wholeNumber } from './values.ts';

const EXAMPLES = `
Examples:
  cloop plan amend "Use SQLite, and drop the admin page"
  cloop plan amend - < meeting-notes.txt
  cloop plan debate --with codex`;

export function declarePlan(program: Command): void {
  program.commandsGroup('Steer:');
  declareTasks(program.command('task').description('List, show and change tasks'));
  const plan = program
    .command('plan')
    .description('Import, export, amend and roll back the plan')
    .addHelpText('after', EXAMPLES);
  declarePlanFiles(plan.commandsGroup('Files:'));
  declareSteering(plan.commandsGroup("With the supervisor's help:"));
  declareHistory(plan.commandsGroup('History:'));

  const goal = () => import('../commands/goal.ts');
  program
    .command('goal')
    .description('Print or change the goal; over a finished plan, start the next')
    .argument('[text...]')
    .addOption(new Option('--queue', 'run it once the present goal is complete').conflicts('beside'))
    .option('--beside', 'run it now, in the background and on a branch of its own; prints its name')
    .option('--unqueue <n>', 'take the nth goal off the queue', wholeNumber(1))
    .addOption(jsonOption())
    .action(lazy(goal, 'goal'));
  program
    .command('reset')
    .description('Clear the progress, and keep the goal and the tasks')
    .action(lazy(goal, 'reset'));
  program.command('clean').description("Remove cloop's state from this folder").action(lazy(goal, 'clean'));
}

function declareSteering(plan: Command): void {
  const load = () => import('../commands/plan-steering.ts');
  plan
    .command('amend')
    .description('Tell the supervisor what to change, ask it something, or paste notes')
    .argument('<text...>', 'your words, or - for stdin')
    .action(lazy(load, 'amend'));
  plan
    .command('critique')
    .description('Have the critics review the plan, and revise it once')
    .action(lazy(load, 'critique'));
  plan
    .command('debate')
    .description('Have a second model review the plan until it approves; exits 3 if it does not')
    .requiredOption('--with <backend>', 'such as codex, or anthropic:MODEL')
    .option('--rounds, --max-rounds <n>', 'stop after this many', wholeNumber(1), 5)
    .action(lazy(load, 'debate'));
  plan.command('checks').description('Write checks for the tasks that have none').action(lazy(load, 'checks'));
}

function declareHistory(plan: Command): void {
  const load = () => import('../commands/plan-history.ts');
  plan
    .command('history')
    .description('List the versions of the plan, or print one in full as JSON')
    .argument('[version]', 'such as 3', planVersion)
    .addOption(jsonOption())
    .action(lazy(load, 'history'));
  plan
    .command('diff')
    .description('Show how two versions differ')
    .argument('[from]', 'default: the one before the latest', planVersion)
    .argument('[to]', 'default: the latest', planVersion)
    .addOption(jsonOption())
    .action(lazy(load, 'diff'));
  plan
    .command('rollback')
    .description('Go back to a version; finished work stays finished')
    .argument('<version>', 'such as 3', planVersion)
    .action(lazy(load, 'rollback'));
  plan.command('undo').description('Undo the last edit').action(lazy(load, 'undo'));
  plan.command('redo').description('Redo the last undone edit').action(lazy(load, 'redo'));
}
