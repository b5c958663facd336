import * as z from 'zod';
import { bare, type Located } from '../../model/common/values.ts';
import { comments, field, leftOut, list, listWith, paragraphs, Records, type Translation, text } from './format.ts';
import { criteriaInProse } from './markdown-tasks.ts';

const label = z.preprocess((value) => field(value, 'name') ?? value, text);
const WAITS_FOR = /\b(?:depends on|blocked by|requires)[:*\s]+((?:#\d+(?:[,\s]|and\b)*)+)/gi;

/** Imports `gh issue list --json`, with any selection of fields. A task's id is its issue's number. */
export function githubIssues(document: Located): Translation | null {
  if (!listWith(document.value, 'number', 'body', 'labels', 'url')) return null;
  if (listWith(document.value, 'description', 'checks', 'acceptance', 'depends_on')) return null;
  const records = new Records({
    ...{ number: text, title: text, body: text, state: text, stateReason: text, closed: text },
    ...{ labels: list(label), comments, pull_request: z.unknown() },
  });
  const all = records.read(document, [], document.value);
  const issues = all.filter((issue) => !issue.pull_request);
  const numbers = new Set(issues.map((issue) => issue.number));
  const missing = new Set<string>();

  const drafts = issues.map((issue) => {
    const body = issue.body.replace(/\r\n/g, '\n');
    const needs = Array.from(body.matchAll(WAITS_FOR), ([, named]) => named?.match(/\d+/g) ?? []).flat();
    for (const number of needs) if (!numbers.has(number)) missing.add(`#${number}`);
    const status = issue.state || issue.closed;
    return {
      fields: {
        id: issue.number,
        title: issue.title,
        description: paragraphs(body, issue.comments),
        depends_on: needs.filter((number) => numbers.has(number) && number !== issue.number),
        acceptance: criteriaInProse(body),
        tags: issue.labels.filter(Boolean),
        status: /^(notplanned|duplicate)$/.test(bare(issue.stateReason)) ? 'skipped' : status,
      },
      where: () => issue.at.where([]),
    };
  });
  const notes = [
    ...leftOut(
      'pull request',
      all.filter((issue) => issue.pull_request).map(({ number }) => `#${number}`),
    ),
    ...leftOut('blocker', [...missing], ' not in the list'),
    ...records.notes(),
  ];
  if (!listWith(document.value, 'body'))
    notes.push('The list has no bodies. For descriptions and criteria, add "body" to gh\'s --json.');
  return { name: 'GitHub issues', drafts, notes };
}
