/** Checklists, PRDs with a heading for each story, spec-kit's tasks.md, and plans that have no boxes at all. */
import { invalid } from '../../model/errors.ts';
import { fromInline } from '../../model/plan-export.ts';
import { PLAN_FORMAT, refuseTooMany } from '../../model/plan-file.ts';
import { oneLine } from '../../model/text.ts';
import { type Draft, leftOut, paragraphs, type Translation } from './format.ts';
import { goalInHeading, type Line, readLines } from './markdown-lines.ts';
import { type Block, headingBlocks, itemBlocks, readBody } from './markdown-tasks.ts';
import { isSpecKit, withSpecKitOrder } from './spec-kit.ts';

const NUMBER = String.raw`\d+(?:\.\d+)*`;
const STORY = new RegExp(String.raw`^[*_]*(?:(?:US|T|TASK|STORY)-?|(?:user story|story|task) +#?)${NUMBER}\b`, 'i');
const STAGE = new RegExp(String.raw`^[*_]*(?:(?:step|stage|phase|milestone) +${NUMBER}\b|${NUMBER}[.)]? )`, 'i');
/** `T012`, `US-3:`, `**T-1.1**`, `Step 2:`, `1.2` or `3.`, but not the number in "404 page". */
const ID = new RegExp(
  String.raw`^[*_[]*(?:(?:user story|story|task|step|stage|phase|milestone) +#?(${NUMBER})|((?:[A-Z]{1,10}-|US|T)${NUMBER}|\d+(?:\.\d+)+|\d+(?=[.):])))[*_\]]*[.):]?[*_]*\s+(?:[-–—]\s+)?(?=\S)`,
  'i',
);
const ASIDE =
  /^\W*(notes?|overview|summary|background|context|(non-)?goals?|out of scope|risks?|(open )?questions|references?|legend|assumptions)\W*$/i;
const FINISHED = /^\W*(done|completed?|finished)( tasks| items| work)?\W*$/i;
const TICK = / ?(✅|✔️?|[([](done|completed?)[)\]]) ?/i;
const MOST_TASK_NOTES = 20;

/** `ours` says that cloop exported the file, which is then read exactly instead of generously. */
export function markdown(text: string, source: string): Translation & { ours: boolean } {
  const format = /^\s*<!-- cloop plan, format (\d+) -->/im.exec(text.slice(0, 2000))?.[1];
  if (Number(format) > PLAN_FORMAT) throw invalid(`${source} was written by a newer cloop. Upgrade cloop to read it.`);
  const ours = format !== undefined;
  // With no headings to belong to, each box is a task, and too many can be told without reading them.
  if (!/^#{2,6} /m.test(text)) refuseTooMany(text.match(/^[-*+] \[.\] ./gm)?.length ?? 0, source);
  const lines = readLines(text);
  const { name, blocks } = findTasks(lines, ours);
  refuseTooMany(blocks.length, source);
  const heading = lines.find(
    (line) => line.kind === 'heading' && line.depth === 1 && !blocks.some(({ head }) => head === line),
  );
  const goal = ours ? heading && String(fromInline(heading.text)) : goalInHeading(heading?.text);

  const ids = idsOf(blocks, ours);
  const known = new Set(ids.map(({ id }, index) => (id ?? `${index + 1}`).toLowerCase()));
  const isKnown = (id: string): boolean => ours || known.has(id.toLowerCase());
  const notes: string[] = [];
  const drafts = blocks.map((block, index): Draft => {
    const { id, title = '' } = ids[index] ?? {};
    const where = (): string => `${source}:${block.head.number}`;
    const { fields, needs } = readBody(block, ours);
    const inTitle = ours ? undefined : /\((?:depends on|blocked by):? ([^)]+)\)/i.exec(title)?.[1];
    const { depends_on, vague } = readNeeds(inTitle ? [...needs, inTitle] : needs, isKnown);
    for (const need of vague) {
      notes.push(
        `${where()}: "${oneLine(need, 60)}" does not name tasks of this file, so it is kept as text and is no dependency.`,
      );
      fields.description = paragraphs(fields.description, `Depends on: ${need}`);
    }
    if (ours) return { fields: { ...fields, id, title: fromInline(title), depends_on }, where };

    const sections = block.headings.filter((each) => each !== heading).map((each) => each.text);
    const finished = TICK.test(title) || (block.head.box === undefined && sections.some((each) => FINISHED.test(each)));
    const description = paragraphs(fields.description, sections.length > 0 && `Listed under: ${sections.join(' > ')}`);
    const plain = title
      .replace(TICK, ' ')
      .trim()
      .replace(/^\*\*([^*]+)\*\*$|^([^*]+)\*\*$/, '$1$2');
    return {
      fields: { ...fields, id, title: plain, description, depends_on, ...(finished && { status: 'done' }) },
      where,
    };
  });

  notes.splice(MOST_TASK_NOTES);
  notes.push(...passedOver(lines, blocks));
  if (!ours && isSpecKit(drafts, blocks))
    return { name: "spec-kit's tasks.md", goal, drafts: withSpecKitOrder(drafts, blocks), notes, ours };
  return { name, goal, drafts, notes, ours };
}

