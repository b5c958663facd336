/** Parses CSV from trackers and spreadsheets, and maps its columns to task fields. */
import { CsvError, type Options, parse } from 'csv-parse/sync';
import { invalid } from '../../model/common/errors.ts';
import { MAX_TASKS } from '../../model/common/limits.ts';
import { formatCount, listSome, oneLine } from '../../model/common/text.ts';

/** The column names for each field, without case, spaces or punctuation. Earlier names take precedence. */
const COLUMNS = {
  title:
    'title summary tasktitle taskname issuetitle task subject cardname todo actionitem action userstory story name item feature issue',
  id: 'issuekey workitemkey key id taskid issueid workitemid identifier ticket # number no nr cardid uuid',
  description: 'description taskdescription carddescription details body',
  notes: 'notes note environment',
  comments: 'comment comments',
  acceptance: 'acceptancecriteria acceptance criteria successcriteria definitionofdone donewhen',
  status: 'status state',
  category: 'statuscategory',
  resolution: 'resolution',
  done: 'done completed complete completedat resolved closedat',
  canceled: 'canceled cancelled',
  archived: 'archived',
  priority: 'priority prio',
  labels: 'labels label tags tag components component',
  type: 'issuetype worktype workitemtype type',
  parent: 'parentkey parent parentid parentissue parenttask epiclink',
  blockedBy:
    'blockedby dependson dependencies dependency predecessors blockedbydependencies inwardissuelinkblocks inwardissuelinkblocker outwardissuelinkdepends outwardissuelinkdependency',
  blocks:
    'blocks blocking outwardissuelinkblocks outwardissuelinkblocker inwardissuelinkdepends inwardissuelinkdependency',
  due: 'duedate due deadline',
};
export type Field = keyof typeof COLUMNS;

const MEANINGS = new Map(
  Object.entries(COLUMNS).flatMap(([field, names]) =>
    names.split(' ').map((name, place) => [name, { field: field as Field, place }] as const),
  ),
);
/** Any table may have these columns, so one alone does not identify a table of tasks. */
const VAGUE_TITLES = /^(name|item)$/i;
const DELIMITERS = ['\t', ',', ';'];
/** The header is looked for among this many rows. */
const TOP_ROWS = 20;
/** Allows for a blank row after each task. */
const MOST_ROWS = 2 * (MAX_TASKS + TOP_ROWS);

export interface Row {
  line: number;
  /** The non-empty cells of a field. Jira repeats a column for each label, link and comment. */
  cells(field: Field): string[];
}

export interface Table {
  rows: Row[];
  has(field: Field): boolean;
  /** The names of non-empty columns that map to no field. */
  unread: string[];
  /** The numbers of the non-empty lines above the header. */
  above: number[];
}

interface Cells {
  line: number;
  cells: string[];
}

