import type { Question } from '../../../../state/model/run/question.ts';
import { hanging, paragraphs, prose, type Row, seg } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { section } from '../tabs/tab.ts';

/** The question, with the evidence for and against the change. `tight` drops the headings and moves the caveats up. */
export function evidenceRows({ text, topic, context, review }: Question, width: number, tight = false): Row[] {
  const { evidence, summary = '', caveats = [], notes = [] } = review ?? {};
  const asked = prose(text, width, STYLE.strong);
  const doubts = caveats.flatMap((each) => hanging([seg('! ', STYLE.warning)], each, width, STYLE.warning));
  const proof = evidence && !text.includes(evidence) ? prose(evidence, width) : [];
  const workerSummary = [context, summary].flatMap((each) => (each?.trim() ? prose(each, width) : []));
  const noted = notes.flatMap((each) => hanging([seg('• ', STYLE.muted)], each, width));
  // Except in a routine review, the question's text says why approval is needed, so it comes before the caveats.
  if (tight) return [...(topic === 'review' ? [doubts, asked] : [asked, doubts]), proof, workerSummary, noted].flat();
  return paragraphs(
    asked,
    section('Caveats and doubts', doubts),
    section('Proof', proof),
    section('The worker says', workerSummary),
    section('Notes', noted),
  );
}
