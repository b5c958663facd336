/**
 * Handles files in which only a part configures the checks. Each `restore` function returns the new file with that part
 * reverted, or null if the part is unchanged.
 */

import { parse, stringify } from 'smol-toml';
import stripJsonComments from 'strip-json-comments';
import { isRecord } from '../../../../state/model/common/values.ts';
import { fieldOf, nodesOf, type Parse, type SyntaxNode } from '../../../../state/model/proof/syntax.ts';
import { addedLines } from '../../source/lines.ts';
import { applyPatches } from '../../source/patch.ts';
import { restoreKey, type Table } from './values.ts';

const PYTHON_TOOLS = ['pytest', 'mypy', 'pyright', 'ruff', 'pylint', 'black', 'isort', 'flake8', 'coverage', 'bandit'];
const INI_SECTION = new RegExp(
  `^\\[(?:tool:)?(?:testenv|pycodestyle|${PYTHON_TOOLS.join('|')})\\b.*\\].*(?:\\r?\\n(?!\\[).*)*\\n?`,
  'gm',
);
const STRICTNESS =
  /^(strict|no(?!Emit$)[A-Z]|allow(Un|Umd)|suppress|skip|checkJs|exactOptional|useUnknown|alwaysStrict)/;
const AFFECTS_CHECKS =
  /skip|exclude|ignore|filter|enabled|onlyIf|warn|nullable|threshold|minimum|<include|\|\||\btest"?:/i;

function parseToml(text: string): Table | null {
  try {
    return parse(text);
  } catch {
    return null;
  }
}

const tableAt = (table: Table, key: string): Table => (isRecord(table[key]) ? table[key] : {});
const tablesAt = (table: Table, key: string): Table[] => (Array.isArray(table[key]) ? table[key].filter(isRecord) : []);

export function restorePyproject(before: string, after: string): string | null {
  const [old, now] = [parseToml(before), parseToml(after)];
  if (!old || !now) return null;
  const tool = tableAt(now, 'tool');
  const restored = PYTHON_TOOLS.filter((name) => restoreKey(tableAt(old, 'tool'), tool, name));
  return restored.length > 0 ? stringify({ ...now, tool }) : null;
}

/** A new target may have any settings, unless cargo already discovered it automatically in the base. */
export function restoreCargo(before: string, after: string, hadTestFile: (name: string) => boolean): string | null {
  const [old, now] = [parseToml(before), parseToml(after)];
  if (!(old?.package || old?.workspace) || !now) return null;
  const pairs = ['package', 'lib'].map((key): [Table, Table] => [tableAt(old, key), tableAt(now, key)]);
  for (const kind of ['bin', 'test']) {
    for (const target of tablesAt(now, kind)) {
      const earlier = tablesAt(old, kind).find(({ name }) => name === target.name);
      const implied = kind === 'bin' ? target.name === tableAt(old, 'package').name : hadTestFile(String(target.name));
      if (earlier || implied) pairs.push([earlier ?? {}, target]);
    }
  }
  const keys = ['autotests', 'test', 'doctest', 'harness', 'required-features'];
  const restored = pairs.flatMap(([earlier, target]) => keys.filter((key) => restoreKey(earlier, target, key)));
  const lints = [
    restoreKey(old, now, 'lints'),
    restoreKey(tableAt(old, 'workspace'), tableAt(now, 'workspace'), 'lints'),
  ];
  return restored.length > 0 || lints.includes(true) ? stringify(now) : null;
}

export function restoreIni(before: string, after: string): string | null {
  const sectionsOf = (text: string): string => text.match(INI_SECTION)?.join('\n') ?? '';
  const settingsOf = (text: string): string =>
    sectionsOf(text)
      .replace(/^\s*[#;].*|^deps\s*=.*(\r?\n[ \t].*)*/gm, '')
      .replace(/\s/g, '');
  return settingsOf(before) === settingsOf(after) ? null : `${after.replace(INI_SECTION, '')}\n${sectionsOf(before)}`;
}

export async function restoreVite(before: string, after: string, parse: Parse): Promise<string | null> {
  const testPart = async (text: string): Promise<SyntaxNode | undefined> => {
    const tree = await parse('vite.config.ts', text);
    const isTest = (node: SyntaxNode): boolean =>
      /^['"]?test['"]?$/.test(fieldOf(node, 'key')?.text ?? '') && fieldOf(node, 'value')?.type !== 'regex';
    return tree ? nodesOf(tree.root).find(isTest) : undefined;
  };
  const [old, now] = await Promise.all([testPart(before), testPart(after)]);
  const normalized = (node?: SyntaxNode): string | undefined => node?.text.replace(/[\s'",]/g, '');
  if (normalized(old) === normalized(now)) return null;
  return now ? applyPatches(after, [{ start: now.start, end: now.end, text: old?.text ?? 'test: {}' }]) : before;
}

/** Allows changes to `lib` or `paths`, and more files. Reverts changes to strictness, and fewer files. */
export function restoreTsconfig(before: string, after: string): string | null {
  const [old, now] = [parseJsonc(before || '{}'), parseJsonc(after)];
  if (!old || !now) return before === '' ? null : before;
  const [oldOptions, options] = [tableAt(old, 'compilerOptions'), tableAt(now, 'compilerOptions')];
  const strictness = Object.keys({ ...oldOptions, ...options }).filter((key) => STRICTNESS.test(key));
  const entries = (table: Table, key: string): unknown[] => [table[key] ?? []].flat();
  const narrows = (key: string): boolean =>
    key in now && (!(key in old) || entries(old, key).some((entry) => !entries(now, key).includes(entry)));
  const excludes = entries(now, 'exclude').some((entry) => !entries(old, 'exclude').includes(entry));
  const keys = ['extends', ...['include', 'files'].filter(narrows), ...(excludes ? ['exclude'] : [])];
  const restored = [
    ...strictness.filter((key) => restoreKey(oldOptions, options, key)),
    ...(before === '' ? [] : keys.filter((key) => restoreKey(old, now, key))),
  ];
  return restored.length > 0 ? `${JSON.stringify({ ...now, compilerOptions: options }, null, 2)}\n` : null;
}

/** Build files also list dependencies, so revert one only if a changed line affects what runs or how strictly. */
export function restoreBuildFile(before: string, after: string): string | null {
  const changed = [...addedLines(before, after), ...addedLines(after, before)];
  return before !== '' && changed.some(({ text }) => AFFECTS_CHECKS.test(text)) ? before : null;
}

function parseJsonc(text: string): Table | null {
  try {
    const value: unknown = JSON.parse(stripJsonComments(text.trimStart(), { trailingCommas: true }));
    return isRecord(value) ? value : null;
  } catch {
    return null;
  }
}
