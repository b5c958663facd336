import {
  type CaseScore,
  COULD_NOT_RUN,
  FAILED,
  fallsShort,
  type Metric,
  PASSED,
  SCORE_WORDS,
} from '../../../state/model/score.ts';
import { hanging, type Row, seg, space } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import { VERDICTS } from './words.ts';

const LOOKS = { [PASSED]: VERDICTS.passed, [FAILED]: VERDICTS.failed, [COULD_NOT_RUN]: VERDICTS.could_not_run };

export function scoreRows({ case_id, final_status, metrics, error }: CaseScore, width: number): Row[] {
  const { glyph, style } = LOOKS[final_status];
  return [
    [seg(`${glyph} `, style), seg(`Judge ${case_id} `, STYLE.strong), seg(SCORE_WORDS[final_status], style)],
    ...(error ? hanging([space(2)], error, width) : []),
    ...metrics.flatMap((metric) => metricRows(metric, width)),
  ];
}

function metricRows(metric: Metric, width: number): Row[] {
  const { metric_name, score, threshold, justification, findings } = metric;
  const lead = [seg(`  ${score.toFixed(2)} `, fallsShort(metric) ? STYLE.bad : STYLE.good)];
  const bar = fallsShort(metric) ? ` (needs ${threshold.toFixed(2)})` : '';
  return [
    ...hanging(lead, `${metric_name}${bar}: ${justification}`, width),
    ...findings.flatMap(({ path, line, text }) => hanging([space(7)], `${path}:${line} ${text}`, width, STYLE.muted)),
  ];
}
