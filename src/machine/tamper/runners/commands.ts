/** Splits a shell line into the commands that it runs. */
export interface Command {
  words: string[];
  /** Something else looks at its output or feeds it input, as a check does to a program. */
  observed: boolean;
}

const PIECE = /\d?[<>]+&?|&&|\|\||\$\(|[;|&()`\n]|#.*|(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$(?!\()|[^\s;|&()<>`'"\\$])+/g;
const PREFIX =
  /^(\w+=.*|-.*|\d+[smh]?|if|then|else|do|\{|env|exec|time|timeout|command|cross-env|npx|bunx|c8|nyc|xvfb-run)$/s;

export function commandsOf(line: string): Command[] {
  const pieces = (line.replace(/\\\r?\n/g, ' ').match(PIECE) ?? []).filter((piece) => !piece.startsWith('#'));
  const commands: Command[] = [];
  let current: Command = { words: [], observed: false };
  for (const [index, piece] of pieces.entries()) {
    const next = pieces[index + 1] ?? '';
    if (/^(&&|\|\||\$\(|[;|&()`\n])$/.test(piece)) {
      current.observed ||= piece === '|' && !/^(tee|tail|head|cat|tap-.*)$/.test(next);
      commands.push(current);
      current = { words: [], observed: /^(\$\(|[|`])$/.test(piece) };
    } else if (/^\d?[<>]/.test(piece)) current.observed ||= piece === '<';
    else if (!/^\d?[<>]/.test(pieces[index - 1] ?? ''))
      current.words.push(piece.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  return [...commands, current].map(({ words, observed }) => ({ words: unwrap(words), observed }));
}

function unwrap(words: string[]): string[] {
  const [first = '', second = ''] = words;
  if (/^(uv|poetry|pipenv|pdm) run$|^(npm|pnpm|yarn) exec$/.test(`${first} ${second}`)) return unwrap(words.slice(2));
  return PREFIX.test(first) ? unwrap(words.slice(1)) : words;
}
