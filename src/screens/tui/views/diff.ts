import { plural } from '../../../state/model/text.ts';
import { fileOpenedBy, isNoise } from '../../diff-headers.ts';
import { linesOf, type Row, seg, space } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import { breakLine } from '../draw/width.ts';

const SIGNS: Record<string, string> = { '+': STYLE.good, '-': STYLE.bad, '\\': STYLE.muted };

/** A unified diff in colour, under a line that sums it up. */
export function diffRows(diff: string, width: number): Row[] {
  const rows: Row[] = [];
  const count = { files: 0, '+': 0, '-': 0 };
  const add = (text: string, style: string, lead: Row = []): void => {
    for (const piece of breakLine(text, width - lead.length, false)) rows.push([...lead, seg(piece, style)]);
  };
  let inHunk = true;
  for (const line of linesOf(diff)) {
    const sign = line.charAt(0);
    const file = fileOpenedBy(line);
    if (file !== undefined) {
      inHunk = false;
      count.files++;
      rows.push([]);
      add(file, STYLE.strong);
    } else if (line.startsWith('@@')) {
      inHunk = true;
      add(line, STYLE.accent);
    } else if (inHunk) {
      if (sign === '+' || sign === '-') count[sign]++;
      add(line.slice(1), SIGNS[sign] ?? STYLE.plain, [seg(sign || ' ', SIGNS[sign])]);
    } else if (!isNoise(line)) add(line, STYLE.muted);
  }
  const sum = [seg(`+${count['+']}`, STYLE.good), space(1), seg(`-${count['-']}`, STYLE.bad)];
  return count.files === 0 ? rows : [[seg(`${plural(count.files, 'file')}  `, STYLE.muted), ...sum], ...rows];
}