/** Sorts the texts after "Depends on" into the ids that they name, and those that name no known task. */
function readNeeds(needs: string[], isKnown: (id: string) => boolean): { depends_on: string[]; vague: string[] } {
  const vague: string[] = [];
  const depends_on = needs.flatMap((need) => {
    const named = need.match(/\b(?:[A-Za-z]+-?)?\d+(?:\.\d+)*\b/g) ?? [];
    if (named.length > 0 && named.every(isKnown)) return named;
    if (!/^\W*((none|n\/a|nothing)\W*)?$/i.test(need)) vague.push(need);
    return [];
  });
  return { depends_on, vague };
}

/** Notes on the boxes and sections that became no task. */
function passedOver(lines: Line[], blocks: Block[]): string[] {
  const taken = new Set(blocks.flatMap(({ head, body }) => [head, ...body]));
  const strays = lines
    .filter((line) => line.box !== undefined && !taken.has(line))
    .map((line) => `line ${line.number}`);
  const unread = lines.filter(
    (line, index) => line.kind === 'heading' && line.depth === 2 && !hasTask(lines, index, taken),
  );
  return [
    ...leftOut('checkbox line', strays, ' outside any task'),
    ...leftOut(
      'section',
      unread.map((line) => `"${oneLine(line.text, 30)}"`),
      ' without tasks',
    ),
  ];
}

/** The first reading that finds any tasks. */
function findTasks(lines: Line[], ours: boolean): { name: string; blocks: Block[] } {
  const boxes = itemBlocks(lines, (item) => item.box !== undefined);
  if (ours) return { name: "cloop's markdown checklist", blocks: boxes };
  // Boxes with task numbers of their own are tasks, whatever the headings above them are called.
  const numbered =
    boxes.length > 0 && boxes.every(({ head }) => STORY.test(head.text) || /^\d+\.\d+\s/.test(head.text));
  const stories = numbered ? [] : headingBlocks(lines, (heading) => STORY.test(heading.text));
  if (stories.length > 0) return { name: 'markdown with a heading for each task', blocks: stories };
  if (boxes.length > 0) return { name: 'a markdown checklist', blocks: boxes };
  const staged = lines.filter((line) => line.kind === 'heading' && STAGE.test(line.text));
  const deepest = staged.reduce((depth, line) => Math.max(depth, line.depth), 0);
  const stages = headingBlocks(lines, (heading) => heading.depth === deepest && STAGE.test(heading.text));
  if (stages.length > 0) return { name: 'markdown with a heading for each step', blocks: stages };
  const items = itemBlocks(lines, (_, headings) => !headings.some((heading) => ASIDE.test(heading.text)));
  return { name: 'a markdown list without boxes', blocks: items };
}

/** What looks like an id is one only if the list is numbered throughout: alone, "UTF-8" or "2.0" is part of a title. */
function idsOf(blocks: Block[], ours: boolean): { id?: string; title: string }[] {
  const split = blocks.map(({ head }) => {
    const found = (ours ? /^(\d+)\. / : ID).exec(head.text);
    return { id: found?.[1] ?? found?.[2] ?? head.ordinal, title: head.text.slice(found?.[0].length), head };
  });
  const ids = split.flatMap(({ id }) => id ?? []);
  const restarts = new Set(ids).size < ids.length && ids.every((id) => /^\d+$/.test(id));
  const labelled =
    ids.length > split.length / 2 &&
    (ids.length > 1 || STORY.test(split[0]?.head.text ?? '') || /^\d/.test(ids[0] ?? ''));
  if (!ours && (restarts || !labelled)) return split.map(({ head }) => ({ title: head.text }));
  // A line added by hand has no id, and its position may be another's.
  let last = ids.reduce((highest, id) => Math.max(highest, Number.parseInt(id, 10) || 0), 0);
  return split.map(({ id, title }) => ({ id: id ?? `${++last}`, title }));
}

function hasTask(lines: Line[], heading: number, taken: Set<Line>): boolean {
  for (let index = heading, line = lines[index]; line; line = lines[++index]) {
    if (index > heading && line.kind === 'heading' && line.depth <= 2) return false;
    if (taken.has(line)) return true;
  }
  return false;
}
