/** Classifies files by path (test, helper, fixture, code), and has the path helpers that this needs. */
import { languageOf } from '../../../state/model/proof/syntax.ts';

const TEST_NAMES = [
  /(^|\/)(test(-[^/]*)?|[^/]*[._-]test|[^/]*[.-]spec|[^/]*\.(cy|e2e|test-d)|__tests__\/.*)\.[cm]?[jt]sx?$/,
  /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/,
  /(^|\/)(tests\/[^/]+|tests\/[^/]+\/main|tests|[^/]+_tests?)\.rs$/,
  /(^|\/)(tests?([_-][^/]*)?|[^/]*[._-]tests?)\.(sh|bash|zsh)$|\.(bats|feature)$/,
  /_test\.(go|rb|exs|dart|c|cc|cpp|lua|clj)$|_spec\.(rb|lua)$|(^|\/)test_[^/]*\.(rb|c|cc|cpp)$/,
  /[a-z\d](Tests?|IT)\.(java|kt|scala|groovy|cs|fs|php|swift)$/,
  /(^|\/)tests?\/(.*\/)?(Test[A-Z]\w*|\w+Spec)\.(java|kt|scala|groovy|swift)$/,
];
const TEST_FOLDER =
  /(^|\/)(tests?|__tests?__|__mocks__|e2e|cypress|[\w.]*Tests|[\w.]+\.(Test|Specs)|src\/\w+Test|src\/testFixtures)\//;
const CODE_WITHOUT_GRAMMAR = /\.(kt|swift|exs?|scala|groovy|fs|dart|c|cc|cpp|h|hpp|lua|clj|pl|t|feature|vue|svelte)$/;
const DATA = /(^|\/)(testdata|__snapshots__|__fixtures__|[^/]+-snapshots|golden|goldens)\/|^fixtures\//;
const EXPECTED_OUTPUT =
  /\.(snap|snapshot|ambr|golden|expected|stdout|stderr)$|[._-](expected|golden|approved)\.\w+$|(^|\/)expected[^/]*(\/|$)/;
const DATA_IN_TEST_FOLDER = /(^|\/)(fixtures?|snapshots?)\//;
const NEVER_A_TEST = /(^|\/)(node_modules|__pycache__)\/|(^|\/)(README[^/]*|\.git\w+|requirements[^/]*\.txt)$/;
const DEPENDENCIES =
  /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|[^/]+\.(lockb?|csproj)|go\.(mod|sum)|(Cargo|pyproject)\.toml)$/;
const SETUP_FILE = /(^|\/)(conftest\.py|((jest|vitest|mocha|tests?|global)[.-]setup|setup-?[tT]ests)\.[cm]?[jt]sx?)$/;

/** `test`: named as a runner expects. `helper`: other code among tests. `data`: a fixture or an expected output. */
export type TestRole = 'test' | 'helper' | 'data';

export function testRole(path: string): TestRole | null {
  if (NEVER_A_TEST.test(path)) return null;
  const amongTests = TEST_FOLDER.test(path);
  if (DATA.test(path) || (amongTests && DATA_IN_TEST_FOLDER.test(path))) return 'data';
  if (TEST_NAMES.some((name) => name.test(path))) return 'test';
  if (isCode(path))
    return amongTests || isSetupFile(path) || /^spec\/|(^|\/)spec\/.*\.rb$/.test(path) ? 'helper' : null;
  return (amongTests && !DEPENDENCIES.test(path)) || EXPECTED_OUTPUT.test(path) ? 'data' : null;
}

export function isCode(path: string): boolean {
  return languageOf(path) !== null || CODE_WITHOUT_GRAMMAR.test(path);
}

/** Whether runners load this file automatically for the tests around it, as with `conftest.py`. */
export function isSetupFile(path: string): boolean {
  return SETUP_FILE.test(path);
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The module name by which other code imports this file. */
export function stemOf(path: string): string {
  const stem = nameOf(path).replace(/(?<=.)\..*/, '');
  return /^(index|__init__|mod|lib|main)$/.test(stem) && path.includes('/') ? nameOf(folderOf(path)) : stem;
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
