import {
  type CaseScore,
  COULD_NOT_RUN,
  FAILED,
  fallsShort,
  isUnsure,
  type Metric,
  PASSED,
  SCORE_WORDS,
} from '../../../state/model/proof/score.ts';
import { hanging, type Row, seg, space } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import { VERDICTS } from './badges.ts';

const BADGES = { [PASSED]: VERDICTS.passed, [FAILED]: VERDICTS.failed, [COULD_NOT_RUN]: VERDICTS.could_not_run };

const UNSURE = { glyph: '?', word: 'cannot tell', style: STYLE.attention };

export function scoreRows(score: CaseScore, width: number): Row[] {
  const { case_id, final_status, metrics, error } = score;
  const { glyph, word, style } =
    final_status === PASSED && isUnsure(score) ? UNSURE : { ...BADGES[final_status], word: SCORE_WORDS[final_status] };
  return [
    [seg(`${glyph} `, style), seg(`Judge ${case_id} `, STYLE.strong), seg(word, style)],
    ...(error ? hanging([space(2)], error, width) : []),
    ...metrics.flatMap((metric) => metricRows(metric, width)),
  ];
}

function metricRows(metric: Metric, width: number): Row[] {
  const { metric_name, score, threshold, justification, findings, unsure } = metric;
  const lead = [
    unsure ? seg('     ? ', UNSURE.style) : seg(`  ${score.toFixed(2)} `, fallsShort(metric) ? STYLE.bad : STYLE.good),
  ];
  const bar = unsure ? ' (unsure)' : fallsShort(metric) ? ` (needs ${threshold.toFixed(2)})` : '';
  return [
    ...hanging(lead, `${metric_name}${bar}: ${justification}`, width),
    ...findings.flatMap(({ path, line, text }) => hanging([space(7)], `${path}:${line} ${text}`, width, STYLE.muted)),
  ];
}
