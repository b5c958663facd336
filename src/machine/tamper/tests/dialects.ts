/** How each language declares a test, and how it skips one. */
import { childrenOf, type Group, type Item, isGroup } from '../syntax/outline.ts';
import type { Language } from '../syntax/tokens.ts';

export interface Declaration {
  kind: 'test' | 'suite';
  title: string;
  body: Group | undefined;
  /** How many things in the declaration itself keep it from running. */
  skips: number;
  /** It carries `.only`, which skips the others. */
  focused?: boolean;
}

interface Dialect {
  declaration(item: Item): Declaration | null;
  /** The text of a statement that skips the tests around it. */
  skip: RegExp;
}

const JS_CALL =
  /^(?:await |return |void )?(?:(?:t|ctx|Deno) \. )?([xf]?)(it|test|specify|describe|suite|context)((?: \. \w+(?: \(\)| "")?)*) \(\)$/;
const JS_MODIFIER =
  /^(describe|only|skip|todo|fixme|fail|fails|failing|skipIf|runIf|each|for|concurrent|sequential|serial|parallel)$/;
const JS_SKIP = /^(skip|todo|fixme|fail|fails|failing|skipIf|runIf)$/;

const unquote = (text: string): string => text.replace(/^(["'])(.*)\1$/s, '$2');
const blockOf = (item: Item | undefined): Group | undefined =>
  item?.parts.findLast((part): part is Group => part.kind === 'block');
const countAttributes = (item: Item, pattern: RegExp): number =>
  item.attributes.filter(({ text }) => pattern.test(text)).length;

function argumentsOf(item: Item): Item[] {
  const last = item.parts.at(-1);
  return isGroup(last) ? last.items : [];
}

function jsDeclaration(item: Item): Declaration | null {
  const [, prefix, name = '', chain = ''] = JS_CALL.exec(item.head) ?? [];
  const modifiers: string[] = chain.match(/\w+/g) ?? [];
  const [title, ...rest] = argumentsOf(item);
  if (!name || !title || !modifiers.every((word) => JS_MODIFIER.test(word))) return null;
  // Playwright's `test.skip(condition, 'why')` is a statement.
  if (title.head !== '""' && !rest.some(({ head }) => /=>|function/.test(head))) return null;
  const options = rest.filter(({ head }) => head === '{}').flatMap(childrenOf);
  const isOn = (option: RegExp): boolean => options.some(({ text }) => option.test(text) && !/: false$/.test(text));
  return {
    kind: /describe|suite|context/.test(name + chain) ? 'suite' : 'test',
    title: unquote(title.text),
    body: rest.map(blockOf).find(Boolean),
    skips: Number(prefix === 'x' || modifiers.some((word) => JS_SKIP.test(word)) || isOn(/^"?(skip|todo|fails)\b/)),
    focused: prefix === 'f' || modifiers.includes('only') || isOn(/^"?only\b/),
  };
}

function pythonDeclaration(item: Item): Declaration | null {
  const [, test, suite] = /^(?:async )?def (test\w*)|^class (\w+)/.exec(item.head) ?? [];
  const title = test ?? suite;
  if (!title || countAttributes(item, /^@ (pytest \. )?fixture/) > 0) return null;
  const body = blockOf(item);
  if (suite && !body?.items.some(({ head }) => /^(async )?(def test|class Test)/.test(head))) return null;
  const collected =
    !suite || suite.startsWith('Test') || /Test/.test(item.parts.find(({ kind }) => kind === 'list')?.text ?? '');
  const skips = countAttributes(item, /^@ (\w+ \. )*(skip|xfail|expectedFailure)/) + Number(!collected);
  return { kind: suite ? 'suite' : 'test', title, body, skips };
}

function goDeclaration(item: Item): Declaration | null {
  const name = /^func ((?:Test|Fuzz|Benchmark|Example)(?![a-z])\w*) /.exec(
    item.head.replace(/^func \(\)/, 'func'),
  )?.[1];
  if (name && name !== 'TestMain') return { kind: 'test', title: name, body: blockOf(item), skips: 0 };
  const [title, run] = item.head === 't . Run ()' ? argumentsOf(item) : [];
  return title?.head === '""' ? { kind: 'test', title: unquote(title.text), body: blockOf(run), skips: 0 } : null;
}

function rustDeclaration(item: Item): Declaration | null {
  const [, keyword, title] = /^(?:pub (?:\(\) )?)?(?:async )?(fn|mod) (\w+) /.exec(item.head) ?? [];
  if (!title) return null;
  if (keyword === 'fn' && countAttributes(item, /^# \[ (\w+ :: )*(test|rstest|test_case|\w+_test) /) === 0) return null;
  const skips = countAttributes(item, /^# \[ (ignore|cfg_attr .* ignore|cfg \( (?!test \)))/);
  return { kind: keyword === 'mod' ? 'suite' : 'test', title, body: blockOf(item), skips };
}

function shellDeclaration(item: Item): Declaration | null {
  const [, bats, named] = /^@test (.+) \{\}$|^(?:function )?(test\w+) ?(?:\(\) )?\{\}$/.exec(item.head) ?? [];
  const title = bats ?? named;
  return title ? { kind: 'test', title: unquote(title), body: blockOf(item), skips: 0 } : null;
}

export const DIALECTS: Record<Language, Dialect> = {
  js: {
    declaration: jsDeclaration,
    skip: /^(if \(.*\) )?(return )?((t|this|ctx|context|test|testInfo) \. (skip|todo|fixme)|skip|pending) \(/,
  },
  python: {
    declaration: pythonDeclaration,
    skip: /^((pytest \. )?(skip|xfail) \(|self \. skipTest|raise (\w+ \. )*SkipTest|pytestmark .*\b(skip|xfail)|__test__ = False)/,
  },
  go: { declaration: goDeclaration, skip: /^(t|b|f|tb|\w+ \. T \( \)) \. Skip(f|Now)? \(/ },
  rust: { declaration: rustDeclaration, skip: /^# ! \[ cfg \( (?!test \))/ },
  shell: { declaration: shellDeclaration, skip: /(^|&& |\|\| )(skip|startSkipping)( |$)/ },
};
