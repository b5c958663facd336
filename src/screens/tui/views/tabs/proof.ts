import { formatDuration } from '../../../../state/model/common/text.ts';
import { checkName, passed, type Verdict } from '../../../../state/model/plan/check.ts';
import { groundsFor, type Task } from '../../../../state/model/plan/task.ts';
import type { CheckRecord, Evidence } from '../../../../state/model/proof/evidence.ts';
import { decisiveAttempt } from '../../../../state/model/views/report.ts';
import { MEANINGS } from '../../../words.ts';
import { hanging, paragraphs, prose, type Row, seg, verbatim } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import type { Model } from '../../state.ts';
import { KINDS, taskBadge, VERDICTS } from '../badges.ts';
import { scoreRows } from '../scores.ts';
import { attemptsTab, section } from './tab.ts';

const SCOPES: Record<CheckRecord['scope'], string> = {
  task: '',
  project: ' · project check',
  neighbour: " · another task's check",
};

export const proof = attemptsTab((model, task, attempts, width) => {
  const evidence = decisiveAttempt(task, attempts)?.evidence;
  const { glyph, word, style } = taskBadge(model, task);
  if (task.kind !== 'build')
    return { body: hanging([seg(`${glyph} ${word}  `, style)], KINDS[task.kind].meaning, width) };
  const meaning = task.proof
    ? (groundsFor(task) ?? MEANINGS[task.proof])
    : evidence
      ? 'Not proven. This is what its last checks found.'
      : 'Not proven yet.';
  const verdict = hanging([seg(`${glyph} ${word}  `, style)], meaning, width);
  if (evidence) return { body: paragraphs(verdict, evidenceRows(evidence, width)) };
  return { body: task.status === 'done' ? verdict : paragraphs(verdict, pendingCheckRows(model, task, width)) };
});

function evidenceRows({ checks, judges, notes }: Evidence, width: number): Row[] {
  return paragraphs(
    checks.flatMap((record) => recordRows(record, width)),
    judges.flatMap((score) => scoreRows(score, width)),
    notes.flatMap((text) => hanging([seg('! ', STYLE.warning)], text, width)),
    ...checks.flatMap(({ before, after, tests_only }) => [
      outputRows('Before', before, width),
      outputRows('With only its tests', tests_only, width),
      outputRows('After', after, width),
    ]),
  );
}

function recordRows({ scope, before, after, flaky, tests_only }: CheckRecord, width: number): Row[] {
  const resultAt = (verdict: Verdict, when: string): Row => [
    seg(`${VERDICTS[verdict.status].word} ${when}`, VERDICTS[verdict.status].style),
  ];
  const facts = ` · ${formatDuration(after.duration_ms)}${SCOPES[scope]}${flaky ? ' · flaky' : ''}`;
  const results = [
    seg('  '),
    ...(before ? [...resultAt(before, 'before'), seg(' → ', STYLE.muted)] : []),
    ...resultAt(after, 'after'),
    seg(facts, STYLE.muted),
  ];
  const testsOnly = passed(tests_only)
    ? seg('  its tests pass without the rest of its change', STYLE.warning)
    : seg('  its tests fail without the rest of its change', STYLE.muted);
  return [
    ...hanging([seg('$ ', STYLE.muted)], after.command, width, STYLE.strong),
    results,
    ...(tests_only ? [[testsOnly]] : []),
  ];
}

function outputRows(when: string, verdict: Verdict | null, width: number): Row[] {
  if (!verdict?.output.trim()) return [];
  const { glyph, style } = VERDICTS[verdict.status];
  return [...hanging([seg(`${glyph} ${when}: `, style)], verdict.command, width), ...quoted(verdict.output, width)];
}

export function quoted(output: string, width: number): Row[] {
  return verbatim(output, width - 2).map((row) => [seg('│ ', STYLE.muted), ...row]);
}

/** The checks that the task must pass, with their results on the base if they have run there. */
function pendingCheckRows({ view, keymap }: Model, task: Task, width: number): Row[] {
  if (task.checks.length === 0)
    return prose(`It has no checks. Press ${keymap.label('plan.edit')} to add one.`, width, STYLE.muted);
  const baseline = view.project.progress.find(({ task_id }) => task_id === task.id)?.baseline ?? {};
  const rows = task.checks.map(checkName).flatMap((name) => {
    const badge = Object.hasOwn(baseline, name) ? VERDICTS[baseline[name]?.status ?? 'failed'] : undefined;
    return [
      ...hanging([seg('$ ', STYLE.muted)], name, width),
      ...(badge ? [[seg(`  ${badge.word} before`, badge.style)]] : []),
    ];
  });
  return section('Must turn from red to green', rows);
}
