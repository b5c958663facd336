import { type Command, Option } from 'commander';
import { lazy } from './lazy.ts';
import { commaList, jsonOption, repeated, taskArgument } from './values.ts';

export function declareLearning(program: Command): void {
  program.commandsGroup('Judge and learn:');
  program
    .command('judge')
    .description('Have the judges score done tasks, the plan or the spec; exits 1 if one falls short')
    .addArgument(taskArgument('[id]'))
    .addOption(new Option('--plan', 'score the plan').conflicts('spec'))
    .option('--spec', 'score the spec')
    .option('--judges <a,b>', 'these judges, instead of the usual ones', commaList)
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/judge.ts'), 'judge'));

  const learn = program.command('learn').description('List, change and share what earlier work has taught');
  const load = () => import('../commands/learn.ts');
  const scoped = (name: string, description: string): Command =>
    learn
      .command(name)
      .description(description)
      .option('--global', "your own, for every project, instead of this project's");
  scoped('list', 'List the learnings, with their success rates').addOption(jsonOption()).action(lazy(load, 'list'));
  scoped('add', 'Add one')
    .argument('<text...>')
    .option('--path <path>', 'where it applies (repeatable)', repeated)
    .action(lazy(load, 'add'));
  scoped('remove', 'Remove one').alias('rm').argument('<id>').action(lazy(load, 'remove'));
  scoped('process', 'Turn waiting lessons into learnings, and drop those that have not helped').action(
    lazy(load, 'processLessons'),
  );
  scoped('reset', 'Remove them all').action(lazy(load, 'reset'));
  scoped('push', "Add them to the team's file")
    .argument('[file]', 'default: .cloop/learnings/team.yaml')
    .action(lazy(load, 'pushAll'));
  scoped('pull', "Import the team's file, or ClosedLoop's TOON")
    .alias('import')
    .argument('[file]', 'default: .cloop/learnings/team.yaml')
    .action(lazy(load, 'pullAll'));
}
