import type { Command } from 'commander';
import { lazy } from './lazy.ts';
import { jsonOption, minutes, repeated, wholeNumber, withRunFlags } from './values.ts';

export function declareStarting(program: Command): void {
  program.commandsGroup('Start:');
  withRunFlags(program.command('tui').description('Open the workbench'))
    .option('--start', 'do not wait at the plan')
    .option('--remote <user@box:path>', 'open a folder on another machine, over ssh')
    .option('--remote-cloop <path>', 'where cloop is on that machine, if not on its PATH')
    .action(lazy(() => import('../commands/tui.ts'), 'tui'));
  program
    .command('do')
    .description('Have one task done and checked at once, with no plan')
    .argument('<text...>', 'what to do')
    .option('--check <command>', 'a command that must exit 0 (repeatable)', repeated)
    .action(lazy(() => import('../commands/do.ts'), 'doNow'));
  program
    .command('init')
    .description('Start a project in this folder')
    .argument('[goal...]', 'what you want built; with --goal, the folder')
    .option('-g, --goal <text>', 'what you want built')
    .option('-i, --interactive', 'choose the goal, the agents and their models step by step')
    .option('--no-interactive', 'never ask')
    .option('--template <name>', 'start from a ready plan; see: cloop templates')
    .option('--spec <file>', 'bind the work to this document and its acceptance criteria')
    .option('--provider <name>', 'the supervisor and the worker, such as claudecode')
    .option('--model <name>', 'their model')
    .option('--instructions <text>', 'rules that go into every prompt')
    .option('--max-steps <n>', 'pause after this many attempts in all (0: no limit)', wholeNumber(0))
    .option('--max-minutes <n>', 'the time limit of each task (0: none)', minutes)
    .option('--iters <n>', 'the iteration limit of supervisor mode', wholeNumber(1))
    .option('--skip-clarify', 'plan without asking questions')
    .option('--git-init', 'make the folder a git repository, if it is in none')
    .option('--force', 'archive the project that is here, and start over')
    .action(lazy(() => import('../commands/init.ts'), 'init'));
  program
    .command('demo')
    .description('Watch a scripted run, which needs no account')
    .option('--plain', 'print plain lines, even in a terminal')
    .action(lazy(() => import('../commands/demo.ts'), 'demo'));

  // Hidden commands, which only cloop itself starts.
  program.command('bridge', { hidden: true }).action(lazy(() => import('../commands/bridge.ts'), 'bridge'));
  program.command('host', { hidden: true }).action(lazy(() => import('../commands/host.ts'), 'host'));
  program
    .command('demo-agent', { hidden: true })
    .action(lazy(() => import('../../host/services/demo/agent.ts'), 'playDemoAgent'));
}

export function declareTemplates(program: Command): void {
  program
    .command('templates')
    .description('List the plans that a project can start from')
    .argument('[name]', 'print this one as a plan file')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/templates.ts'), 'templates'));
}
