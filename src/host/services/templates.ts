import { join, parse } from 'node:path';
import { CloopError, invalid } from '../../state/model/common/errors.ts';
import { nearest } from '../../state/model/common/values.ts';
import { specOf, type TaskSpec } from '../../state/model/plan/task.ts';
import { listDir, readText } from '../../state/store/disk.ts';
import { importPlan } from '../../state/store/importers/index.ts';
import type { Layout } from '../../state/store/layout.ts';
import { BUILT_IN_TEMPLATES } from '../../state/store/templates/index.ts';

export interface Template {
  name: string;
  origin: 'built-in' | 'user' | 'project';
  /** Null for a built-in one. */
  path: string | null;
  /** Empty if its file gives none. */
  goal: string;
  tasks: TaskSpec[];
}

type Source = Omit<Template, 'goal' | 'tasks'> & { text(): string };

export function findTemplate(layout: Layout, name: string): Template {
  const sources = sourcesIn(layout);
  const source = sources.get(name.toLowerCase());
  if (source) return load(source);
  const names = [...sources.keys()];
  const guess = nearest(name, names);
  const hint = guess.distance <= name.length / 3 ? `Did you mean "${guess.word}"?` : `Use one of: ${names.join(', ')}.`;
  throw invalid(`There is no template "${name}". ${hint}`);
}

/** A file that is not a valid plan gives a warning, so that it does not hide the others. */
export function listTemplates(layout: Layout): { templates: Template[]; warnings: string[] } {
  const warnings: string[] = [];
  const templates = [...sourcesIn(layout).values()].flatMap((source) => {
    try {
      return load(source);
    } catch (error) {
      if (!(error instanceof CloopError)) throw error;
      warnings.push(`The template "${source.name}" cannot be used. ${error.message}`);
      return [];
    }
  });
  return { templates, warnings };
}

/** By name. The project's own replace the user's, and those replace the built-in ones. */
function sourcesIn({ home, dir }: Layout): Map<string, Source> {
  const filesIn = (folder: string, origin: Template['origin']): Source[] =>
    listDir(folder)
      .filter((file) => /^(?!\.|readme\.).+\.(ya?ml|jsonl?|md|toml|[ct]sv)$/i.test(file))
      .map((file) => {
        const path = join(folder, file);
        return { name: parse(file).name.toLowerCase(), origin, path, text: () => readText(path) ?? '' };
      });
  const sources = [
    ...Object.entries(BUILT_IN_TEMPLATES).map(
      ([name, text]): Source => ({ name, origin: 'built-in', path: null, text: () => text }),
    ),
    ...filesIn(join(home, 'templates'), 'user'),
    ...(dir === home ? [] : filesIn(join(dir, 'templates'), 'project')),
  ];
  return new Map(sources.map((source) => [source.name, source]));
}

/** Done marks are dropped, so that an exported finished plan works as a template. */
function load({ text, ...source }: Source): Template {
  const { goal = '', tasks } = importPlan(text(), source.path ?? `${source.name}.yaml`);
  return { ...source, goal, tasks: tasks.map(specOf) };
}
