/** What a path says about a file. */
import type { Language } from './syntax/tokens.ts';

const EXTENSIONS: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, 'js'],
  [/\.py$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.(sh|bash|zsh|bats)$/, 'shell'],
];

const TEST_NAMES: Record<Language, RegExp> = {
  js: /(^|\/)(test(-[^/]*)?|[^/]*[._-]test|[^/]*[.-]spec|[^/]*\.(cy|e2e)|__tests__\/.*)\.\w+$/,
  python: /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/,
  go: /_test\.go$/,
  rust: /(^|\/)(tests\/[^/]+|tests\/[^/]+\/main|tests|[^/]+_tests?)\.rs$/,
  shell: /(^|\/)(tests?([_-][^/]*)?|[^/]*[._-]tests?)\.\w+$|\.bats$/,
};
const TEST_FOLDER = /(^|\/)(tests?|__tests?__|__mocks__|e2e|cypress)\//;
const DATA = /(^|\/)(testdata|__snapshots__|__fixtures__|[^/]+-snapshots)\/|^fixtures\/|\.(snap|snapshot|ambr)$/;
const DATA_IN_TEST_FOLDER = /(^|\/)(fixtures?|snapshots?|golden)\//;
const NEVER_A_TEST = /(^|\/)(node_modules|__pycache__)\/|(^|\/)(README[^/]*|\.git\w+|requirements[^/]*\.txt)$/;
const DEPENDENCIES =
  /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|[^/]+\.lockb?|go\.(mod|sum)|(Cargo|pyproject)\.toml)$/;

/** `test` is named as runners expect, `helper` is other code among tests, and `data` is a fixture or snapshot. */
export type TestRole = 'test' | 'helper' | 'data';

export function testRole(path: string): TestRole | null {
  if (NEVER_A_TEST.test(path)) return null;
  const amongTests = TEST_FOLDER.test(path);
  if (DATA.test(path) || (amongTests && DATA_IN_TEST_FOLDER.test(path))) return 'data';
  const language = languageOf(path);
  if (!language) return amongTests && !DEPENDENCIES.test(path) ? 'data' : null;
  if (TEST_NAMES[language].test(path)) return 'test';
  return amongTests || (language === 'js' && /^spec\//.test(path)) ? 'helper' : null;
}

export function languageOf(path: string, text?: string | null): Language | null {
  const known = EXTENSIONS.find(([pattern]) => pattern.test(path))?.[1];
  const interpreter = /^#!.*(node|python|sh)[\d.]*\b/.exec(text ?? '')?.[1];
  if (known || !interpreter) return known ?? null;
  return interpreter === 'node' ? 'js' : interpreter === 'sh' ? 'shell' : 'python';
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Empty for the project's root. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function joinPath(folder: string, path: string): string {
  const steps: string[] = [];
  for (const step of `${folder}/${path}`.split('/')) {
    if (step === '..' && steps.length > 0 && steps.at(-1) !== '..') steps.pop();
    else if (step !== '' && step !== '.') steps.push(step);
  }
  return steps.join('/');
}
