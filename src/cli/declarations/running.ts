import type { Command } from 'commander';
import { lazy } from './lazy.ts';
import { parallelOption, wholeNumber } from './values.ts';

export function declareRunning(program: Command): void {
  program.commandsGroup('Run:');
  program
    .command('run')
    .description('Plan, build and check; or carry on with a paused run')
    .option('--plan-only', 'stop once there is a plan')
    .option('--dry-run', 'check the config and print the prompts; call nothing, save nothing')
    .option('--detach', 'run in the background')
    .addOption(parallelOption())
    .option('--isolate', 'work in a worktree even with one worker')
    .option('--review', 'hold each checked task until you approve its diff')
    .option('--steps <n>', 'pause after this many attempts (0: no limit)', wholeNumber(0))
    .option('--add-steps <n>', "raise the project's own step limit", wholeNumber(1))
    .option('--max-failures <n>', 'stop after this many failed tasks in a row', wholeNumber(1), 3)
    .option('--no-heal', 'never retry a failed attempt')
    .option('--retry-failed', 'set failed and timed-out tasks back to pending')
    .option('--replan', 'make a new plan for the goal')
    .option('--skip-clarify', 'plan without asking questions')
    .option('--no-commit', 'leave the changes uncommitted (in place only)')
    .action(lazy(() => import('../commands/run.ts'), 'run'));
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
    .action(lazy(questions, 'reject'));
}
