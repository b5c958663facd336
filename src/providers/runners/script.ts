import { isComment } from '../../state/model/proof/syntax.ts';
import { parse } from '../syntax/tree-sitter.ts';

/** A check's text as a script that fails when any of its lines does. */
export async function strictScript(text: string): Promise<string> {
  // One that reads exit codes, or turns the rule off, has taken the matter into its own hands.
  if (!text.trim().includes('\n') || /\$\?|\bset \+\w*e/.test(text)) return text;
  const tree = await parse('check.sh', text);
  // `set -e` lets a line pass that starts with `!`, or whose failure comes before `&&`.
  const ends = (tree && !tree.hasErrors ? tree.root.children : [])
    .filter((node) => !isComment(node) && node.type !== '&')
    .map(({ end }) => end + (/^[ \t;]*(#.*)?(?=\r?\n)/.exec(text.slice(end))?.[0].length ?? Number.NaN))
    .filter((end) => !Number.isNaN(end));
  const starts = [0, ...new Set(ends)];
  const lines = starts.map((start, index) => text.slice(start, starts[index + 1]));
  return `set -e; ${lines.join('\n(exit $?)')}`;
}
