import * as z from 'zod';
import { bare, type Located } from '../../model/values.ts';
import { type Entry, leftOut, list, listWith, paragraphs, Records, type Translation, text, texts } from './format.ts';
import { listItems } from './markdown-lines.ts';

const edge = z.object({
  depends_on_id: text.optional(),
  id: text.optional(),
  type: text.optional(),
  dependency_type: text.optional(),
});
const SHAPE = {
  ...{ id: text, title: text, description: text, design: text, notes: text, acceptance_criteria: text },
  ...{ status: text, priority: text, issue_type: text, labels: texts, dependencies: list(edge) },
};
type Issue = Entry<typeof SHAPE>;

const NO_WORK = new Set(['mergerequest', 'message', 'event', 'agent', 'role', 'convoy']);

/** `.beads/issues.jsonl`. An epic stands for its children: they inherit its blockers, and what it blocks waits for them. */
export function beads(document: Located): Translation | null {
  if (!listWith(document.value, 'issue_type')) return null;
  const records = new Records(SHAPE);
  const all = inNaturalOrder(records.read(document, [], document.value));
  const isWork = (issue: Issue): boolean => !NO_WORK.has(bare(issue.issue_type)) && bare(issue.status) !== 'tombstone';
  const issues = new Map(all.filter(isWork).map((issue) => [issue.id, issue]));
  const linked = (issue: Issue | undefined, type: string): string[] =>
    (issue?.dependencies ?? [])
      .filter((each) => bare(each.type || each.dependency_type || 'blocks') === type)
      .map((each) => each.depends_on_id || each.id || '');

  const children = new Map<string, string[]>();
  for (const issue of issues.values()) {
    for (const parent of linked(issue, 'parentchild')) {
      if (!children.get(parent)?.push(issue.id)) children.set(parent, [issue.id]);
    }
  }
  const isGroup = (id: string): boolean => children.has(id) && bare(issues.get(id)?.issue_type ?? '') === 'epic';
  const reach = (start: string[], next: (id: string) => string[]): string[] => {
    const found = new Set(start);
    for (const id of found) for (const each of next(id)) found.add(each);
    return [...found];
  };

  const missing = new Set<string>();
  const drafts = all
    .filter((issue) => isWork(issue) && !isGroup(issue.id))
    .map((issue) => {
      const lineage = new Set(reach([issue.id], (id) => linked(issues.get(id), 'parentchild')));
      const blockers = [...lineage].flatMap((id) => linked(issues.get(id), 'blocks')).filter((id) => !lineage.has(id));
      const needs = reach(
        [...blockers, ...(children.get(issue.id) ?? [])],
        (id) => (isGroup(id) && children.get(id)) || [],
      );
      for (const id of needs) if (!issues.has(id)) missing.add(id);
      const epic = [...lineage].filter(isGroup).map((id) => `Part of the epic "${issues.get(id)?.title}".`);
      return {
        fields: {
          id: issue.id,
          title: issue.title,
          description: paragraphs(
            issue.description,
            issue.design && `Design: ${issue.design}`,
            issue.notes && `Notes: ${issue.notes}`,
            ...epic,
          ),
          // Its priorities count from 0, and 2 is the default.
          priority: Number(issue.priority.replace(/^p/i, '') || 2) + 1,
          depends_on: needs.filter((id) => issues.has(id) && !isGroup(id)),
          acceptance: listItems(issue.acceptance_criteria),
          tags: issue.labels,
          status: issue.status,
        },
        where: () => issue.at.where([]),
      };
    });

  const epics = [...issues.values()].filter(({ id }) => isGroup(id));
  const open = epics.filter((epic) => bare(epic.status) !== 'closed');
  const [only, second] = open.length > 0 ? open : epics;
  const notes = [
    ...leftOut(
      'epic',
      epics.map(({ id }) => id),
      ', whose children are the tasks',
    ),
    ...leftOut(
      'record',
      all.filter((issue) => !isWork(issue)).map(({ id }) => id),
      ' of no work, such as merge requests and deleted issues',
    ),
    ...leftOut('blocker', [...missing], ' not among the tasks'),
    ...records.notes(),
  ];
  return { name: 'beads issues', goal: second ? undefined : only?.title, drafts, notes };
}

/** beads sorts its file by id as text, which puts `.10` before `.2`. Any other order is somebody's choice. */
function inNaturalOrder(issues: Issue[]): Issue[] {
  if (issues.some((issue, index) => issue.id < (issues[index - 1]?.id ?? ''))) return issues;
  const keyed = issues.map((issue) => ({
    issue,
    key: issue.id.replace(/(?<=[.-])\d+(?=\.|$)/g, (n) => n.padStart(9, '0')),
  }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ issue }) => issue);
}
