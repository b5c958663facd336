/** Imports markdown: checklists, PRDs with a heading per story, spec-kit's tasks.md, and plans without checkboxes. */
import { invalid } from '../../model/common/errors.ts';
import { oneLine } from '../../model/common/text.ts';
import { type Line, readLines, refuseUnclear, statusOfBox } from '../../model/formats/markdown.ts';
import { fromInline } from '../../model/formats/plan-export.ts';
import { markOf, PLAN_FORMAT, refuseTooMany } from '../../model/formats/plan-file.ts';
import { backlogTask } from './backlog.ts';
import { type Draft, goalInHeading, leftOut, paragraphs, type Translation } from './format.ts';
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
const TO_DO =
  /^[\W\d]*((open|remaining|pending|outstanding|implementation) )?(to[- ]?dos?|tasks|backlog|action items|work|next steps|next|up next)( list| items)?\W*$/i;
const FINISHED = /^[\W\d]*(done|completed?|finished)( tasks| items| work)?\W*$/i;
const TICK = / ?(✅|✔️?|[([](done|completed?)[)\]]) ?/i;
const MOST_TASK_NOTES = 20;

/** `ours` means that cloop exported the file, which is then parsed strictly, without guessing. */
export function markdown(text: string, source: string): Translation & { ours: boolean } {
  const format = /^\s*<!-- cloop plan, format (\d+) -->/im.exec(text.slice(0, 2000))?.[1];
  if (Number(format) > PLAN_FORMAT) throw invalid(`${source} was written by a newer cloop. Upgrade cloop to read it.`);
  const ours = format !== undefined;
  // Without headings every checkbox is a task, so an oversized plan can be rejected before parsing.
  if (!/^#{2,6} /m.test(text)) refuseTooMany(text.match(/^[-*+] \[.\] ./gm)?.length ?? 0, source);
  const lines = readLines(text);
  refuseUnclear(lines, source);
  const single = ours ? null : backlogTask(text, lines, source);
  if (single) return { ...single, ours };
  // In Kiro's format, `[-]` means in progress, not skipped.
  if (!ours && lines.some((line) => line.optional || /^_Requirements: \d/.test(line.text)))
    for (const line of lines) if (line.box === '-') line.box = '';
  const { name, blocks } = findTasks(lines, ours);
  refuseTooMany(blocks.length, source);
  const heading = lines.find(
    (line) => line.kind === 'heading' && line.depth === 1 && !blocks.some(({ head }) => head === line),
  );
  const goal = ours ? heading && String(fromInline(heading.text)) : goalInHeading(heading?.text);

  const ids = idsOf(blocks, ours);
  const owners = ownersOf(blocks, ids);
  const ownerOf = (id: string): string | undefined => (ours ? id : owners.get(id.toLowerCase()));
  const notes: string[] = [];
  const drafts = blocks.map((block, index): Draft => {
    const { id, title = '' } = ids[index] ?? {};
    const where = (): string => `${source}:${block.head.number}`;
    const { fields, needs } = readBody(block, ours);
    const inTitle = ours ? undefined : /\((?:depends on|blocked by):? ([^)]+)\)/i.exec(title)?.[1];
    const { named, vague } = readNeeds(inTitle ? [...needs, inTitle] : needs, ownerOf);
    // Drop dependencies between steps of the same task.
    const depends_on = named
      .filter((other) => other === id || ownerOf(other) !== id)
      .map((other) => ownerOf(other) ?? other);
    for (const need of vague) {
      notes.push(
        `${where()}: "${oneLine(need, 60)}" does not name tasks of this file, so it is kept as text and is no dependency.`,
      );
      fields.description = paragraphs(fields.description, `Depends on: ${need}`);
    }
    if (ours) return { fields: { ...fields, id, title: fromInline(title), depends_on }, where };

    const sections = block.headings.filter((each) => each !== heading).map((each) => each.text);
    const finished = TICK.test(title) || (block.head.box === undefined && sections.some((each) => FINISHED.test(each)));
    if (block.head.kind === 'heading' && (finished || markOf(fields.status) === 'done') && hasOpenBoxes(block))
      notes.push(`${where()}: this task is marked as done, though it has criteria that are not ticked.`);
    const reopened = statusOfBox(block.head.box) === 'done' && fields.status === 'pending';
    if (reopened) notes.push(`${where()}: this box is ticked and has open ones under it, so the task is pending.`);
    const description = paragraphs(fields.description, sections.length > 0 && `Listed under: ${sections.join(' > ')}`);
    const plain = title
      .replace(TICK, ' ')
      .trim()
      .replace(/^\*\*([^*]+)\*\*$|^([^*]+)\*\*$/, '$1$2');
    return {
      fields: {
        ...fields,
        id,
        title: plain,
        description,
        depends_on,
        ...(block.head.optional && { tags: ['optional'] }),
        ...(finished && (block.head.kind === 'heading' || !hasOpenBoxes(block)) && { status: 'done' }),
      },
      where,
    };
  });

  notes.splice(MOST_TASK_NOTES);
  notes.push(...unreadNotes(lines, blocks));
  if (!ours && isSpecKit(drafts, blocks))
    return { name: "spec-kit's tasks.md", goal, drafts: withSpecKitOrder(drafts, blocks), notes, ours };
  return { name, goal, drafts, notes, ours };
}

