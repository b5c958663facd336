import { Argument, type Command } from 'commander';
import { completionScript, SHELLS, type Vocabulary } from '../../screens/text/completion.ts';
import { print, printJson, printRaw } from '../../screens/text/output.ts';
import { jsonOption } from './values.ts';

const COMPLETION_HELP = `
Examples:
  eval "$(cloop completion bash)"     in ~/.bashrc
  eval "$(cloop completion zsh)"      in ~/.zshrc, after compinit
  cloop completion fish | source      in ~/.config/fish/config.fish`;

export function declareHelp(program: Command): void {
  program.commandsGroup('Help:');
  program
    .command('completion')
    .description('Print a completion script for your shell')
    .addArgument(new Argument('<shell>').choices(SHELLS))
    .addHelpText('after', COMPLETION_HELP)
    .action((shell: (typeof SHELLS)[number]) => printRaw(completionScript(shell, vocabularyOf(program))));
  program
    .command('version')
    .description('Print the version')
    .addOption(jsonOption())
    .action(({ json }: { json?: boolean }) =>
      json ? printJson({ version: program.version() }) : print(`cloop ${program.version()}`),
    );
  program.helpCommand('help [command]', 'Show how a command is used');
}

function vocabularyOf(command: Command, path = command.name()): Vocabulary {
  const help = command.createHelp();
  const subcommands = help.visibleCommands(command);
  const choices = command.registeredArguments.flatMap(({ argChoices = [] }) => argChoices);
  const flags = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)].flatMap(
    ({ long, short }) => long ?? short ?? [],
  );
  return new Map([
    [path, { commands: [...subcommands.map((each) => each.name()), ...choices], flags: [...new Set(flags)] }],
    ...subcommands.flatMap((each) => [...vocabularyOf(each, `${path} ${each.name()}`)]),
  ]);
}
