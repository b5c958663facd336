/** Formats the description of a pull request. */
import { invalid } from '../../../state/model/common/errors.ts';

/** GitHub refuses a body of more than 65,536 characters. Counting bytes errs on the safe side. */
const LONGEST_BODY = 65_000;

const START = '<!-- cloop:report -->';
const END = '<!-- /cloop:report -->';
const CUT = '\n\n*The rest does not fit here. See all of it with `cloop report`.*';

/** Replaces the previous report in a description, and keeps what people wrote around it. */
export function bodyWith(report: string, existing = ''): string {
  const [start, end] = [existing.indexOf(START), existing.lastIndexOf(END)];
  const found = start >= 0 && end > start;
  const before = `${found ? existing.slice(0, start) : existing && `${existing.trimEnd()}\n\n`}${START}\n`;
  const after = `\n${END}${found ? existing.slice(end + END.length) : '\n'}`;
  const room = LONGEST_BODY - Buffer.byteLength(before + after);
  if (room < CUT.length) throw invalid("The pull request's description leaves no room for the report. Shorten it.");
  return before + cutTo(withoutMentions(report).trim(), room) + after;
}

/** Cuts at the end of a line, so that no table row or code span is left open. */
function cutTo(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const kept = Buffer.from(text).toString('utf8', 0, bytes - CUT.length);
  return kept.slice(0, Math.max(0, kept.lastIndexOf('\n'))).trimEnd() + CUT;
}

/** Stops text such as `@types/node` from notifying a GitHub user. Code spans notify nobody, so they are unchanged. */
export function withoutMentions(markdown: string): string {
  return markdown.replace(/(`+).*?\1|(?<!\w)@(?=\w)/g, (match) => (match === '@' ? '@&#8203;' : match));
}
