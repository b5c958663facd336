import * as z from 'zod';
import { bare, type Located } from '../../model/common/values.ts';
import {
  comments,
  type Entry,
  leftOut,
  list,
  listWith,
  paragraphs,
  Records,
  type Translation,
  text,
  texts,
} from './format.ts';
import { hierarchyOf } from './hierarchy.ts';
import { listItems } from './markdown-tasks.ts';

const edge = z.object({
  depends_on_id: text.optional(),
  id: text.optional(),
  type: text.optional(),
  dependency_type: text.optional(),
});
const SHAPE = {
  ...{ id: text, title: text, description: text, design: text, notes: text, acceptance_criteria: text },
  ...{ status: text, priority: text, issue_type: text, labels: texts, dependencies: list(edge), comments },
};
type Issue = Entry<typeof SHAPE>;

const NOT_TASKS = new Set(['mergerequest', 'message', 'event', 'agent', 'role', 'convoy']);

/** Imports `.beads/issues.jsonl`. */
export function beads(document: Located): Translation | null {
  if (!listWith(document.value, 'issue_type')) return null;
  const records = new Records(SHAPE);
  const all = inNaturalOrder(records.read(document, [], document.value));
  const isWork = (issue: Issue): boolean =>
    !NOT_TASKS.has(bare(issue.issue_type)) && bare(issue.status) !== 'tombstone';
  const issues = new Map(all.filter(isWork).map((issue) => [issue.id, issue]));
  const linked = (issue: Issue, type: string): string[] =>
    issue.dependencies
      .filter((each) => bare(each.type || each.dependency_type || 'blocks') === type)
      .map((each) => each.depends_on_id || each.id || '');

  const { isGroup, linksOf } = hierarchyOf(
    new Map(
      Array.from(issues, ([id, issue]) => [
        id,
        {
          title: issue.title,
          epic: bare(issue.issue_type) === 'epic',
          parents: linked(issue, 'parentchild'),
          blockers: linked(issue, 'blocks'),
        },
      ]),
    ),
  );

  const missing = new Set<string>();
  const drafts = all
    .filter((issue) => isWork(issue) && !isGroup(issue.id))
    .map((issue) => {
      const links = linksOf(issue.id);
      for (const id of links.missing) missing.add(id);
      return {
        fields: {
          id: issue.id,
          title: issue.title,
          description: paragraphs(
            issue.description,
            issue.design && `Design: ${issue.design}`,
            issue.notes && `Notes: ${issue.notes}`,
            ...links.partOf,
            issue.comments,
          ),
          // beads priorities start at 0, and the default is 2.
          priority: Number(issue.priority.replace(/^p/i, '') || 2) + 1,
          depends_on: links.depends_on,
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

/** beads sorts ids as text, which puts `.10` before `.2`. Fix that order, but keep any other as deliberate. */
function inNaturalOrder(issues: Issue[]): Issue[] {
  if (issues.some((issue, index) => issue.id < (issues[index - 1]?.id ?? ''))) return issues;
  const keyed = issues.map((issue) => ({
    issue,
    key: issue.id.replace(/(?<=[.-])\d+(?=\.|$)/g, (n) => n.padStart(9, '0')),
  }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ issue }) => issue);
}
