import { oneLine } from '../../state/model/common/text.ts';
import { type CaseScore, fallsShort, PASSED, SCORE_WORDS } from '../../state/model/proof/score.ts';
import { paint } from './output.ts';
import { indented, table } from './table.ts';

export function scoreLines({ case_id, final_status, metrics, error }: CaseScore): string[] {
  const rows = metrics.flatMap((metric) => [
    [
      paint[fallsShort(metric) ? 'bad' : 'plain'](`${metric.score.toFixed(2)}/${metric.threshold.toFixed(2)}`),
      oneLine(`${metric.metric_name}: ${metric.justification}`),
    ],
    ...metric.findings.map(({ path, line, text }) => ['', oneLine(`${path}:${line} ${text}`)]),
  ]);
  const verdict = paint[final_status === PASSED ? 'good' : 'bad'](SCORE_WORDS[final_status]);
  return [`Judge ${oneLine(case_id)}: ${verdict}`, ...indented(error ? [oneLine(error)] : table(rows))];
}
