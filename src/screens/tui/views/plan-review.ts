/**
 * The plan review shown in the Plan tab: what the critics changed, and which of the spec's criteria the plan misses.
 */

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
  /** Such as `Added #5: nothing tested the limit`. They are the journal notices that directly follow the edit. */
  reasons: string[];
}

const coverage = memo(coverageOf);

/** The latest revision of this plan by critics or a debate. */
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

/** True if no work has begun and the plan has a revision or uncovered criteria for the user to read. */
export function hasPlanToReview(model: Model): boolean {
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

/** The gaps in the spec's coverage. Before any work no criterion has a proof, so only uncovered ones are listed. */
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
