/** Draws one step of the wizard. */
import { type Field, newField } from '../tui/draw/field.ts';
import { clamp, type Point, type Size, splitRows } from '../tui/draw/geometry.ts';
import { clip, hanging, join, padTo, paragraphs, prose, type Row, seg, space, spread } from '../tui/draw/row.ts';
import type { Scene } from '../tui/draw/scene.ts';
import { STYLE } from '../tui/draw/style.ts';
import { widthOf } from '../tui/draw/width.ts';
import { dialogBox, dialogWidth, errorRows, GUTTER, inputRows, itemRows } from '../tui/views/dialogs/box.ts';
import type { ChoiceStep, Option, Step } from './steps.ts';

export interface Page {
  heading: string;
  stages: string[];
  step: Step;
  isFirst: boolean;
  /** The input of a text step, or the filter of a choice step. Null if no filter is open. */
  field: Field | null;
  /** The value of the option that the user moved to. */
  picked: string | null;
  busy: string | null;
  error: string | null;
}

const MARKS = { ready: seg('✓ ', STYLE.good), unready: seg('! ', STYLE.warning), absent: seg('· ', STYLE.muted) };
const FACT_WIDTH = 12;
const FACT_ROWS = 3;
const TEXT_ROWS = 6;

/** The options that match the filter, and the index of the selected one. */
export function listed(
  step: ChoiceStep,
  { field, picked }: Pick<Page, 'field' | 'picked'>,
): { options: Option[]; index: number } {
  const typed = field?.text.trim() ?? '';
  const words = typed.toLowerCase().split(/\s+/);
  const options = step.options.filter(({ label, value }) =>
    words.every((word) => `${label} ${value}`.toLowerCase().includes(word)),
  );
  const exact = options.some(({ value }) => value === typed);
  const wanted = picked ?? (exact ? typed : null);
  if (step.open && /^\S+$/.test(typed) && !exact)
    options.push({ value: typed, label: typed, detail: 'use this name as typed' });
  return {
    options,
    index: Math.max(
      0,
      options.findIndex(({ value }) => value === wanted),
    ),
  };
}

export function wizardScene(page: Page, size: Size): Scene {
  const [top, rest] = splitRows({ x: 0, y: 0, ...size }, 1);
  const [body, bottom] = splitRows(rest, rest.height - 1);
  if (size.width < 30 || size.height < 8)
    return [{ rect: top, rows: [clip([seg('The window is too small')], size.width)] }];
  const { step, busy, error } = page;
  const width = dialogWidth(body);
  const facts = step.kind === 'choice' ? (step.facts ?? []) : [];
  const intro = paragraphs(
    step.help ? prose(step.help, width, STYLE.muted) : [],
    facts.flatMap(([name, value]) =>
      hanging(padTo([seg(name, STYLE.muted)], FACT_WIDTH), value, width).slice(0, FACT_ROWS),
    ),
  );
  const waiting = busy ?? (step.kind === 'choice' ? step.status : undefined);
  // In a short window, drop the introduction first, then the end of a long message.
  const room = body.height - 2;
  const below = (error ? errorRows(error, width) : waiting ? [[], ...prose(waiting, width, STYLE.accent)] : []).slice(
    0,
    Math.max(2, room - 4),
  );
  const above = intro.length > 0 && intro.length + below.length + 3 <= room ? [...intro, []] : [];
  const answer = answerRows(page, width, room - above.length - below.length, above.length);
  const rows = [...above, ...answer.rows, ...below];
  return [
    { rect: top, rows: [header(page, size.width)] },
    dialogBox(body, { title: step.title, width, rows, cursor: busy ? undefined : answer.cursor, aside: answer.aside }),
    { rect: bottom, rows: [clip(footer(page), size.width)] },
  ];
}

function answerRows(
  page: Page,
  width: number,
  height: number,
  y: number,
): { rows: Row[]; cursor?: Point; aside?: Row } {
  const { step, field } = page;
  if (step.kind === 'text') {
    const text = field ?? newField();
    const shown = step.form === 'secret' ? { ...text, text: '•'.repeat(text.text.length) } : text;
    return inputRows(shown, y, width, clamp(height, 1, TEXT_ROWS), step.example);
  }
  const filter = field
    ? inputRows(field, y, width, 1, step.open ? 'Filter, or type any name' : 'Filter')
    : { rows: [] };
  const { options, index } = listed(step, page);
  const fits = Math.max(1, height - filter.rows.length);
  const first = clamp(index - Math.floor(fits / 2), 0, Math.max(0, options.length - fits));
  const labels = Math.max(...options.map(({ label, detail }) => (detail ? widthOf(label) : 0)), 0) + 2;
  const marked = step.options.some(({ mark }) => mark);
  const rows = options.slice(first, first + fits).flatMap(({ label, detail, mark }, at) => {
    const name = [seg(label, mark === 'absent' ? STYLE.muted : STYLE.plain)];
    const row = [
      ...(marked ? [mark ? MARKS[mark] : space(2)] : []),
      ...(detail ? [...padTo(name, labels), seg(detail, STYLE.muted)] : name),
    ];
    return itemRows([row], first + at, first + at === index, width);
  });
  return {
    ...filter,
    rows: [...filter.rows, ...(rows.length > 0 ? rows : [[space(GUTTER), seg('Nothing matches', STYLE.muted)]])],
    aside: options.length > fits ? [seg(`${index + 1} of ${options.length}`, STYLE.muted)] : undefined,
  };
}

function header({ heading, stages, step }: Page, width: number): Row {
  const now = stages.indexOf(step.stage);
  const names = stages.map((name, at) => [
    at === now
      ? seg(name.toUpperCase(), STYLE.heading)
      : seg(at < now ? `${name} ✓` : name, at < now ? STYLE.plain : STYLE.muted),
  ]);
  return spread(
    [seg(' cloop ', STYLE.heading), seg(heading, STYLE.strong)],
    [...join(names, space(2)), space(1)],
    width,
  );
}

function footer({ step, field, busy, isFirst }: Page): Row {
  const choice = step.kind === 'choice';
  const keys: (false | [string, string])[] = busy
    ? [['esc', 'stop']]
    : [
        choice && step.options.length > 1 && ['↑↓', 'move'],
        ['enter', choice ? 'choose' : 'next'],
        !choice && step.form === 'lines' && ['ctrl+j', 'new line'],
        choice && !field && (step.open || step.options.length > 2) && ['/', 'filter'],
        ['esc', choice && field ? 'clear filter' : isFirst ? 'cancel' : 'back'],
      ];
  const hints = [...keys, ['ctrl+c', 'quit'] as const].flatMap((key) =>
    key ? [[seg(key[0], STYLE.accent), seg(` ${key[1]}`)]] : [],
  );
  return [space(1), ...join(hints, space(2))];
}
