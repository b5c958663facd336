import { Argument, type Command, Option } from 'commander';
import { lazy } from './lazy.ts';
import { commaList, deadline, jsonOption, minutes, repeated, taskArgument, taskIds, wholeNumber } from './values.ts';

const EXAMPLES = `
Examples:
  cloop task add "Report the database's state in /healthz"
  cloop task add --no-ai "Update the README" --depends-on 1,2 --check "grep -q healthz README.md"
  cloop task reset 3 --note "Use the existing client"`;

const reading = () => import('../commands/task-reading.ts');
const drafting = () => import('../commands/task-drafting.ts');
const overruling = () => import('../commands/task-overruling.ts');
const editing = () => import('../commands/task-editing.ts');

export function declareTasks(task: Command): void {
  const ofTask = (name: string, description: string): Command =>
    task.command(name).description(description).addArgument(taskArgument());

  task.addHelpText('after', EXAMPLES);
  task.commandsGroup('Read:');
  task
    .command('list')
    .alias('ls')
    .description('List the tasks')
    .option('--tags <a,b>', 'only those with one of these tags', commaList)
    .option('--graph', 'draw their dependencies')
    .addOption(jsonOption())
    .action(lazy(reading, 'list'));
  task
    .command('next')
    .description('Show the task that would start next')
    .addOption(jsonOption())
    .action(lazy(reading, 'next'));
  ofTask('show', 'Show a task with its proof and attempts').addOption(jsonOption()).action(lazy(reading, 'show'));
  ofTask('diff', "Show a task's change").addOption(jsonOption()).action(lazy(reading, 'diff'));
  ofTask('shell', 'Open a shell in a workspace that holds its change').action(
    lazy(() => import('../commands/task-shell.ts'), 'shell'),
  );

  task.commandsGroup('Change the plan:');
  withConsent(
    withFields(
      task.command('add').description('Add a task, which the supervisor drafts from your words').argument('<text...>'),
    ),
  )
    .option('--no-ai', 'add it as typed, with the text as its title')
    .action(lazy(editing, 'add'));
  withFields(ofTask('edit', 'Change a task; "" clears a field').option('--title <text>', 'its title')).action(
    lazy(editing, 'edit'),
  );
  ofTask('remove', 'Remove a task').alias('rm').action(lazy(editing, 'remove'));
  ofTask('move', 'Move a task one place')
    .addArgument(new Argument('<direction>', 'which way').choices(['up', 'down']))
    .action(lazy(editing, 'move'));
  ofTask('tag', 'Add tags').argument('<tags...>').action(lazy(editing, 'tag'));
  ofTask('untag', 'Remove tags').argument('<tags...>').action(lazy(editing, 'untag'));
  ofTask('annotate', 'Leave a remark, which its workers read').argument('<text...>').action(lazy(editing, 'annotate'));
  ofTask('tell', 'Say something to its worker now').argument('<text...>').action(lazy(editing, 'tellWorker'));

  task.commandsGroup("With the supervisor's help, shown first:");
  const reason = new Option('--reason <text>', 'what to tell the supervisor about how to cut it');
  withConsent(ofTask('split', 'Replace a task with two to five smaller ones'))
    .addOption(reason)
    .action(lazy(drafting, 'split'));
  withConsent(ofTask('decompose', 'Break a task into three to seven, and keep it as skipped'))
    .addOption(reason)
    .action(lazy(drafting, 'decompose'));
  withConsent(task.command('merge').description('Make one task of several, and keep those as skipped'))
    .argument('<ids...>', 'the numbers of the tasks', (text, earlier: number[] = []) => [...earlier, ...taskIds(text)])
    .action(lazy(drafting, 'merge'));
  withConsent(task.command('reorder').description('Put the open tasks in the best order')).action(
    lazy(drafting, 'reorder'),
  );

  task.commandsGroup("Change a task's status:");
  ofTask('skip', 'Skip a task, so that its dependants can start').action(lazy(editing, 'skip'));
  ofTask('done', 'Mark a task done, with no proof')
    .option('--land', 'commit its unfinished change as it is')
    .action(lazy(overruling, 'done'));
  ofTask('accept', 'Land a change that only a judge refused').action(lazy(overruling, 'accept'));
  ofTask('fail', 'Mark a task failed, which blocks its dependants')
    .argument('[reason...]')
    .action(lazy(editing, 'fail'));
  ofTask('reset', 'Set a task back to pending')
    .alias('retry')
    .option('--note <text>', 'what to tell its worker')
    .action(lazy(overruling, 'reset'));
  ofTask('restore', "Put a task's shelved change into your files").action(lazy(editing, 'restore'));
  ofTask('revert', "Undo a task's commit with a new one").action(lazy(editing, 'revert'));
  ofTask('take-over', "Reopen a headless worker's conversation in its own UI, in cloop tui").action(
    lazy(editing, 'takeOver'),
  );
  ofTask('race', 'Give a task to several workers; the first to pass every gate lands')
    .requiredOption('--workers <a,b>', 'two to eight workers; one may be named twice', commaList)
    .action(lazy(() => import('../commands/race.ts'), 'race'));
}

function withConsent(command: Command): Command {
  return command.option('--auto', 'apply the draft without asking').option('--dry-run', 'only show the draft');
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
    .option('--covers <ids>', 'the criteria of the spec that it meets', commaList)
    .option('--deadline <when>', 'such as 2h, 3d or 2027-01-05; once overdue it goes first', deadline)
    .option('--max-minutes <n>', 'its time limit (0: none)', minutes)
    .option('--worker <name>', "a worker other than the project's");
}
