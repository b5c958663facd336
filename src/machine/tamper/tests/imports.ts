import { folderOf, joinPath } from '../layout.ts';
import { type Item, tokensOf } from '../syntax/outline.ts';
import type { TestFile } from './test-file.ts';

/** `name` is what the file calls it. `origin` says what it is, the same wherever the file lies. */
export interface Import {
  name: string;
  origin: string;
}

const JS_IMPORT = /^import (?!\(|\.)|^(const|let|var) .* = (require|await import) \(\)( \. \w+)*$/;
const KEYWORD = /^(import|from|type|const|let|var|require|await|use|pub|self)$/;

/** What a statement imports. Empty if it is no import. */
export function importsOf(item: Item, { language, path }: TestFile): Import[] {
  const isImport = language === 'js' ? JS_IMPORT : /^(import|from|(pub )?use) /;
  if (language === 'shell' || !isImport.test(item.head)) return [];
  const tokens = tokensOf(item);
  const strings = tokens.filter(({ kind }) => kind === 'string').map(({ text }) => text.slice(1, -1));
  if (language === 'go') return strings.map((origin) => ({ name: origin.replace(/.*\//, ''), origin }));

  const code = tokens.flatMap(({ kind, text }) => (kind === 'string' ? [] : [text])).join(' ');
  const [, from = '', names = code] = /^from (.*?) import (.*)/.exec(code) ?? /^use (.*?) :: (.*)/.exec(code) ?? [];
  const specifier = strings[0] ?? from;
  const module = strings[0]?.startsWith('.') ? joinPath(folderOf(path), specifier) : specifier.replace(/^node:/, '');
  const imports = [...names.matchAll(/([\w$]+|\*)(?: (?:as|:) ([\w$]+))?/g)]
    .filter(([whole]) => !KEYWORD.test(whole))
    .map(([, original = '', alias]) => ({ name: alias ?? original, origin: `${module} ${original}` }));
  return imports.length > 0 ? imports : [{ name: '', origin: module }];
}

export function provides(imports: readonly Import[], { name, origin }: Import): boolean {
  const everything = origin.replace(/\S+$/, '*');
  return imports.some((other) =>
    other.name === name ? other.origin === origin : other.name === '*' && other.origin === everything,
  );
}
