import { type Command, Option } from 'commander';
import { lazy } from './lazy.ts';
import { dollars, duration, wholeNumber, withRunFlags } from './values.ts';

const EXAMPLES = `
Examples:
  cloop run --plan-only
  cloop run -j 4 --fallback codex --cost-limit 20 --detach
  cloop run ./app --goal "Build a todo CLI" --supervise`;

export function declareRunning(program: Command): void {
  program.commandsGroup('Run:');
  declareRun(
    program.command('run').alias('resume').description('Plan, build and check; or carry on with a paused run'),
  );
  program
    .command('pause')
    .description('Stop the workers and keep their work')
    .option('--after-tasks', 'let the running tasks finish first, and do not wait for that')
    .action(lazy(() => import('../commands/pause.ts'), 'pause'));

  const questions = () => import('../commands/questions.ts');
  program
    .command('answer')
    .description('Answer a question')
    .argument('<id>', 'such as q1')
    .argument('<text...>', 'the answer; "" skips the question')
    .action(lazy(questions, 'answer'));
  program
    .command('approve')
    .description('Approve a change that waits for you')
    .argument('<id>', 'such as q1')
    .action(lazy(questions, 'approve'));
  program
    .command('reject')
    .description('Send a change back to its worker')
    .argument('<id>', 'such as q1')
    .argument('[comment...]', 'what the next attempt is told')
    .option('-m, --comment <text>', 'the same, as a flag')
    .option('--at <path:line>', 'the line that the comment is about')
    .action(lazy(questions, 'reject'));
}

function declareRun(run: Command): void {
  run
    .argument('[dir]', 'the folder (default: this one)')
    .optionsGroup('What to do:')
    .option('-g, --goal <text>', 'the goal; starts a project if there is none')
    .option('-p, --prompt <text>', 'instructions for this run alone')
    .option('--prompt-file <file>', 'the same, from a file')
    .option('--plan-only', 'stop once there is a plan')
    .option('--dry-run', 'check the config and print the prompts; call nothing, save nothing')
    .option('--replan', 'make a new plan for the goal')
    .option('--reset', 'clear the progress first')
    .option('--retry-failed', 'set failed and timed-out tasks back to pending')
    .option('--skip-clarify', 'plan without asking questions')
    // Otherwise commander would suggest --plain, which is one letter away.
    .addOption(new Option('--plan').hideHelp())
    .on('option:plan', () => run.error("error: unknown option '--plan'\n(Did you mean --plan-only?)"))
    .optionsGroup('How:');
  withRunFlags(run)
    .option('--detach', 'run in the background')
    .option('--no-heal', 'never retry a failed attempt')
    .option('--no-commit', 'bring the work to your files uncommitted')
    .option('--no-interactive', 'never ask; a question ends the run with exit 4')
    .option('--plain', 'no live progress, even in a terminal')
    .option('--exit-on-new-tools', 'exit 75 once the toolsmith has written a tool')
    .optionsGroup('Limits, which pause the run:')
    .option('--steps <n>', 'attempts (0: no limit)', wholeNumber(0))
    .option('--add-steps <n>', "raise the project's own attempt limit", wholeNumber(1))
    .option('--timeout <duration>', 'time, such as 30m', duration)
    .option('--token-budget <n>', 'tokens, in and out (0: no limit)', wholeNumber(0))
    .option('--cost-limit <usd>', 'US dollars', dollars)
    .option('--max-failures <n>', 'stop after this many failed tasks in a row', wholeNumber(1), 3)
    .option('--no-wait', 'pause instead of waiting out a usage limit')
    .option('--retry-limited', 'try a limited provider now, before its reset time')
    .optionsGroup('Models, for this run alone:')
    .option('--provider <name>', 'the supervisor and the worker')
    .option('--model <name>', 'their model')
    .option('--supervisor-backend <name>', 'the supervisor alone')
    .option('--supervisor-model <name>', 'its model')
    .option('--worker-backend <name>', 'the worker alone')
    .option('--cursor-model <name>', "Cursor's model")
    .option('--claude-code-model <name>', "Claude Code's model")
    .addHelpText('after', EXAMPLES)
    .action(lazy(() => import('../commands/run.ts'), 'run'));
}
