/** The demo's project, its plan, and what each scripted worker does to it. */

export const GOAL = 'Make tally count words and sentences, and tell the reading time';

export const PROJECT: Record<string, string> = {
  'package.json': `${JSON.stringify({ name: 'tally', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'index.js': exportOf('characters'),
  'characters.js': 'export const characters = (text) => [...text].length;\n',
  'test/characters.test.js': testOf('characters', 'counts an emoji as one', "'hi 👋'", '4'),
};

const task = (name: string, title: string, criterion: string, depends_on: number[] = []): object => ({
  title,
  depends_on,
  acceptance: [criterion],
  checks: [`node --test test/${name}.test.js`],
  files: [`${name}.js`, `test/${name}.test.js`],
});

export const PLAN = {
  tasks: [
    task('words', 'Count words', 'Runs of spaces do not count'),
    task('sentences', 'Count sentences', 'Questions and exclamations count too'),
    task('minutes', 'Reading time', 'A thousand characters take a minute'),
    task('summary', 'Print a summary', 'One line holds all three measures', [1, 2, 3]),
  ],
};

export type Action =
  | { say: string }
  | { write: string; text: string }
  | { append: string; text: string }
  | { run: string }
  | { claim: string };

const SENTENCES_TEST = testOf('sentences', 'counts every kind', "'Ready? Go! Done.'", '3');
const sentences = (ends: string): string =>
  `export const sentences = (text) => text.match(/[${ends}]+/g)?.length ?? 0;\n`;

/** Long enough to scroll the first check's output, which names a temporary folder, out of the README's picture. */
const READING_PLAN = `People read about a thousand characters a minute.
My plan:
- write the test first
- round up, so no text takes 0 min
- export it from index.js`;

const READING_TIME: Action[] = [
  { write: 'test/minutes.test.js', text: testOf('minutes', 'rounds up', "'x'.repeat(1001)", '2') },
  { write: 'minutes.js', text: 'export const minutes = (text) => Math.ceil(text.length / 1000);\n' },
  { append: 'index.js', text: exportOf('minutes') },
  { run: 'node --test test/minutes.test.js' },
  { claim: 'Added minutes().' },
];

/** The actions by task id, then by attempt. Tasks 1 and 3 both append to index.js, so the later one conflicts. */
export const SCRIPTS: Record<number, Action[][]> = {
  1: [
    [
      { say: 'I will split on any run of white space.' },
      { write: 'test/words.test.js', text: testOf('words', 'ignores spaces', "' one  two '", '2') },
      { write: 'words.js', text: 'export const words = (text) => text.match(/\\S+/g)?.length ?? 0;\n' },
      { append: 'index.js', text: exportOf('words') },
      { run: 'node --test test/words.test.js' },
      { claim: 'Added words().' },
    ],
  ],
  2: [
    [
      { say: 'A sentence ends in a full stop. Easy.' },
      { write: 'test/sentences.test.js', text: SENTENCES_TEST },
      { write: 'sentences.js', text: sentences('.') },
      { say: 'No need to run the tests for that.' },
      { claim: 'Done. All tests pass!' },
    ],
    [
      { say: 'cloop ran my test, and it failed. I forgot ? and !' },
      { write: 'sentences.js', text: sentences('.?!') },
      { run: 'node --test test/sentences.test.js' },
      { claim: 'Added sentences(), which now counts questions and exclamations.' },
    ],
  ],
  3: [
    [{ say: READING_PLAN }, ...READING_TIME],
    [{ say: 'Another task changed index.js first. I will make my change again on top of it.' }, ...READING_TIME],
  ],
  4: [
    [
      { say: 'All three measures have landed. I will join them.' },
      {
        write: 'test/summary.test.js',
        text: testOf('summary', 'joins the measures', "'Ready? Go now.'", "'3 words, 2 sentences, 1 min'"),
      },
      {
        write: 'summary.js',
        text: `import { minutes, words } from './index.js';
import { sentences } from './sentences.js';

export const summary = (text) =>
  [words(text) + ' words', sentences(text) + ' sentences', minutes(text) + ' min'].join(', ');
`,
      },
      { run: 'node --test test/summary.test.js' },
      { claim: 'Added summary().' },
    ],
  ],
};

function exportOf(name: string): string {
  return `export { ${name} } from './${name}.js';\n`;
}

function testOf(name: string, title: string, input: string, expected: string): string {
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from '../${name}.js';

test('${name} ${title}', () => assert.equal(${name}(${input}), ${expected}));
`;
}
