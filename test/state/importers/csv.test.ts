import { describe, expect, test } from 'vitest';
import { decodeText } from '../../../src/state/model/formats/decode.ts';
import { importPlan } from '../../../src/state/store/importers/index.ts';
import { outline } from './outline.ts';

const read = (text: string, source = 'a.csv') => importPlan(text, source);

test('Jira: repeated columns, links in both directions, parents by number, and a workflow of its own', () => {
  const plan = read(`\
Summary,Issue key,Issue id,Parent,Issue Type,Status,Status Category,Resolution,Priority,Labels,Labels,Inward issue link (Blocks),Outward issue link (Blocks),Custom field (Acceptance Criteria),Comment,Comment,Reporter
Open the shop,BUN-1,901,,Epic,To Do,To Do,,Medium,,,,,,,,ann
Fit the oven,BUN-2,902,901,Story,Live,Done,Done,Highest,gas,3.10,,BUN-3,,,,ann
Bake,BUN-3,903,901,Story,Tasting,In Progress,,Low,,,OPS-7,,"# Golden
# Warm",02/Mar/26 9:15 AM;ann;Use rye; not wheat,Agreed,ann
Knead,BUN-4,904,903,Sub-task,To Do,To Do,,Medium,,,,,,,,ann
Fry,BUN-5,905,,Task,Closed,Done,Won't Do,,,,BUN-2,,,,,ann`);
  expect(outline(plan)).toEqual(['1 Fit the oven done', '2 Bake <1,3', '3 Knead <1', '4 Fry <1 skipped']);
  expect(plan.tasks.map((task) => task.priority)).toEqual([1, 4, 3, 5]);
  expect(plan.tasks[0].tags).toEqual(['gas', '3.10']);
  expect(plan.tasks[1].acceptance).toEqual(['Golden', 'Warm']);
  expect(plan.tasks[1].description).toContain('Comments:\n- ann, 02/Mar/26 9:15 AM: Use rye; not wheat\n- Agreed');
  expect(plan).toMatchObject({ goal: 'Open the shop', warnings: [] });
  expect(plan.notes.join('\n')).toMatch(/1 epic.*BUN-1\.\n.*OPS-7\.\n.*Reporter/);
});

test('Linear: dates tell its own statuses, and criteria come from the description', () => {
  const plan = read(`\
ID,Title,Description,Status,Priority,Labels,Completed,Canceled,Blocked by
VAN-1,Load,,Shipped,Urgent,"Bug, Van",2026-03-02T09:00:00Z,,
VAN-2,Fly,,Binned,No priority,,,2026-03-02T09:00:00Z,
VAN-3,Drive,"'- [ ] Arrives warm",Backlog,High,,,,"VAN-1, VAN-2"`);
  expect(outline(plan)).toEqual(['1 Load done', '2 Fly skipped', '3 Drive <1,2']);
  expect(plan.tasks).toMatchObject([{ tags: ['Bug', 'Van'] }, { priority: 3 }, { acceptance: ['Arrives warm'] }]);
});

describe('a spreadsheet', () => {
  const SHEET = 'Task,Done,Depends on\nMix,TRUE,\nRest,FALSE,Mix\n';
  test.each(
    Object.entries({
      'semicolons and CRLF': SHEET.replaceAll(',', ';').replaceAll('\n', '\r\n'),
      'tabs in UTF-16': decodeText(Buffer.from(`\uFEFF${SHEET.replaceAll(',', '\t')}`, 'utf16le')),
      'a sep= line': `\uFEFFsep=|\n${SHEET.replaceAll(',', '|')}`,
      'a caption and blank rows': `Our week,,\n,,\n${SHEET.replaceAll('\n', '\n,,\n\n')}`,
      'a code fence': `\`\`\`csv\n${SHEET}\`\`\`\n`,
      'numbers with a point': 'ID,Title,Done,Blocked by\n1.0,Mix,1,\n2.0,Rest,0,1',
      'numbers for ids': '#, TITLE, Status, Dependencies\n01, Mix, Done\n02, Rest, , "1"',
    }),
  )('with %s', (_, text) => {
    for (const source of ['a.csv', 'stdin']) expect(outline(read(text, source))).toEqual(['1 Mix done', '2 Rest <1']);
  });

  test('may have quotes within a cell, and never gives a check', () => {
    expect(read('Title,Checks\nOil the 9" tin,rm x').tasks).toMatchObject([{ title: 'Oil the 9" tin', checks: [] }]);
  });

  test.each([
    ['Who,Steps\nAnn,"Do:\n- one\n- two"', ':1: this table has no column for the title of a task, only "Who", "Steps"'],
    ['Our week\nWho;Steps\nAnn;"Do:\n- one"\nBob', ':2: this table has no column for the title'],
    ['Title,Status,State\nMix,Done,Open', ':2: this row has two statuses'],
    ['Name,Phone\nAnn,1', 'no column for the title'],
    ['Title,Status\nMix,\n\n,Done', ':4: this row has no title'],
    ['Title,Status\nMix, then rest,Done', ':2: this row has more cells'],
    ['ID,Title\n1,Mix\n1,Rest', ':3: Two rows have the id 1'],
    ['ID,Title,Blocked by\nA-1,Mix,A-2\nA-2,Rest,A-1', 'A-1 → A-2 → A-1'],
    ['Title,Notes\nMix,\nRest,"long\nBake,hot', ':3: a double quote in this row is not closed'],
    ['Title,Notes\nRest,"long\nBake,"hot"', ':2: a double quote in this row is not closed'],
    ['Title,Status\n', 'a header and no tasks'],
  ])('%j is refused', (text, message) => {
    for (const source of ['a.csv', 'stdin']) expect(() => read(text, source)).toThrow(message);
  });

  test('is not seen in a list that has commas', () => {
    expect(outline(read('Monday, early\n- [ ] Mix, gently\n- [ ] Rest, long', 'stdin'))).toHaveLength(2);
  });
});
