/** Shell completion scripts. Each finds the subcommand among the typed words and offers what may follow it. */

/** The subcommands and flags of each command, keyed by its path, such as `cloop task`. */
export type Vocabulary = Map<string, { commands: string[]; flags: string[] }>;

export const SHELLS = ['bash', 'zsh', 'fish'] as const;

export function completionScript(shell: (typeof SHELLS)[number], vocabulary: Vocabulary): string {
  const entries = [...vocabulary];
  const paths = entries.map(([path]) => `'${path}'`);
  const cases = entries
    .map(
      ([path, { commands, flags }]) => `    '${path}') commands='${commands.join(' ')}' flags='${flags.join(' ')}' ;;`,
    )
    .join('\n');
  const lookUp = (typed: string): string => `  local word at=cloop commands flags
  for word in ${typed}; do
    case "$at $word" in ${paths.join('|')}) at="$at $word" ;; esac
  done
  case $at in
${cases}
  esac`;

  if (shell === 'bash')
    return `_cloop() {
${lookUp(`"\${COMP_WORDS[@]:1:COMP_CWORD-1}"`)}
  word=\${COMP_WORDS[COMP_CWORD]}
  [[ $word == -* ]] && commands=$flags
  COMPREPLY=($(compgen -W "$commands" -- "$word"))
}
complete -o default -F _cloop cloop
`;
  if (shell === 'zsh')
    return `#compdef cloop
_cloop() {
${lookUp(`"\${(@)words[2,CURRENT-1]}"`)}
  [[ $PREFIX == -* ]] && commands=$flags
  compadd -- \${=commands} || _files
}
if [[ $funcstack[1] == _cloop ]]; then _cloop; else compdef _cloop cloop; fi
`;
  const offers = entries.flatMap(([path, { commands, flags }]) => {
    const when = `complete -c cloop -n "__cloop_at '${path}'"`;
    const options = flags.map((flag) => (flag.startsWith('--') ? `-l ${flag.slice(2)}` : `-s ${flag.slice(1)}`));
    return [
      ...(commands.length > 0 ? [`${when} -f -a '${commands.join(' ')}'`] : []),
      ...options.map((option) => `${when} ${option}`),
    ];
  });
  return `function __cloop_at
  set -l at cloop
  for word in (commandline -opc)[2..-1]
    contains -- "$at $word" ${paths.join(' ')}; and set at "$at $word"
  end
  test "$at" = "$argv[1]"
end
${offers.join('\n')}
`;
}
