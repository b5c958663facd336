import { plainText } from '../../state/model/text.ts';
import { type Paint, paint } from './output.ts';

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
