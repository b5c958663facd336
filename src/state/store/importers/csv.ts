/** Imports CSV from Jira, Linear or a spreadsheet, with one task per row. */
import { invalid } from '../../model/common/errors.ts';
import { oneLine } from '../../model/common/text.ts';
import { bare } from '../../model/common/values.ts';
import { markOf } from '../../model/formats/plan-file.ts';
import { type Row, readTable, type Table } from './csv-table.ts';
import { commentsText, type Draft, leftOut, paragraphs, rank, type Translation } from './format.ts';
import { hierarchyOf, type Issue } from './hierarchy.ts';
import { criteriaInProse, listItems } from './markdown-tasks.ts';

const NOTHING = /^(|[-–—]|none|n\/a|no priority|undefined|unresolved)$/i;
const NOT_DONE = /^(won.?t|will not|duplicate|cannot reproduce|declined|rejected|invalid|incomplete|not a|obsolete)/i;

export function csv(text: string, source: string): Translation {
  const table = readTable(text, source);
  if (table.rows.length === 0) throw invalid(`${source} has a header and no tasks. Add a row for each task.`);
  const rows = withIds(table, source);
  const issues = issuesOf(rows);
  const { isGroup, linksOf } = hierarchyOf(issues);
  const priorities = prioritiesOf(table.rows);
  const outside = new Set<string>();

  const drafts = [...rows]
    .filter(([id]) => !isGroup(id))
    .map(([id, row]): Draft => {
      const { depends_on, missing, partOf } = linksOf(id);
      for (const each of missing) outside.add(each);
      const [title, ...otherTitles] = row.cells('title').map(withoutFormulaGuard);
      const description = paragraphs(...row.cells('description').map(withoutFormulaGuard));
      const stated = row.cells('acceptance').flatMap((cell) => listItems(withPlainBullets(withoutFormulaGuard(cell))));
      const fields = {
        id,
        title: oneLine(title ?? ''),
        description: paragraphs(
          ...otherTitles,
          description,
          ...row.cells('notes').map((note) => `Notes: ${withoutFormulaGuard(note)}`),
          ...row.cells('due').map((due) => `Due: ${due}`),
          missing.length > 0 && `Depends on: ${missing.join(', ')}`,
          ...partOf,
          commentsText(row.cells('comments').map(commentOf)),
        ),
        priority: priorities.of(row),
        depends_on,
        acceptance: stated.length > 0 ? stated : criteriaInProse(withPlainBullets(description)),
        tags: [...new Set(row.cells('labels').flatMap(parts))],
        status: statusOf(row),
      };
      return { fields, where: () => `${source}:${row.line}` };
    });

  const epics = [...issues.keys()].filter(isGroup);
  const notes = [
    ...leftOut('line', table.above.map(String), ' above the header'),
    ...leftOut('epic', epics, ', whose children are the tasks'),
    ...leftOut('blocker', [...outside], ' not in the table'),
    ...leftOut('priority name', priorities.unknown, ' of no known rank'),
    ...leftOut('unused column', table.unread),
  ];
  const goal = epics.length === 1 ? issues.get(epics[0] ?? '')?.title : undefined;
  return { name: 'a CSV table', goal, drafts, notes };
}

