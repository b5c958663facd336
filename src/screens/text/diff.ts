import { plainText, plural } from '../../state/model/common/text.ts';
import { diffFiles } from '../diff-files.ts';
import { type Paint, paint } from './output.ts';
import { table } from './table.ts';

export function diffLines(diff: string, { strong, quiet, good, bad }: Paint = paint): string[] {
  return plainText(diff)
    .trimEnd()
    .split('\n')
    .map((line) => {
      if (/^(diff |\+\+\+ |--- )/.test(line)) return strong(line);
      if (/^(@@|index )/.test(line)) return quiet(line);
      if (line.startsWith('+')) return good(line);
      return line.startsWith('-') ? bad(line) : line;
    });
}

/** The lines added and removed in each file, followed by the totals. */
export function statLines(diff: string): string[] {
  const files = diffFiles(diff).map(({ path, lines }) => ({
    path,
    added: lines.filter(({ kind }) => kind === 'added').length,
    removed: lines.filter(({ kind }) => kind === 'removed').length,
  }));
  const sum = (key: 'added' | 'removed'): number => files.reduce((total, file) => total + file[key], 0);
  return [
    ...table(files.map(({ path, added, removed }) => [path, paint.good(`+${added}`), paint.bad(`-${removed}`)])),
    `${plural(files.length, 'file')} changed, +${sum('added')} -${sum('removed')}`,
  ];
}