/** Maps each id to its task. The id of a numbered checkbox maps to the task that contains it. */
function ownersOf(blocks: Block[], ids: { id?: string }[]): Map<string, string> {
  const own = ids.map(({ id }, index) => id ?? `${index + 1}`);
  const nested = blocks.flatMap(({ body }, index) =>
    body.flatMap(({ box, text }): [string, string][] => {
      const step = box !== undefined && /^\d+(\.\d+)+/.exec(text)?.[0];
      return step ? [[step, own[index] ?? '']] : [];
    }),
  );
  return new Map([...nested, ...own.map((id): [string, string] => [id.toLowerCase(), id])]);
}

function hasOpenBoxes({ body }: Block): boolean {
  return body.some(({ box }) => box !== undefined && statusOfBox(box) === 'pending');
}

/** Splits "Depends on" texts into the ids that they name and the texts that name no known task. */
function readNeeds(needs: string[], ownerOf: (id: string) => string | undefined): { named: string[]; vague: string[] } {
  const vague: string[] = [];
  const named = needs.flatMap((need) => {
    const ids = need.match(/\b(?:[A-Za-z]+-?)?\d+(?:\.\d+)*\b/g) ?? [];
    if (ids.length > 0 && ids.every(ownerOf)) return ids;
    if (!/^\W*((none|n\/a|nothing)\W*)?$/i.test(need)) vague.push(need);
    return [];
  });
  return { named, vague };
}

/** Notes about the checkboxes and sections that were not imported. */
function unreadNotes(lines: Line[], blocks: Block[]): string[] {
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

/** Tries each markdown layout in turn, and returns the first that yields tasks. */
function findTasks(lines: Line[], ours: boolean): { name: string; blocks: Block[] } {
  const boxes = itemBlocks(lines, (item) => item.box !== undefined);
  if (ours) return { name: "cloop's markdown checklist", blocks: boxes };
  // Boxes with task numbers of their own are tasks, whatever the headings above them are called.
  const numbered =
    boxes.length > 0 && boxes.every(({ head }) => STORY.test(head.text) || /^\d+\.\d+\s/.test(head.text));
  const stories = numbered ? [] : headingBlocks(lines, (heading) => STORY.test(heading.text));
  // If only a to-do list has checkboxes, the stories are background and not tasks.
  const inStories = new Set(stories.flatMap(({ body }) => body));
  const listed = boxes.some(({ headings }) => headings.some(isToDo)) && !boxes.some(({ head }) => inStories.has(head));
  if (stories.length > 0 && !(listed && stories.every(({ head }) => /^\W*(US|(user )?story)/i.test(head.text))))
    return { name: 'markdown with a heading for each task', blocks: stories };
  if (boxes.length > 0) return { name: 'a markdown checklist', blocks: boxes };
  const staged = lines.filter((line) => line.kind === 'heading' && STAGE.test(line.text));
  const deepest = staged.reduce((depth, line) => Math.max(depth, line.depth), 0);
  const stages = headingBlocks(lines, (heading) => heading.depth === deepest && STAGE.test(heading.text));
  const toDo = toDoList(lines, stages);
  if (toDo.length > 0) return { name: 'the to-do list in a markdown document', blocks: toDo };
  if (stages.length > 0) return { name: 'markdown with a heading for each step', blocks: stages };
  const items = itemBlocks(lines, (_, headings) => !headings.some((heading) => ASIDE.test(heading.text)));
  return { name: 'a markdown list without boxes', blocks: items };
}

function isToDo(heading: Line): boolean {
  return heading.depth > 1 && TO_DO.test(heading.text);
}

/**
 * Finds a to-do list in a document whose numbered headings, such as "2. Architecture", are only chapters. Ignores a
 * list inside a numbered chapter, and "Next steps" after named stages such as "Phase 3".
 */
function toDoList(lines: Line[], stages: Block[]): Block[] {
  if (stages.length === 0) return [];
  const named = stages.some(({ head }) => /^[*_]*[a-z]/i.test(head.text));
  const lists = new Set(lines.filter((line) => line.kind === 'heading' && isToDo(line)));
  const items = itemBlocks(lines, (_, headings) => {
    const at = headings.findIndex((heading) => lists.has(heading) || FINISHED.test(heading.text));
    if (at < 0 || (named && /next/i.test(headings[at]?.text ?? ''))) return false;
    return !headings.slice(0, at).some((heading) => STAGE.test(heading.text));
  });
  const holdsStages = stages.some(({ headings }) => headings.some((heading) => lists.has(heading)));
  return !holdsStages && items.some(({ headings }) => headings.some((heading) => lists.has(heading))) ? items : [];
}

/** Splits ids from titles, but only if most tasks have one. A lone "UTF-8" or "2.0" is part of the title. */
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
  // Give a task without an id a new number: its position may already be another task's id.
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