/** The rows by id. A row without an id gets an unused number. */
function withIds(table: Table, source: string): Map<string, Row> {
  const numbers = table.rows.map((row) => Number(/^#?(\d{1,8})(\.0)?$/.exec(row.cells('id')[0] ?? '')?.[1] ?? 0));
  let last = numbers.reduce((highest, number) => Math.max(highest, number), 0);
  const whole = table.rows.every((row) => /^(\d+(\.0)?)?$/.test(row.cells('id')[0] ?? ''));
  const rows = new Map<string, Row>();
  for (const row of table.rows) {
    const [written = `${++last}`] = row.cells('id');
    const id = whole ? written.replace(/\.0$/, '') : written;
    if (row.cells('title').length === 0)
      throw invalid(`${source}:${row.line}: this row has no title. Give it one, or remove the row.`);
    if (
      new Set(
        row
          .cells('status')
          .map(markOf)
          .filter((mark) => mark !== null),
      ).size > 1
    )
      throw invalid(`${source}:${row.line}: this row has two statuses that disagree. Keep one column for the status.`);
    if (rows.has(id)) throw invalid(`${source}:${row.line}: Two rows have the id ${id}. Give each its own.`);
    rows.set(id, row);
  }
  return rows;
}

/** Resolves links between rows, by a unique title or by any id column: Jira's `Parent` does not hold the issue key. */
function issuesOf(rows: Map<string, Row>): Map<string, Issue> {
  // A spreadsheet may write the number 2 as `2.0`.
  const keyOf = (name: string): string => name.toLowerCase().replace(/^(?:task +)?#?0*(\d{1,20})(?:\.0)?$/, '$1');
  const named = new Map<string, string | null>();
  for (const [id, row] of rows) {
    const title = keyOf(row.cells('title')[0] ?? '');
    named.set(title, named.has(title) ? null : id);
  }
  for (const [id, row] of rows) for (const alias of row.cells('id')) named.set(keyOf(alias), id);
  for (const id of rows.keys()) named.set(keyOf(id), id);

  const find = (name: string): string | undefined => named.get(keyOf(name)) ?? undefined;
  const linked = (cells: string[]): string[] =>
    cells
      .flatMap((cell) => (find(cell) ? cell : parts(cell)))
      .flatMap((part) => (!find(part) && part.split(/\s+/).every(find) ? part.split(/\s+/) : part))
      .filter((name) => !NOTHING.test(name))
      .map((name) => find(name) ?? name);
  const issues = new Map<string, Issue>();
  for (const [id, row] of rows) {
    issues.set(id, {
      title: row.cells('title')[0] ?? '',
      epic: bare(row.cells('type')[0] ?? '') === 'epic',
      parents: linked(row.cells('parent')),
      blockers: linked(row.cells('blockedBy')),
    });
  }
  for (const [id, row] of rows) for (const other of linked(row.cells('blocks'))) issues.get(other)?.blockers.push(id);
  return issues;
}

/** Custom status names cannot be interpreted, so also use Jira's category and resolution, and Linear's dates. */
function statusOf(row: Row): string {
  const [status = '', category = '', resolution = '', done = '', canceled = '', archived = ''] = (
    ['status', 'category', 'resolution', 'done', 'canceled', 'archived'] as const
  ).map((field) => row.cells(field).find((cell) => !NOTHING.test(cell)));
  const isSet = (cell: string): boolean => markOf(cell) === 'done' || /^(1|100 ?%)$|\d[-/.]\w+[-/.]\d|\d{4}/.test(cell);
  const mark = markOf(status);
  if (mark === 'skipped' || isSet(canceled)) return 'skipped';
  const isUnclear = mark === null || status === '';
  const isOver = category ? markOf(category) === 'done' : isUnclear && (resolution !== '' || isSet(done));
  if (mark === 'done' || isOver) return NOT_DONE.test(resolution) ? 'skipped' : 'done';
  if (isSet(archived)) return 'skipped';
  // An unrecognised status is returned as written, so that validation warns about it.
  if (markOf(category) === undefined && category) return 'pending';
  return status || (/^\d+ ?%?$/.test(done) ? '' : done);
}

/** Rows without a priority go after those that have one. If none has, the order of the rows decides. */
function prioritiesOf(rows: Row[]): { of(row: Row): number | undefined; unknown: string[] } {
  const ranks = new Map<Row, number>();
  const unknown = new Set<string>();
  for (const row of rows) {
    const [name = ''] = row.cells('priority');
    const ranked = Number(/^p?(\d{1,9})\b/i.exec(name)?.[1] ?? rank(name));
    if (NOTHING.test(name)) continue;
    if (Number.isInteger(ranked) && ranked >= 0) ranks.set(row, ranked);
    else unknown.add(name);
  }
  const last = [...ranks.values()].reduce((highest, each) => Math.max(highest, each), 0) + 1;
  return { of: (row) => (ranks.size > 0 ? (ranks.get(row) ?? last) : undefined), unknown: [...unknown] };
}

/** Jira writes `date;author;text`. */
function commentOf(cell: string): { author?: string; date?: string; body: string } {
  const [, date, author, body = cell] = /^(\d[^;\n]{5,30});([^;\n]{0,100});(.*)/s.exec(cell) ?? [];
  return { date, author, body: withoutFormulaGuard(body) };
}

/** In Jira's markup, `#` and `**` are bullets. */
function withPlainBullets(text: string): string {
  return text.replace(/^ ?(#|\*{2,}) (?!acceptance criteria)/gim, '- ');
}

function parts(cell: string): string[] {
  return cell.split(/[,;\n]/).flatMap((part) => part.trim() || []);
}

/** Removes the apostrophe that exports put before text that a spreadsheet would treat as a formula. */
function withoutFormulaGuard(cell: string): string {
  return cell.replace(/^'(?=[-+=@>])/, '');
}
