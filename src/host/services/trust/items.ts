/** Everything in `.cloop/` that runs something, or decides where something is sent. */
import { lstatSync, readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../../state/model/common/digest.ts';
import { CloopError } from '../../../state/model/common/errors.ts';
import { type Backend, backendsIn, type Config, configSchema } from '../../../state/model/config/config.ts';
import type { Task, TaskSpec } from '../../../state/model/plan/task.ts';
import type { Project } from '../../../state/model/project.ts';
import type { Tool } from '../../../state/model/run/tool.ts';
import { configOf, loadLayers, sourceOf } from '../../../state/store/config.ts';
import { leavesOf, valueAt } from '../../../state/store/config-keys.ts';
import { listDir } from '../../../state/store/disk.ts';
import { loadEnv } from '../../../state/store/env.ts';
import { CONFIG_FILE, ENV_FILE, type Layout, NOTES, PROJECT_FILE, SETTINGS } from '../../../state/store/layout.ts';
import { loadProject } from '../../../state/store/project-file.ts';
import { loadReviewers } from '../../../state/store/reviewers.ts';

export interface Item {
  /** Relative to `.cloop/`. */
  file: string;
  /** A confirmation covers this file, key and value. */
  key: string;
  value: unknown;
  /** Shown in place of the key. */
  label?: string;
  /** Lines shown in place of the value. */
  listing?: string;
  /** Where in the config it is. */
  path?: string[];
}

/**
 * These settings start nothing and send nothing. All others count as sensitive, so a new setting is safe by default.
 */
const HARMLESS = [
  /^(format|mode|max_parallel|critics|commit\.style|openai\.api|judge\.threshold|learnings\.enabled|notify\.events)$/,
  /^\w+\.(timeout|context_tokens)$|^(tui|keys)\b/,
  /^worker\.(mode|idle_timeout|retries|max_turns)$/,
  /^verify\.(protect|max_concurrent|mutation_budget)$/,
  /^loop\.(max_iterations|pause_seconds|interactive)$|^tools\.restart_exit_code$/,
];

/** OpenCode takes the vendor from the model's name. */
const ROUTES_BY_MODEL: Backend = 'opencode';

export const TOOL = 'the files of a tool';
const TASK_FIELDS = ['title', 'description', 'acceptance', 'checks', 'worker', 'race', 'guidance'] as const;

export function digestOfItem({ file, key, value }: Item): string {
  return digestOf(JSON.stringify([file, key, value])).slice(0, 32);
}

export async function itemsIn(layout: Layout, project = loadProject(layout)?.project): Promise<Item[]> {
  if (layout.beside) return itemsIn(layout.beside);
  return [
    ...configItems(layout),
    ...envItems(layout),
    ...(project ? planItems(project) : []),
    ...reviewerItems(layout),
    ...(await toolItems(layout, project)),
    ...(await templateItems(layout)),
    ...linkItems(layout),
  ];
}

/** The sensitive settings in the project's file that differ from the user's own settings. */
export function configItems(layout: Layout): Item[] {
  const layers = loadLayers(layout);
  const project = layers.find(({ name }) => name === 'project');
  const paths = leavesOf({ path: [], schema: configSchema }, project?.values).filter(
    (path) => project && sourceOf(layers, path) === project && !HARMLESS.some((keys) => keys.test(path.join('.'))),
  );
  if (paths.length === 0) return [];
  const [config, own] = [configOf(layers), configOf(layers.filter((layer) => layer !== project))];
  return paths.flatMap((path) => {
    const key = path.join('.');
    const each = (from: Config): unknown[] =>
      key === 'verify.commands' ? (from.verify.commands ?? []) : [valueAt(from, path)];
    return each(config)
      .filter((value) => !each(own).some((other) => isDeepStrictEqual(value, other)))
      .filter((value) => !isHarmlessValue(key, value, config, valueAt(own, path)))
      .map((value) => ({ file: CONFIG_FILE, key, value, path }));
  });
}

function isHarmlessValue(key: string, value: unknown, config: Config, otherwise: unknown): boolean {
  if (key !== 'command.model' && /(^|\.)model$/.test(key)) return !backendsIn(config).includes(ROUTES_BY_MODEL);
  if (key.startsWith('budget.')) return !otherwise || (value !== 0 && Number(value) <= Number(otherwise));
  switch (key) {
    case 'sandbox':
      return config.sandbox;
    case 'sandbox_writable':
      return !config.sandbox;
    case 'in_place':
      return !config.in_place;
    case 'worker.permissions':
      return value === 'ask';
    case 'worktree.setup':
      return value === '';
    case 'verify.judges':
      return config.verify.judges.every(({ backend }) => !backend);
    default:
      return false;
  }
}

export function envItems(layout: Layout): Item[] {
  return Object.entries(loadEnv(layout)).map(([key, value]) => ({ file: ENV_FILE, key, value }));
}

/** One item for each text, so that editing a task's title does not also confirm its checks. */
export function planItems({ goal, instructions, spec, plan, progress, approved_tools }: Project): Item[] {
  const fields = {
    goal,
    instructions,
    spec: spec?.path,
    'approved tool': approved_tools,
    'detected check': progress.flatMap(({ detected }) => detected),
  };
  return [
    ...Object.entries(fields).flatMap(([key, value]) => itemsFor(PROJECT_FILE, key, value)),
    ...plan.tasks.flatMap((task) => taskItems(PROJECT_FILE, task)),
  ];
}

function taskItems(file: string, task: TaskSpec & Partial<Task>): Item[] {
  return TASK_FIELDS.flatMap((key) => itemsFor(file, key, task[key], `task ${task.id} ${key}`));
}

function itemsFor(file: string, key: string, values: unknown, label?: string): Item[] {
  return [values].flat().flatMap((value) => (value ? { file, key, value, label } : []));
}

function reviewerItems(layout: Layout): Item[] {
  return (['judges', 'critics'] as const).flatMap((folder) =>
    unlessBroken(() => loadReviewers(layout, folder)).flatMap(({ file, backend }) =>
      itemsFor(`${folder}/${file}.md`, 'backend', backend),
    ),
  );
}

async function toolItems(layout: Layout, project: Project | undefined): Promise<Item[]> {
  const folder = configOf(loadLayers(layout)).tools.dir;
  if (listDir(join(layout.dir, folder)).length === 0) return [];
  const { loadTools } = await import('../../../state/store/tools.ts');
  const askedBefore = [...(project?.approved_tools ?? []), ...(project?.questions ?? []).map(({ subject }) => subject)];
  return loadTools(layout.root, join(layout.dir, folder))
    .tools.filter(({ command, digest }) => command !== null && !askedBefore.includes(digest))
    .map((tool) => toolItem(layout, tool));
}

export function toolItem({ dir }: Layout, { name, digest, listing, manifest }: Tool): Item {
  return { file: relative(dir, manifest), key: TOOL, value: digest, label: `tool ${name}`, listing };
}

/** These need confirming because a project's template can replace a built-in one of the same name. */
async function templateItems(layout: Layout): Promise<Item[]> {
  if (listDir(join(layout.dir, 'templates')).length === 0) return [];
  const { listTemplates } = await import('../templates.ts');
  return listTemplates(layout).templates.flatMap(({ origin, path, tasks }) =>
    origin === 'project' && path ? tasks.flatMap((task) => taskItems(relative(layout.dir, path), task)) : [],
  );
}

/** A link could put any file of the user's into a prompt, or have cloop write over it. */
export function linkItems({ dir }: Layout): Item[] {
  const folders = [...SETTINGS, ...NOTES].filter((name) => !name.includes('.'));
  const nested = folders.flatMap((name) => listDir(join(dir, name)).map((each) => `${name}/${each}`));
  return ['', ...listDir(dir), ...nested]
    .filter((file) => lstatSync(join(dir, file), { throwIfNoEntry: false })?.isSymbolicLink())
    .map((file) => ({ file, key: 'links to', value: readlinkSync(join(dir, file)) }));
}

/** An unreadable file gives no items. It cannot be used either, and the code that needs it reports the error. */
export function unlessBroken<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof CloopError) return [];
    throw error;
  }
}
