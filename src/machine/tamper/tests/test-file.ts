import { languageOf, testRole } from '../layout.ts';
import { childrenOf, type Group, type Item, outline } from '../syntax/outline.ts';
import type { Language } from '../syntax/tokens.ts';
import { type Declaration, DIALECTS } from './dialects.ts';

export interface TestFile {
  path: string;
  source: string;
  language: Language;
  /** In a Rust source file, only the test modules. */
  root: Group;
  /** Tests and suites, by the statement that declares them. */
  declared: Map<Item, Test>;
  tests: Test[];
}

/** Its `skips` include those of its body, its suites and its file. */
export interface Test extends Declaration {
  file: TestFile;
  item: Item;
  /** Its title after those of its suites. */
  fullTitle: string;
  /** The loops, conditions and functions around it. */
  wrappers: Item[];
}

type Scope = Pick<Test, 'fullTitle' | 'skips' | 'wrappers'>;

const RUNS_WITH_THE_TESTS =
  /^(if|elif|else|for|while|with|try|except|(test \. )?before(Each|All)? |def (setUp|setup)|\(\) =>|async|function \(\)|\w+ =>|t \. Run|func \(\) \{\})/;
const GO_LEFT_OUT = /(^|\/)[_.][^/]*$|_(windows|darwin|linux|freebsd|plan9|js|wasm|arm|arm64|amd64|386)_test\.go$/;

export function parseTestFile(path: string, source: string, language: Language): TestFile {
  const whole = outline(source, language);
  const root = holdsInlineTests(path) ? { ...whole, items: whole.items.filter(isInlineTest) } : whole;
  const file: TestFile = { path, source, language, root, declared: new Map(), tests: [] };
  const skips = fileSkips(file) + countSkips(root.items, language);
  collect(file, root.items, { fullTitle: '', skips, wrappers: [] });
  return file;
}

/** Rust keeps unit tests in the files that they test. */
export function holdsInlineTests(path: string): boolean {
  return languageOf(path) === 'rust' && testRole(path) === null;
}

function isInlineTest({ attributes }: Item): boolean {
  return attributes.some(({ text }) => /^# \[ (cfg \( (all \( )?test|(\w+ :: )*test) /.test(text));
}

function collect(file: TestFile, items: readonly Item[], scope: Scope): void {
  for (const item of items) {
    const declaration = DIALECTS[file.language].declaration(item);
    if (!declaration) {
      const wrappers = item.parts.some(({ kind }) => kind === 'block') ? [...scope.wrappers, item] : scope.wrappers;
      collect(file, childrenOf(item), { ...scope, wrappers });
      continue;
    }
    const statements = declaration.body?.items ?? [];
    const test: Test = {
      ...declaration,
      file,
      item,
      fullTitle: `${scope.fullTitle}\n${declaration.title}`,
      skips: scope.skips + declaration.skips + countSkips(statements, file.language),
      wrappers: scope.wrappers,
    };
    file.declared.set(item, test);
    if (test.kind === 'test') file.tests.push(test);
    collect(file, statements, test);
  }
}

function countSkips(items: readonly Item[], language: Language): number {
  const { declaration, skip } = DIALECTS[language];
  return items.reduce((count, item) => {
    if (declaration(item)) return count;
    if (skip.test(item.text)) return count + 1;
    return RUNS_WITH_THE_TESTS.test(item.head) ? count + countSkips(childrenOf(item), language) : count;
  }, 0);
}

/** Reasons for a runner to pass over the whole file. */
function fileSkips({ path, source, language }: TestFile): number {
  const unnamed = Number(testRole(path) !== 'test' && !holdsInlineTests(path));
  if (language !== 'go') return unnamed;
  const constraint = /^\/\/ ?(?:go:build|\+build) (.*)/m.exec(source)?.[1] ?? '';
  const terms = constraint.match(/[\w.]+/g) ?? [];
  return unnamed + Number(GO_LEFT_OUT.test(path)) + terms.length - (constraint.match(/\|\|/g)?.length ?? 0);
}
