import { invalid } from '../../../state/model/common/errors.ts';

export interface Target {
  /** As ssh takes it: `box`, `user@box`, or an alias from its config. */
  destination: string;
  /** Relative to the remote home folder, unless it is absolute. */
  path: string;
  /** The far side's cloop, if it is not on the PATH. */
  program?: string;
}

/** Reads `user@box:path`, as scp does. An IPv6 address goes in brackets. */
export function parseTarget(text: string, program?: string): Target {
  const [, user = '', address, name, path] = /^([^\s:]+@)?(?:\[([\w:.%]+)\]|([^\s:@/[\]]+)):(.+)$/s.exec(text) ?? [];
  const machine = address ?? name;
  if (!machine || !path || text.startsWith('-') || machine.startsWith('-') || path.startsWith('//')) {
    throw invalid(
      '--remote takes a machine and a folder on it, such as me@box:code/api. A port or a jump host goes in ~/.ssh/config.',
    );
  }
  return { destination: user + machine, path, program };
}

/** The folder is sent over the connection, so no shell ever reads it. */
export function sshArguments({ destination, program }: Target, mayPrompt: boolean): string[] {
  const options = [
    'ServerAliveInterval=5',
    'ServerAliveCountMax=3',
    'RemoteCommand=none',
    ...(mayPrompt ? [] : ['BatchMode=yes', 'ConnectTimeout=10']),
  ];
  return ['-T', ...options.flatMap((option) => ['-o', option]), '--', destination, bridgeCommand(program)];
}

/** ssh runs a command without the user's profile, which is often what puts cloop on the PATH. */
function bridgeCommand(program: string | undefined): string {
  if (program) return `${program.startsWith('~/') ? `~/${shellWord(program.slice(2))}` : shellWord(program)} bridge`;
  return `sh -c 'command -v cloop >/dev/null && exec cloop bridge; exec "$SHELL" -l -c "cloop bridge"'`;
}

export function shellWord(text: string): string {
  return /^[\w@:./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
