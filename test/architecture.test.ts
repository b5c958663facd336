import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const MAY_IMPORT = {
  'files.ts': [],
  'state/model': [],
  'state/store': ['files.ts', 'state/model'],
  machine: ['state/model'],
  providers: ['files.ts', 'machine/ports.ts', 'state/model'],
  screens: ['machine/protocol.ts', 'state/model'],
  host: ['files.ts', 'machine', 'providers', 'state'],
  cli: ['files.ts', 'host', 'screens', 'machine/protocol.ts', 'state/model', '../package.json'],
};
/** Each outside thing has one owner. */
const OWNERS = {
  'node-pty': 'providers/terminal',
  '@xterm/headless': 'providers/terminal',
  'neo-blessed': 'screens/tui/adapter',
  'web-tree-sitter': 'providers/syntax',
  lowdb: 'state/store',
  xstate: 'machine',
  undici: 'providers/http',
  '@agentclientprotocol/sdk': 'providers/agents/acp',
  openai: 'providers/agents/api',
  '@anthropic-ai/sdk': 'providers/agents/api',
};

const within = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`);
const files = readdirSync('src', { recursive: true })
  .filter((path) => /(?<!\.d)\.tsx?$/.test(path))
  .map((path) => ({ path, text: readFileSync(join('src', path), 'utf8') }));
const imports = files.flatMap(({ path, text }) =>
  [...text.matchAll(/^(?:import|export)( type)?\b[^;'`]*'([^']+)';$|\bimport\('([^']+)'\)/gm)].map(
    ([, type, fixed, lazy]) => {
      const name = fixed ?? lazy;
      return {
        path,
        onlyTypes: Boolean(type),
        own: name.startsWith('.'),
        target: name.startsWith('.') ? join(dirname(path), name) : name,
      };
    },
  ),
);
const named = (found) => found.map(({ path, target }) => `${path} imports ${target}`);

test('imports go only in the allowed directions', () => {
  const wrong = imports.filter(({ path, own, target }) => {
    const layer = Object.keys(MAY_IMPORT).find((folder) => within(path, folder));
    return own && ![layer, ...MAY_IMPORT[layer]].some((folder) => within(target, folder));
  });
  expect(imports.length).toBeGreaterThan(files.length);
  expect(named(wrong)).toEqual([]);
});

test('no file imports itself by way of others, even for types', () => {
  const circles = [];
  const finished = new Set();
  const visit = (path: string, trail: string[]) => {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(' → '));
    if (trail.includes(path) || finished.has(path)) return;
    for (const { target } of imports.filter((each) => each.own && each.path === path)) visit(target, [...trail, path]);
    finished.add(path);
  };
  for (const { path } of files) visit(path, []);
  expect(circles).toEqual([]);
});

test('the project is changed only by the named transitions of the model', () => {
  const transitions = files
    .filter(({ path }) => within(path, 'state/model/transitions'))
    .flatMap(({ text }) => [...text.matchAll(/^export function (\w+)/gm)].map(([, name]) => name));
  const applied = files.flatMap(({ path, text }) =>
    [...text.matchAll(/\bstore\.update\(\s*([^,)]*)/g)].map(([, name]) => ({ path, name })),
  );
  expect(applied.length).toBeGreaterThan(40);
  // A few wrappers pass on the transition that they were given.
  expect(applied.filter(({ name }) => name !== 'transition' && !transitions.includes(name))).toEqual([]);
});

test('providers take only types from the machine', () => {
  expect(
    named(
      imports.filter(
        ({ path, target, onlyTypes }) => within(path, 'providers') && within(target, 'machine') && !onlyTypes,
      ),
    ),
  ).toEqual([]);
});

test('the model and the machine do no I/O of their own', () => {
  const pure = imports.filter(({ path }) => within(path, 'state/model') || within(path, 'machine'));
  expect(named(pure.filter(({ target }) => /^(node:(fs|net|http|child_process|os)|execa)/.test(target)))).toEqual([]);
});

test.for(Object.entries(OWNERS))('only one folder imports %s', ([name, owner]) => {
  expect(
    named(imports.filter(({ path, target, onlyTypes }) => within(target, name) && !onlyTypes && !within(path, owner))),
  ).toEqual([]);
});
