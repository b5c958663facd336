import { isComment } from '../../state/model/proof/syntax.ts';
import { parse } from '../syntax/tree-sitter.ts';

/** A check's text as a script that fails when any of its lines does. */
export async function strictScript(text: string): Promise<string> {
  // Leave a script alone if it reads `$?` or uses `set +e`, since it handles failures itself.
  if (!text.trim().includes('\n') || /\$\?|\bset \+\w*e/.test(text)) return text;
  const tree = await parse('check.sh', text);
  // `set -e` ignores a line that starts with `!` or fails before `&&`, so each line is followed by `(exit $?)`.
  const ends = (tree && !tree.hasErrors ? tree.root.children : [])
    .filter((node) => !isComment(node) && node.type !== '&')
    .map(({ end }) => end + (/^[ \t;]*(#.*)?(?=\r?\n)/.exec(text.slice(end))?.[0].length ?? Number.NaN))
    .filter((end) => !Number.isNaN(end));
  const starts = [0, ...new Set(ends)];
  const lines = starts.map((start, index) => text.slice(start, starts[index + 1]));
  return `set -e; ${lines.join('\n(exit $?)')}`;
}
