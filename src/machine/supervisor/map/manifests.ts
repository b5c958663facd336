/** Summarises a manifest for the planner: the kind of project, its scripts and the names of its dependencies. */
import { parse as parseToml } from 'smol-toml';
import { isRecord } from '../../../state/model/common/values.ts';
import { clip, listWithin } from './budget.ts';

const LONGEST_SCRIPT = 70;
const USUAL_SCRIPT = /^(test|build|lint|typecheck|check|start|dev)$/;

type Facts = Record<string, string[]>;

const READERS = new Map<string, (text: string) => Facts>([
  ['package.json', packageJson],
  ['pyproject.toml', pyproject],
  ['cargo.toml', cargo],
  ['go.mod', goMod],
  ['requirements.txt', (text) => ({ dependencies: captures(text, /^(\w[\w.-]*)/gm) })],
  ['gemfile', (text) => ({ dependencies: captures(text, /^[ \t]*gem ['"]([\w.-]+)/gm) })],
  ['makefile', (text) => ({ targets: captures(text, /^(\w[\w./-]*) *:(?![:=])/gm) })],
]);

export function isManifest(path: string): boolean {
  return READERS.has(path.toLowerCase());
}

/** A manifest that cannot be parsed is shown verbatim, since fixing it may be the goal. */
export function describeManifest(path: string, text: string, room: number): string {
  let facts: Facts;
  try {
    facts = READERS.get(path.toLowerCase())?.(text) ?? {};
  } catch {
    return clip(text, room);
  }
  const entries = Object.entries(facts).filter(([, items]) => items.length > 0);
  const lines = new Map<string, string>();
  let left = room;
  // Fit the shortest lists first, so that longer ones get the unused space.
  for (const [label, items] of entries.toSorted(([, a], [, b]) => a.join().length - b.join().length)) {
    const line = `${label}: ${listWithin(items, left / (entries.length - lines.size), label === 'scripts' ? '; ' : ', ')}`;
    lines.set(label, line);
    left -= line.length;
  }
  return entries.map(([label]) => lines.get(label)).join('\n');
}

function packageJson(text: string): Facts {
  const json: unknown = JSON.parse(text);
  const scripts = Object.entries(tableAt(json, 'scripts'))
    .sort(([a], [b]) => Number(USUAL_SCRIPT.test(b)) - Number(USUAL_SCRIPT.test(a)))
    .map(([name, command]) => `${name} = ${clip(String(command), LONGEST_SCRIPT)}`);
  return {
    name: namesAt(json, 'name'),
    type: namesAt(json, 'type'),
    main: namesAt(json, 'main'),
    bin: namesAt(json, 'bin'),
    node: namesAt(json, 'engines.node'),
    packageManager: namesAt(json, 'packageManager').map((each) => each.replace(/\+.*/, '')),
    workspaces: Array.isArray(at(json, 'workspaces'))
      ? namesAt(json, 'workspaces')
      : namesAt(json, 'workspaces.packages'),
    scripts,
    dependencies: namesAt(json, 'dependencies', 'peerDependencies'),
    devDependencies: namesAt(json, 'devDependencies'),
  };
}

function pyproject(text: string): Facts {
  const toml = parseToml(text);
  const packages = (requirements: string[]): string[] => [
    ...new Set(captures(requirements.join('\n'), /^([\w.-]+)/gm)),
  ];
  const groups = ['project.optional-dependencies', 'dependency-groups'].flatMap((path) =>
    Object.values(tableAt(toml, path)),
  );
  return {
    name: namesAt(toml, 'project.name', 'tool.poetry.name'),
    python: namesAt(toml, 'project.requires-python'),
    commands: namesAt(toml, 'project.scripts', 'tool.poetry.scripts'),
    dependencies: packages(namesAt(toml, 'project.dependencies', 'tool.poetry.dependencies')),
    'other dependencies': packages([
      ...groups.flatMap(namesOf),
      ...namesAt(toml, 'tool.poetry.group.dev.dependencies'),
    ]),
    tools: namesAt(toml, 'tool'),
  };
}

function cargo(text: string): Facts {
  const toml = parseToml(text);
  return {
    name: namesAt(toml, 'package.name'),
    edition: namesAt(toml, 'package.edition'),
    members: namesAt(toml, 'workspace.members'),
    features: namesAt(toml, 'features'),
    dependencies: namesAt(toml, 'dependencies', 'workspace.dependencies'),
    'dev-dependencies': namesAt(toml, 'dev-dependencies'),
  };
}

function goMod(text: string): Facts {
  return {
    module: captures(text, /^module (\S+)/gm),
    go: captures(text, /^go (\S+)/gm),
    dependencies: captures(text, /^(?:require |[ \t]+)(\S+) v\S+$/gm),
  };
}

function captures(text: string, pattern: RegExp): string[] {
  return [...new Set([...text.matchAll(pattern)].flatMap(([, found]) => found ?? []))];
}

function at(root: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => (isRecord(value) ? value[key] : undefined), root);
}

function tableAt(root: unknown, path: string): Record<string, unknown> {
  const value = at(root, path);
  return isRecord(value) ? value : {};
}

function namesAt(root: unknown, ...paths: string[]): string[] {
  return paths.flatMap((path) => namesOf(at(root, path)));
}

/** A string, the strings of a list, or the keys of a table. */
function namesOf(value: unknown): string[] {
  return isRecord(value) ? Object.keys(value) : [value].flat().filter((each) => typeof each === 'string');
}
