/** The ACP agents that the wizard offers, and the names of their profiles. */
import type { AcpChoice } from '../../state/model/config/choices.ts';
import { type Config, canonicalName, isBackend } from '../../state/model/config/config.ts';

/** The agents in the config, followed by the installed agents that are not in it. */
export function offeredAgents(config: Config, installed: readonly AcpChoice[]): AcpChoice[] {
  const profiles = Object.entries(config.profiles).filter(([, { backend }]) => backend === 'acp');
  const configured = [
    ...profiles.map(([name, { command = config.acp.command }]) => ({ name, title: name, command })),
    { name: 'acp', title: 'acp.command', command: config.acp.command },
  ].filter(({ command }) => command.length > 0);
  const others = installed.filter((each) => !configured.some(({ command }) => command[0] === each.command[0]));
  return [
    ...configured,
    ...others.map((each) => ({ ...each, name: freeName(each.name, Object.keys(config.profiles)) })),
  ];
}

/** An agent that the user entered as a command. Its profile is named after the program. */
export function typedAgent(command: string[], taken: readonly string[]): AcpChoice {
  const stem = /\w[\w-]*/.exec(command[0]?.split('/').at(-1) ?? '')?.[0] ?? 'agent';
  const name = freeName(stem, taken);
  return { name, title: name, command };
}

function freeName(stem: string, taken: readonly string[]): string {
  let name = stem;
  for (let count = 1; isBackend(canonicalName(name)) || taken.includes(name); count++)
    name = count === 1 ? `${stem}-acp` : `${stem}-acp-${count}`;
  return name;
}
