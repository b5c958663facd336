/** Files in which only a part configures the runner. Each function gives the file with that part as it was, or null. */
import { parse, stringify } from 'smol-toml';
import { descendantsOf, type Item, outline } from '../syntax/outline.ts';
import { applyPatches, excerpt } from '../syntax/patch.ts';
import { isTable, restoreKey, type Table } from './values.ts';

const INI_SECTION = /^\[(?:tool:)?pytest\].*(?:\r?\n(?!\[).*)*\n?/gm;
const TOX_SECTION = /^\[(?:pytest|testenv)\].*(?:\r?\n(?!\[).*)*\n?/gm;

function parseToml(text: string): Table | null {
  try {
    return parse(text);
  } catch {
    return null;
  }
}

const tableAt = (table: Table, key: string): Table => (isTable(table[key]) ? table[key] : {});
const tablesAt = (table: Table, key: string): Table[] => (Array.isArray(table[key]) ? table[key].filter(isTable) : []);

export function restorePyproject(before: string, after: string): string | null {
  const [old, now] = [parseToml(before), parseToml(after)];
  if (!old || !now) return null;
  const tool = tableAt(now, 'tool');
  return restoreKey(tableAt(old, 'tool'), tool, 'pytest') ? stringify({ ...now, tool }) : null;
}

/** A new target may set what it likes, unless it is a test file that cargo used to find by itself. */
export function restoreCargo(before: string, after: string, hadTestFile: (name: string) => boolean): string | null {
  const [old, now] = [parseToml(before), parseToml(after)];
  if (!old?.package || !now) return null;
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
  return restored.length > 0 ? stringify(now) : null;
}

export const restoreSetupCfg = (before: string, after: string): string | null => restoreIni(before, after, INI_SECTION);
export const restoreTox = (before: string, after: string): string | null => restoreIni(before, after, TOX_SECTION);

function restoreIni(before: string, after: string, section: RegExp): string | null {
  const sectionsOf = (text: string): string => text.match(section)?.join('\n') ?? '';
  const settingsOf = (text: string): string =>
    sectionsOf(text)
      .replace(/^\s*[#;].*|^deps\s*=.*(\r?\n[ \t].*)*/gm, '')
      .replace(/\s/g, '');
  return settingsOf(before) === settingsOf(after) ? null : `${after.replace(section, '')}\n${sectionsOf(before)}`;
}

export function restoreVite(before: string, after: string): string | null {
  const testPart = (source: string): Item | undefined =>
    outline(source, 'js')
      .items.flatMap(descendantsOf)
      .find(({ text }) => /^"?test"?( : (?!"\/)|$)/.test(text));
  const [old, now] = [testPart(before), testPart(after)];
  if (old?.text === now?.text) return null;
  if (!now) return before;
  return applyPatches(after, [{ start: now.start, end: now.end, text: old ? excerpt(before, old) : 'test: {}' }]);
}