/** Guesses from the content whether a text is a table, for when the file name does not say. */
export function looksLikeTable(given: string): boolean {
  const text = unfenced(given);
  if (/^\s*"?sep=/i.test(text)) return true;
  const isMarkup = (cell = ''): boolean => /^([-*+•]\s|#+\s|\d+[.)]\s|[[{<|`]|[\w-]+(:(\s|$)| = ))/.test(cell);
  return DELIMITERS.some((delimiter) => {
    const rows = topRows(text, delimiter);
    const header = headerIn(rows);
    if (header && header.known > 1) return !rows.slice(0, header.index + 1).some(({ cells }) => isMarkup(cells[0]));
    // A quoted cell with a line break means a table, even if the cell contains a markdown list.
    const quoted = rows.findIndex(({ cells }) => cells.length > 1 && cells.some((cell) => cell.includes('\n')));
    if (quoted > 0 && !rows.slice(0, quoted + 1).some(({ cells }) => isMarkup(cells[0]))) return true;
    const width = rows[0]?.cells.length ?? 0;
    return width > 1 && rows.length > 1 && rows.every(({ cells }) => cells.length === width && !isMarkup(cells[0]));
  });
}

export function readTable(pasted: string, source: string): Table {
  const given = unfenced(pasted);
  const [hint = '', stated] = /^\s*"?sep=(.)"?[,;\t]*$/im.exec(given.slice(0, 200)) ?? [];
  // A spreadsheet may save a great many empty rows at its end.
  const end = given.search(/[^\s,;][\s,;]*$/) + 1;
  const text = given.slice(0, end + given.slice(end).search(/\n|$/)).replace(hint, hint.replace(/.+/g, ''));
  const readings = (stated ? [stated] : DELIMITERS).map((delimiter) => {
    const top = topRows(text, delimiter);
    return { delimiter, top, header: headerIn(top), width: Math.max(0, ...top.map(({ cells }) => cells.length)) };
  });
  const [best] = readings.sort((a, b) => (b.header?.known ?? 0) - (a.header?.known ?? 0) || b.width - a.width);
  const all = allRows(text, best?.delimiter ?? ',', source);
  if (all.length >= MOST_ROWS) throw tooManyRows(source);
  const records = all.filter(isFilled);
  const header = best?.header && records[best.header.index];
  if (!best?.header || !header) {
    const widest = best?.top.find(({ cells }) => cells.length === best.width);
    const names = listSome(widest?.cells.filter(Boolean).map((name) => `"${oneLine(name, 30)}"`) ?? [], 8);
    throw invalid(
      `${source}:${widest?.line ?? 1}: this table has no column for the title of a task, only ${names || 'empty ones'}. Name that column "Title" or "Summary" in the header row.`,
    );
  }

  const body = records.slice(best.header.index + 1).filter(({ cells }) => cells.join() !== header.cells.join());
  if (body.length > MAX_TASKS) throw tooManyRows(source);
  const long = body.find(({ cells }) => cells.slice(header.cells.length).some(Boolean));
  if (long) {
    throw invalid(
      `${source}:${long.line}: this row has more cells than the header has columns. Put a cell that holds ${JSON.stringify(best.delimiter)} in double quotes.`,
    );
  }

  const columns = columnsOf(header.cells);
  const read = new Set([...columns.values()].flat());
  const filled = new Set(body.flatMap(({ cells }) => cells.flatMap((cell, index) => (cell ? index : []))));
  const unread = header.cells.flatMap((name, index) =>
    filled.has(index) && !read.has(index) ? name || `column ${index + 1}` : [],
  );
  return {
    rows: body.map(({ line, cells }) => ({
      line,
      cells: (field) => columns.get(field)?.flatMap((index) => cells[index] || []) ?? [],
    })),
    has: (field) => columns.has(field),
    unread: [...new Set(unread)],
    above: records.slice(0, best.header.index).map(({ line }) => line),
  };
}

/** Removes a surrounding code fence without changing line numbers. */
function unfenced(text: string): string {
  const body = text.trimEnd();
  return /^\s*```(csv|tsv|text)?\n/i.test(body) && body.endsWith('\n```')
    ? body.slice(0, -3).replace(/```.*/, '')
    : text;
}

function meaningOf(name: string): { field: Field; place: number } | undefined {
  const [, custom] = /^custom field \((.*)\)$/i.exec(name) ?? [];
  const meaning = MEANINGS.get((custom ?? name).toLowerCase().replace(/[^\p{L}\d#]/gu, ''));
  // A custom field called "Status" or "Title" is not the issue's own status or title.
  return custom && !/^(acceptance|parent|notes)$/.test(meaning?.field ?? '') ? undefined : meaning;
}

/** The indexes of each field's columns. */
function columnsOf(names: string[]): Map<Field, number[]> {
  const columns = new Map<Field, number[]>();
  const known = names.flatMap((name, index) => {
    const meaning = meaningOf(name);
    return meaning ? { ...meaning, index } : [];
  });
  for (const { field, index } of known.sort((a, b) => a.place - b.place)) {
    if (!columns.get(field)?.push(index)) columns.set(field, [index]);
  }
  return columns;
}

/**
 * Finds the header: the row with a title column and the most known fields. A row with only a title column counts if
 * nothing but captions is above it.
 */
function headerIn(rows: Cells[]): { index: number; known: number } | undefined {
  const candidates = rows.flatMap(({ cells }, index) => {
    const columns = columnsOf(cells);
    const [title] = columns.get('title') ?? [];
    if (title === undefined) return [];
    const underCaptions = rows.slice(0, index).every((above) => above.cells.filter(Boolean).length === 1);
    const isSure = columns.size > 1 || (underCaptions && !VAGUE_TITLES.test(cells[title] ?? ''));
    return isSure ? { index, known: columns.size } : [];
  });
  return candidates.sort((a, b) => b.known - a.known)[0];
}

function topRows(text: string, delimiter: string): Cells[] {
  const options = { delimiter, to: 10 * TOP_ROWS, relax_quotes: true, skip_records_with_error: true };
  return rowsOf(text.slice(0, 500_000), options).filter(isFilled).slice(0, TOP_ROWS);
}

function allRows(text: string, delimiter: string, source: string): Cells[] {
  const options = { delimiter, to: MOST_ROWS };
  const rows: Cells[] = [];
  try {
    return rowsOf(text, options, rows);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
  }
  // Retry with relaxed quotes. A quote inside a cell, as in `a 5" screen`, is harmless unless it joins rows.
  const relaxed: Cells[] = [];
  try {
    rowsOf(text, { ...options, relax_quotes: true }, relaxed);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw openQuote(source, lineAfter(text, relaxed.at(-1)));
  }
  const joined = relaxed.slice(rows.length).find(({ cells }) => cells.some((cell) => /^".*\n/.test(cell)));
  if (joined) throw openQuote(source, joined.line);
  return relaxed;
}

function isFilled({ cells }: Cells): boolean {
  return cells.some(Boolean);
}

function tooManyRows(source: string): Error {
  return invalid(`${source} has more than ${formatCount(MAX_TASKS)} rows, the most that a plan holds. Split it.`);
}

function openQuote(source: string, line: number): Error {
  return invalid(
    `${source}:${line}: a double quote in this row is not closed. Close it, and write a quote inside a cell as "".`,
  );
}

/** The number of the first non-empty line after a row. */
function lineAfter(text: string, row: Cells | undefined): number {
  const end = row ? row.line + breaksIn(row.cells) : 0;
  return text.split('\n').findIndex((line, index) => index >= end && /[^\s,;]/.test(line)) + 1;
}

function breaksIn(cells: string[]): number {
  return cells.join('').split('\n').length - 1;
}

/** Appends to `rows` while parsing, so that the caller keeps the rows before a parse error. */
function rowsOf(text: string, options: Options, rows: Cells[] = []): Cells[] {
  parse(text, {
    ...options,
    record_delimiter: '\n',
    trim: true,
    relax_column_count: true,
    skip_empty_lines: true,
    on_record(cells: string[], { lines }) {
      rows.push({ line: lines - breaksIn(cells), cells: cells.map((cell) => cell.trim()) });
      return cells;
    },
  });
  return rows;
}
