/** What a reader of a plan should know beyond its tasks: what the critics changed, and what of the spec it misses. */

import { listSome } from '../../../state/model/common/text.ts';
import { diffPlans } from '../../../state/model/plan/diff.ts';
import type { Snapshot } from '../../../state/model/plan/history.ts';
import { coverageOf } from '../../../state/model/plan/spec.ts';
import type { Project } from '../../../state/model/project.ts';
import type { JournalEntry } from '../../../state/model/run/journal.ts';
import { memo } from '../draw/memo.ts';
import { hanging, paragraphs, prose, type Row, seg } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import { type Query, valueFor } from '../query.ts';
import type { Model } from '../state.ts';
import { planDiffRows } from './plan-diff.ts';
import { snapshotQuery } from './tabs/history.ts';
import { section } from './tabs/tab.ts';

interface Revision {
  version: number;
  summary: string;
  /** Such as `Added #5: nothing tested the limit`. The journal has them right after the edit. */
  reasons: string[];
}

const coverage = memo(coverageOf);

/** The last time that critics or a debate revised this plan. */
const revisionIn = memo((journal: readonly JournalEntry[], since: string): Revision | undefined => {
  const index = journal.findLastIndex((entry) =>
    entry.type === 'run.phase'
      ? entry.phase === 'plan'
      : entry.type === 'plan.edited' && ['critics', 'debate'].includes(entry.author),
  );
  const edit = journal[index];
  if (edit?.type !== 'plan.edited' || edit.time < since) return undefined;
  const reasons: string[] = [];
  for (const entry of journal.slice(index + 1)) {
    if (entry.type !== 'notice' || !/^(Added|Edited|Removed) #\d+: /.test(entry.message)) break;
    reasons.push(entry.message);
  }
  return { version: edit.version, summary: edit.reason, reasons };
});

const changes = memo((before: Snapshot, after: Snapshot, width: number) =>
  planDiffRows(diffPlans(before, after), width),
);

function revisionOf({ journal, view }: Model): Revision | undefined {
  return revisionIn(journal, view.project.created_at);
}

/** No work has begun, and there is something to read first. */
export function isUnderReview(model: Model): boolean {
  const { totals, spec, plan } = model.view.project;
  if (totals.steps > 0 || plan.tasks.length === 0) return false;
  return revisionOf(model) !== undefined || coverage(spec, plan.tasks).some(({ state }) => state === 'uncovered');
}

export function reviewQueries(model: Model): Query[] {
  const revision = revisionOf(model);
  return revision ? [snapshotQuery(revision.version - 1), snapshotQuery(revision.version)] : [];
}

export function revisionRows(model: Model, width: number): Row[] {
  const revision = revisionOf(model);
  if (!revision) return [];
  const { version, summary, reasons } = revision;
  const [before, after] = [version - 1, version].map((each) => valueFor(model.replies, snapshotQuery(each)));
  return section('What the critics changed', [
    ...prose(summary.replace(/^Revised after critique: /, ''), width),
    ...reasons.flatMap((text) => hanging([seg('• ', STYLE.muted)], text, width)),
    ...(before && after ? changes(before, after, width) : []),
  ]);
}

/** Before any work, no criterion can have a proof, so only those that no task covers are listed. */
export function coverageRows({ spec, plan, totals }: Project, width: number): Row[] {
  const all = coverage(spec, plan.tasks);
  if (!spec || all.length === 0) return [];
  const listed = (state: string, title: string, mark: Row): Row[] => {
    const some = all.filter((each) => each.state === state);
    const rows = some.flatMap(({ id, text, tasks }) => {
      const by = tasks.length > 0 ? ` (${listSome(tasks.map((task) => `#${task}`))})` : '';
      return hanging([...mark, seg(`${id} `, STYLE.muted)], `${text}${by}`, width);
    });
    return section(`${title} (${some.length} of ${all.length} in ${spec.path})`, rows);
  };
  const gaps = paragraphs(
    listed('uncovered', 'No task covers', [seg('! ', STYLE.warning)]),
    totals.steps > 0 ? listed('unproven', 'No proof backs', [seg('○ ', STYLE.muted)]) : [],
  );
  const whole = `${totals.steps > 0 ? 'A proof backs' : 'A task covers'} every criterion in ${spec.path}.`;
  return gaps.length > 0 ? gaps : hanging([seg('✓ ', STYLE.good)], whole, width);
}
