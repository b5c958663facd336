import { type Command, Option } from 'commander';
import { lazy } from './lazy.ts';
import { jsonOption, wholeNumber } from './values.ts';

const hub = (): Promise<typeof import('../commands/hub.ts')> => import('../commands/hub.ts');

export function declareDashboard(program: Command): void {
  program.commandsGroup('From a browser or a script:');
  program
    .command('ui')
    .description('Watch and steer the project in a browser')
    .option('--port <n>', 'the port to listen on (0: any free one)', wholeNumber(0, 65_535), 8080)
    .option('--host <address>', 'the address to listen on; beyond loopback it needs TLS and sign-in', '127.0.0.1')
    .option('--no-browser', 'print the address without opening it')
    .option('--tls-cert <file>', 'serve https with this PEM certificate')
    .option('--tls-key <file>', "the certificate's private key")
    .action(lazy(() => import('../commands/ui.ts'), 'ui'));

  const token = program
    .command('hub')
    .description('Manage who may use the dashboard')
    .command('token')
    .description("Manage the tokens that scripts send to the dashboard's API");
  token
    .command('create')
    .description('Make a token and print it, once')
    .argument('[name]', 'what the journal calls whoever uses it')
    .addOption(new Option('--scope <scope>', 'what it may do').choices(['read', 'control']).default('read'))
    .option('--expires <duration>', 'how long it works, such as 12h or 90d', '30d')
    .action(lazy(hub, 'create'));
  token.command('list').description('List the tokens').addOption(jsonOption()).action(lazy(hub, 'list'));
  token
    .command('revoke')
    .description('Stop a token from working')
    .argument('<token>', 'its id or name')
    .action(lazy(hub, 'revoke'));
}
