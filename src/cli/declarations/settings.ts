import { type Command, Option } from 'commander';
import { lazy } from './lazy.ts';
import { jsonOption } from './values.ts';

const CONFIG_EXAMPLES = `
Examples:
  cloop config set learnings.enabled true
  cloop config set verify.commands "npm test" "npm run lint"
  cloop config set router.fallback codex,gemini --global
  cloop config set codex.args -- -c model_reasoning_effort=high
  cloop config set prices.my-model "{input: 3, output: 15}"`;

const LOGIN_EXAMPLES = `
Examples:
  cloop login codex --browser
  cloop login anthropic < key.txt`;

export function declareSettings(program: Command): void {
  program.commandsGroup('Set up:');
  program
    .command('configure')
    .description('Choose the worker, the supervisor and their models, step by step')
    .argument('[dir]', 'the project to set up')
    .option('--global', 'set up every project')
    .action(lazy(() => import('../commands/configure.ts'), 'configure'));
  declareConfig(program.command('config').description('Show and change settings'));
  declareEnv(program.command('env').description("Manage the project's secrets for workers and checks"));
  declareLogin(program);
  program
    .command('trust')
    .description("Confirm what came with a repository's .cloop/")
    .option('--revoke', 'take back all that was confirmed here')
    .action(lazy(() => import('../commands/trust.ts'), 'trust'));
  program
    .command('doctor')
    .description('Check all that a run needs, and say how to fix it; exits 1 on a fault')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/doctor.ts'), 'doctor'));
}

function declareConfig(config: Command): void {
  const load = () => import('../commands/config.ts');
  const scoped = (name: string, description: string): Command =>
    config.command(name).description(description).option('--global', "your own file, instead of this project's");
  scoped('list', 'List every setting, and the layer it comes from').addOption(jsonOption()).action(lazy(load, 'list'));
  scoped('get', 'Print one setting, or a section').argument('<key>').addOption(jsonOption()).action(lazy(load, 'get'));
  scoped('set', 'Change one')
    .argument('<key>')
    .argument('<value...>', 'several make a list')
    .addOption(jsonOption())
    .addHelpText('after', CONFIG_EXAMPLES)
    .action(lazy(load, 'set'));
  scoped('unset', 'Remove one').argument('<key>').addOption(jsonOption()).action(lazy(load, 'unset'));
}

function declareEnv(env: Command): void {
  const load = () => import('../commands/env.ts');
  env.command('list').description('List their names').addOption(jsonOption()).action(lazy(load, 'list'));
  env
    .command('set')
    .description('Set one')
    .argument('<name>', 'NAME, or NAME=value')
    .argument('[value]', 'default: typed unseen, or read from stdin')
    .action(lazy(load, 'set'));
  env.command('unset').description('Remove one').argument('<name>').action(lazy(load, 'unset'));
}

function declareLogin(program: Command): void {
  const load = () => import('../commands/login.ts');
  program
    .command('login')
    .description("Sign in through an agent's own command, or store an API key")
    .argument('[backend]', "default: the project's worker")
    .addOption(new Option('--browser', 'in a browser, instead of with a device code').conflicts('apiKey'))
    .option('--api-key', 'store an API key, typed unseen or read from stdin')
    .addHelpText('after', LOGIN_EXAMPLES)
    .action(lazy(load, 'login'))
    .command('status')
    .description('Say who is signed in; exits 1 if a backend in use is not')
    .argument('[backend]', 'default: those in use, and those with a stored key')
    .addOption(jsonOption())
    .action(lazy(load, 'status'));
  program
    .command('logout')
    .description('Remove a stored API key, or sign an agent out')
    .argument('[backend]', "default: the project's worker")
    .action(lazy(load, 'logout'));
}
