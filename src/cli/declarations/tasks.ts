import type { Command } from 'commander';
import { lazy } from './lazy.ts';
import { amount, commaList, jsonOption, repeated, taskArgument, taskIds, wholeNumber } from './values.ts';

const reading = () => import('../commands/task-reading.ts');
const editing = () => import('../commands/task-editing.ts');

export function declareTasks(task: Command): void {
  const ofTask = (name: string, description: string): Command =>
    task.command(name).description(description).addArgument(taskArgument());

  task.commandsGroup('Read:');
  task.command('list').alias('ls').description('List the tasks').addOption(jsonOption()).action(lazy(reading, 'list'));
  ofTask('show', 'Show a task with its proof and attempts').addOption(jsonOption()).action(lazy(reading, 'show'));
  ofTask('diff', "Show a task's change").addOption(jsonOption()).action(lazy(reading, 'diff'));

  task.commandsGroup('Change the plan:');
  withFields(task.command('add').description('Add a task').argument('<text...>', 'its title'))
    .option('--no-ai', 'add it as typed')
    .action(lazy(editing, 'add'));
  withFields(ofTask('edit', 'Change a task; "" clears a field').option('--title <text>', 'its title')).action(
    lazy(editing, 'edit'),
  );
  ofTask('remove', 'Remove a task').alias('rm').action(lazy(editing, 'remove'));

  task.commandsGroup('Change how a task stands:');
  ofTask('skip', 'Skip a task, so that its dependants can start').action(lazy(editing, 'skip'));
  ofTask('done', 'Mark a task done, with no proof').action(lazy(editing, 'done'));
  ofTask('reset', 'Set a task back to pending')
    .alias('retry')
    .option('--note <text>', 'what to tell its worker')
    .action(lazy(editing, 'reset'));
  ofTask('restore', "Put a task's shelved change into your files").action(lazy(editing, 'restore'));
  ofTask('revert', "Undo a task's commit with a new one").action(lazy(editing, 'revert'));
  ofTask('race', 'Give a task to several workers; the first to pass every gate lands')
    .requiredOption('--workers <a,b>', 'two to eight workers; one may be named twice', commaList)
    .action(lazy(() => import('../commands/race.ts'), 'race'));
}

function withFields(command: Command): Command {
  return command
    .option('--desc, --description <text>', 'what is to be done')
    .option('--priority <n>', '1 is first', wholeNumber(0))
    .option('--role <name>', 'such as backend or testing')
    .option('--depends-on <ids>', 'the tasks that come before it, such as 1,2', taskIds)
    .option('--check <command>', 'a command that must exit 0 (repeatable)', repeated)
    .option('--acceptance <text>', 'a criterion (repeatable)', repeated)
    .option('--files <glob>', 'what it expects to touch (repeatable)', repeated)
    .option('--may-edit <glob>', 'protected files it may change (repeatable)', repeated)
    .option('--tags <a,b>', 'its tags', commaList)
    .option('--max-minutes <n>', 'its time limit (0: none)', amount)
    .option('--worker <name>', "a worker other than the project's");
}
