import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openContext } from '../../../src/providers/git/context.ts';
import { mergeByPath } from '../../../src/providers/git/plumbing/merge.ts';
import { lines, project } from './support.ts';

const FILE = '100644';
const PROGRAM = '100755';
const LINK = '120000';
const SUBMODULE = '160000';

/** Trees are written here as `{ path: 'mode content' }`. */
async function merger() {
  const { root, home } = await project({}, { init: 'git init -q' });
  const { trees } = await openContext(root, home);
  const blobs = new Map();
  const entryOf = async (value) => {
    const [mode, content] = [value.slice(0, 6), value.slice(7)];
    if (mode === SUBMODULE) return { mode, id: createHash('sha1').update(content).digest('hex') };
    if (!blobs.has(content)) blobs.set(content, trees.writeBlob(content));
    return { mode, id: await blobs.get(content) };
  };
  const entriesOf = async (files) =>
    new Map(await Promise.all(Object.entries(files).map(async ([path, value]) => [path, await entryOf(value)])));
  const write = async (files) =>
    trees.edit(
      trees.empty,
      [...(await entriesOf(files))].map(([path, to]) => ({ path, to })),
    );

  return async (sides, expected) => {
    const [base, ours, theirs] = await Promise.all(sides.map(write));
    const { tree, conflicts } = await mergeByPath(trees, { base, ours, theirs });
    expect(conflicts.toSorted()).toEqual(expected.conflicts.toSorted());
    expect(await trees.entries(tree)).toEqual(await entriesOf(expected.files));
  };
}

test('each kind of entry merges, or conflicts and stays as ours', async () => {
  const cases = {
    lines: [`${FILE} ${lines()}`, `${FILE} ${lines({ 2: 'o' })}`, `${FILE} ${lines({ 9: 't' })}`],
    mode: [`${FILE} a`, `${FILE} o`, `${PROGRAM} a`],
    'same line': [`${FILE} a`, `${FILE} o`, `${FILE} t`],
    binary: [`${FILE} \0${lines()}`, `${FILE} \0${lines({ 2: 'o' })}`, `${FILE} \0${lines({ 9: 't' })}`],
    link: [`${LINK} a`, `${LINK} o`, `${LINK} t`],
    kind: [`${FILE} a`, `${LINK} a`, `${FILE} t`],
    submodule: [`${SUBMODULE} a`, `${SUBMODULE} o`, `${SUBMODULE} t`],
    deleted: [`${FILE} a`, `${FILE} o`, null],
    added: [null, `${FILE} o`, `${FILE} t`],
    file: [null, `${FILE} o`, null],
    'file/inside': [null, null, `${FILE} t`],
    folder: [null, null, `${FILE} t`],
    'folder/inside': [null, `${FILE} o`, null],
  };
  const sides = [0, 1, 2].map((side) =>
    Object.fromEntries(Object.entries(cases).flatMap(([path, values]) => (values[side] ? [[path, values[side]]] : []))),
  );
  await (await merger())(sides, {
    files: { ...sides[1], lines: `${FILE} ${lines({ 2: 'o', 9: 't' })}`, mode: `${PROGRAM} o` },
    conflicts: ['same line', 'binary', 'link', 'kind', 'submodule', 'deleted', 'added', 'file/inside', 'folder'],
  });
});

/** A text file has two lines that can differ, far apart, so that a merge by fields predicts a merge by lines. */
const letter = fc.constantFrom('x', 'y', 'z');
const entry = fc.oneof(
  { weight: 5, arbitrary: fc.record({ mode: fc.constantFrom(FILE, PROGRAM), top: letter, bottom: letter }) },
  { weight: 1, arbitrary: fc.record({ mode: fc.constantFrom(LINK, SUBMODULE), top: letter, bottom: fc.constant('') }) },
  { weight: 3, arbitrary: fc.constant(null) },
);
const history = fc
  .tuple(entry, fc.option(entry, { nil: undefined, freq: 3 }), fc.option(entry, { nil: undefined, freq: 3 }))
  .map(([base, ours = base, theirs = base]) => [base, ours, theirs]);
const PATHS = ['a', 'b', 'c', 'd', 'e'].flatMap((name) => [name, `${name}/é *`, `${name}/é */deep`, `${name}.txt`]);

const render = (value) => value && `${value.mode} ${lines({ 2: value.top, 10: `${value.bottom}!` })}`;
const nested = (a, b) => a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
const choose = (base, ours, theirs) => (base === ours ? theirs : base === theirs || ours === theirs ? ours : undefined);

function sideOf(histories, side) {
  const files = {};
  for (const [index, path] of PATHS.entries()) {
    const value = histories[index][side];
    if (value && !Object.keys(files).some((other) => nested(path, other))) files[path] = value;
  }
  return files;
}

/** Undefined is a conflict. */
function predictEntry(...values) {
  const whole = choose(...values.map((value) => render(value ?? null)));
  if (whole !== undefined || !values.every((value) => value?.mode.startsWith('100'))) return whole;
  const [mode, top, bottom] = ['mode', 'top', 'bottom'].map((field) => choose(...values.map((value) => value[field])));
  return mode && top && bottom && render({ mode, top, bottom });
}

function predict([base, ours, theirs]) {
  const files = {};
  const conflicts = [];
  const changedBy = (side, path) => side[path] && render(side[path]) !== render(base[path]);
  for (const path of PATHS) {
    const clashes = changedBy(theirs, path) && PATHS.some((other) => nested(path, other) && changedBy(ours, other));
    const merged = clashes ? undefined : predictEntry(base[path], ours[path], theirs[path]);
    if (merged === undefined) conflicts.push(path);
    const value = merged === undefined ? render(ours[path]) : merged;
    if (value) files[path] = value;
  }
  return { files, conflicts };
}

test('random trees merge as a model predicts', async () => {
  const check = await merger();
  const histories = fc.array(history, { minLength: PATHS.length, maxLength: PATHS.length });
  const property = fc.asyncProperty(histories, async (generated) => {
    const sides = [0, 1, 2].map((side) => sideOf(generated, side));
    const rendered = sides.map((files) =>
      Object.fromEntries(Object.entries(files).map(([path, value]) => [path, render(value)])),
    );
    await check(rendered, predict(sides));
  });
  await fc.assert(property, { seed: 20_261_225, numRuns: 15, endOnFailure: true });
});
