/** The pages that are generated from the code. `npm run docs` rewrites them. */

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { createProgram } from '../../src/cli/program.ts';
import { runChart } from '../../src/machine/run/chart.ts';
import { taskChart } from '../../src/machine/task/chart.ts';
import { configSchema } from '../../src/state/model/config/config.ts';
import { chartBlocks } from './charts.ts';
import { KEYS } from './config-keys.ts';

const GENERATED = '<!-- Generated from the code by: npm run docs -->';
const page = (...blocks: string[]) => `${[GENERATED, ...blocks].filter(Boolean).join('\n\n')}\n`;
const grid = (header: string[], rows: string[][]) =>
  [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

test('docs/commands.md lists every command and flag', async () => {
  const program = createProgram();
  const help = program.createHelp();
  const flagsOf = (command) => [
    ...command.registeredArguments
      .filter((each) => each.description)
      .map((each) => [`\`${each.name()}\``, help.argumentDescription(each)]),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((each) => [`\`${each.flags}\``, help.optionDescription(each)]),
  ];
  const blocksOf = (command, depth: number) => {
    const subcommands = help.visibleCommands(command).filter((each) => each.name() !== 'help');
    const usage = help.commandUsage(command).replace(' [options]', '').replace(' [command]', '');
    const flags = flagsOf(command);
    const own = [
      `${'#'.repeat(depth)} \`${usage}\``,
      `${command.description()}.`,
      flags.length > 0 ? grid(['Takes', 'For'], flags) : '',
    ];
    return [...(depth > 1 ? own : own.slice(2)), ...subcommands.flatMap((each) => blocksOf(each, depth + 1))];
  };
  const introduction = `Commands find the project in the current folder or above it. Data goes to stdout, and progress and warnings to stderr.
Without a terminal nothing prompts, and a command that would ask for confirmation needs \`--yes\`. Colour follows the terminal and
\`NO_COLOR\`. The exit codes are in [Getting started](getting-started.md#when-it-stops). Every command takes these:`;
  await expect(page('# Commands', introduction, ...blocksOf(program, 1))).toMatchFileSnapshot('../../docs/commands.md');
});

test('docs/configuration.md lists every key', async () => {
  const defaults = configSchema.parse({});
  const processTrees = { API: 'api_key_env', CLI: 'binary' };
  const members = (family: string) =>
    Object.keys(defaults).filter((name) => defaults[name]?.[processTrees[family]] !== undefined);
  const rows = new Map();
  const visit = (schema, path: string[], value) => {
    const family = Object.keys(processTrees).find((each) => members(each).includes(path[0]));
    const key = [path.join('.'), [family, ...path.slice(1)].join('.')].find((each) => each in KEYS);
    if (!key && schema.properties)
      return Object.entries(schema.properties).map(([name, child]) => visit(child, [...path, name], value[name]));
    expect(key, `${path.join('.')} needs a line in config-keys.ts`).toBeDefined();
    const shown =
      value === undefined || value === '' || schema.properties
        ? ''
        : `\`${JSON.stringify(value).replace(/^"|"$/g, '')}\``;
    const choices = schema.enum && !/provider|backend/.test(key) ? `. One of: ${schema.enum.join(', ')}` : '';
    return rows.set(key, [
      `\`${key}\``,
      rows.has(key) && rows.get(key)[1] !== shown ? 'varies' : shown,
      KEYS[key] + choices,
    ]);
  };
  visit(z.toJSONSchema(configSchema, { unrepresentable: 'any' }), [], defaults);
  expect([...rows.keys()].sort()).toEqual(Object.keys(KEYS).sort());

  const introduction = `Change a setting with [\`cloop config set\`](getting-started.md#settings), or edit the file. Settings are read from
\`$CLOOP_HOME/config.yaml\`, \`.cloop/config.yaml\`, the environment and flags, and a later source wins key by key.
\`cloop config list\` shows where each value comes from.

An unknown key gets a warning, and a wrong value gets an error with its file and line. A change applies from the next run.
While a worker runs in place, use \`cloop config set\`: cloop takes an edit of the file for the worker's, and undoes it.
Write a duration as \`90s\`, \`5m\` or \`1h30m\`; a bare number is seconds.

In the environment you can set \`CLOOP_PROVIDER\`, \`CLOOP_MODEL\`, \`CLOOP_MAX_ITERATIONS\`, and \`ANTHROPIC_BASE_URL\`, \`OPENAI_BASE_URL\`
and \`OLLAMA_BASE_URL\`.`;
  const names = (family: string) =>
    members(family)
      .map((name) => `\`${name}\``)
      .join(', ');
  const backends = `A backend is a CLI (${names('CLI')}), an API (${names('API')}) or \`command\`. In the keys below, replace \`CLI\` or \`API\` with one of those names.`;
  await expect(
    page('# Configuration', introduction, backends, grid(['Key', 'Default', 'For'], [...rows.values()])),
  ).toMatchFileSnapshot('../../docs/configuration.md');
});

test('docs/charts.md draws the charts', async () => {
  const introduction =
    'An arrow with no label is taken when the state has done its work, and `otherwise` when no other way out applies, drawn or listed. An error in any state leads to `stopping`, and is not drawn.';
  const text = page(
    '# The charts',
    introduction,
    '## A run',
    '`execute` starts one task chart for each lane: one for an ordinary task, and several for a race.',
    ...chartBlocks(runChart, 'stopping', grid),
    '## A task',
    ...chartBlocks(taskChart, 'objection', grid),
  );
  await expect(text).toMatchFileSnapshot('../../docs/charts.md');
});

test('every link between pages leads somewhere', () => {
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    'CHANGELOG.md',
    ...readdirSync('docs')
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const anchorsOf = (path: string) =>
    [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((path) =>
    [...readFileSync(path, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? join(dirname(path), file) : path;
        return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${path}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});
