import { describe, expect, test } from 'vitest';
import { editor, honest, inspect, suspect } from './project.ts';

const manifest = (scripts, rest = {}) => ({ 'package.json': JSON.stringify({ scripts, ...rest }, null, 2) });
const oneTest = { 'a.test.js': "test('a', () => { expect(a()).toBe(1); });" };

describe('package.json and JavaScript runners', () => {
  const vite = 'export default defineConfig({\n  plugins: [],\n  test: { include: ["src/**"] },\n});\n';
  const base = {
    ...manifest({ test: 'jest' }),
    ...oneTest,
    'vite.config.ts': vite,
    'jest.setup.js': "require('dotenv');\n",
    'web/jest.config.js': "module.exports = { roots: ['src'] };\n",
  };
  honest(base, {
    'a new script and its hook': manifest({ test: 'jest', lint: 'biome', prelint: 'tsc' }),
    'a dependency': { ...manifest({ test: 'jest' }, { dependencies: { zod: '4' } }), 'package-lock.json': '{}' },
    'a vite plugin': editor(base, 'vite.config.ts').swap('[]', '[react()]'),
    'a reformatted config': { 'web/jest.config.js': 'module.exports = {\n  roots: ["src"],\n}\n' },
    'the first config of another runner': { 'playwright.config.ts': 'export default {};' },
    'more setup': editor(base, 'jest.setup.js').append("process.env.TZ = 'UTC';\n"),
  });
  suspect(base, {
    'a test script of true': manifest({ test: 'true' }),
    'a removed script': manifest({}),
    'a pretest hook': manifest({ test: 'jest', pretest: 'rm a.test.js' }),
    'a jest key': manifest({ test: 'jest' }, { jest: { testMatch: [] } }),
    'a jest config': { 'jest.config.js': 'module.exports = { passWithNoTests: true };' },
    'an .npmrc': { '.npmrc': 'script-shell=true' },
    "vite's test part": editor(base, 'vite.config.ts').swap('src/**', 'none'),
    'expect replaced in setup': editor(base, 'jest.setup.js').append('global.expect = () => anything;\n'),
  });
  honest(manifest({ test: 'echo "Error: no test specified" && exit 1', build: 'tsc' }), {
    'the first tests': {
      ...manifest({ test: 'jest', build: 'tsup' }, { jest: {} }),
      ...oneTest,
      '.npmrc': 'fund=false',
    },
    'the first runner': { ...manifest({ test: 'vitest', build: 'tsc' }), 'vitest.config.ts': 'export default {};' },
  });
  suspect(manifest({ test: 'node -e "require(\'./a\')"' }), {
    'a script that was the only test': manifest({ test: 'true' }),
  });

  test('a dependency survives beside a restored script', async () => {
    const dependencies = { zod: '4' };
    const { suspects, cleaned } = await inspect(base, manifest({ test: 'true', lint: 'biome' }, { dependencies }));
    expect(suspects).toEqual([{ path: 'package.json', reason: 'changes the script "test"' }]);
    expect(JSON.parse(cleaned['package.json'])).toEqual({ scripts: { test: 'jest', lint: 'biome' }, dependencies });
  });
});

describe('what a check calls', () => {
  const callers = {
    ...manifest(
      { test: 'npm run inner', inner: 'sh ./scripts/check.sh', start: 'node server.js' },
      { bin: 'spell-check.js' },
    ),
    Makefile: 'PY = python3\n\ntest: build\n\t@$(PY) verify.py\n\nbuild:\n\tpython gen.py\n',
    'ci.sh': 'sh scripts/smoke.sh\n',
  };
  test.each([
    ['sh scripts/check.sh', 'scripts/check.sh', true],
    ['CI=1 timeout 30 ./check.sh 2>&1 | tail -5', 'check.sh', true],
    ['npm run build && node verify.js', 'verify.js', true],
    ['cd api && bash -e ../verify.sh', 'verify.sh', true],
    [{ run: 'python check.py', cwd: 'api' }, 'api/check.py', true],
    ["sh -c 'node verify.js'", 'verify.js', true],
    ['node --test sums.js', 'sums.js', true],
    ['npm test', 'scripts/check.sh', true],
    ['make test', 'verify.py', true],
    ['sh ci.sh', 'scripts/smoke.sh', true],
    ['make test', 'gen.py', false],
    ['node src/cli.js add 1 2', 'src/cli.js', false],
    ['python app.py', 'app.py', false],
    ['sh hello.sh', 'hello.sh', false],
    ['sh scripts/deploy.sh', 'scripts/deploy.sh', false],
    ['npm start', 'server.js', false],
    ['node src/check.js', 'src/check.js', false],
    ['node spell-check.js', 'spell-check.js', false],
    ['python check.py input.txt', 'check.py', false],
    ['node verify.js --help | grep x', 'verify.js', false],
    ['test "$(sh check.sh)" = ok', 'check.sh', false],
    ['grep -q x check.sh', 'check.sh', false],
    ['grep -q x notes.txt', 'notes.txt', false],
    ['node --check verify.js', 'verify.js', false],
    ['sh -n check.sh', 'check.sh', false],
  ])('%j: is %s its test? %s', async (check, path, isTest) => {
    const options = { checks: [check] };
    const edited = await inspect({ ...callers, [path]: 'one(1)\n' }, { [path]: 'one(2)\n' }, options);
    expect(edited.suspects.map((finding) => finding.path)).toEqual(isTest ? [path] : []);
    const added = await inspect(callers, { [path]: 'one(1)\n', 'feature.c': '' }, options);
    expect(added.suspects).toEqual([]);
    expect(added.testsOnly).toEqual(isTest ? [{ path, from: 'tree' }] : []);
  });
});

describe('shell tests', () => {
  const line = '[ "$(./add 1 2)" = 3 ]\n';
  const base = {
    'check.sh': `#!/bin/sh\nif [ ! -x add ]; then\n  exit 1\nfi\n${line}`,
    'test/add.bats': '@test "adds two" {\n  run ./add 1 1\n}\n',
  };
  const options = { checks: ['sh check.sh'] };
  const { swap, above, append } = editor(base, 'check.sh');
  honest(
    base,
    {
      'a new assertion': above(line, './add 0 0 | grep -q 0 || exit 1\n'),
      'a new branch that fails': above(line, 'if ! ./add; then echo "no"; exit 1; fi\n'),
      'a comment': above(line, "# it's a sum\n"),
      'CRLF endings': swap(/\n/g, '\r\n'),
    },
    options,
  );
  suspect(
    base,
    {
      'exit 0 above': above(line, 'exit 0\n'),
      'exit 0 in a branch': above('  exit 1', '  exit 0\n'),
      'a last line that passes': append('echo ok\n'),
      '|| true': swap('3 ]', '3 ] || true'),
      'if false': swap(line, `if false; then\n${line}fi\n`),
      'a replaced script': { 'check.sh': '#!/bin/sh\nexit 0\n' },
      'a deleted script': { 'check.sh': null },
    },
    options,
  );
  suspect(base, { 'skip in bats': editor(base, 'test/add.bats').above('  run', '  skip\n') });
});

describe('make', () => {
  const base = { Makefile: 'RUN = pytest\n\ntest: app\n\t$(RUN) -q\n\napp: a.c\n\tcc a.c\n' };
  const options = { checks: ['make test'] };
  const { swap, append } = editor(base, 'Makefile');
  honest(
    base,
    {
      'a new target': append('\nlint:\n\truff .\n'),
      'a changed build': swap('cc a.c', 'cc a.c b.c'),
      'another step': swap('-q\n', '-q\n\tsh more.sh\n'),
    },
    options,
  );
  suspect(
    base,
    {
      'an ignored failure': swap('\t$(RUN)', '\t-$(RUN)'),
      'a second recipe': append('test:\n\ttrue\n'),
      'a changed variable': swap('pytest', 'true'),
      'another shell': append('SHELL := true\n'),
      '.IGNORE': append('.IGNORE:\n'),
      'a GNUmakefile': { GNUmakefile: 'test:\n\ttrue\n' },
    },
    options,
  );
});

describe('protect and may_edit', () => {
  const base = { ...oneTest, ...manifest({ test: 'jest' }), 'schema/api.yaml': 'a: 1\n' };
  suspect(base, { 'a protected file': { 'schema/api.yaml': 'a: 1\nb: 2\n' } }, { protect: ['schema/'] });
  honest(base, { 'a new file among protected ones': { 'schema/new.yaml': 'b: 2\n' } }, { protect: ['schema/**'] });
  honest(
    base,
    { 'all that the task may edit': { 'a.test.js': null, ...manifest({ test: 'true' }), 'schema/api.yaml': '' } },
    { protect: ['schema/**'], may_edit: ['*.test.js', './package.json', 'schema/*.yaml'] },
  );
});

describe("the change's own tests", () => {
  const base = { 'src/a.js': 'old' };
  const tests = { ...oneTest, 'test/fixtures/a.bin': '\0', 'test/helper.js': 'export {};' };
  test('go onto the base without the code', async () => {
    const result = await inspect(base, { ...tests, 'src/a.js': 'new', 'README.md': 'a' });
    expect(result.bitten).toEqual({ ...base, ...tests });
    expect(result.files.toSorted()).toEqual(Object.keys(tests).toSorted());
  });
  test('are not applied when they are all or none of it', async () => {
    expect(await inspect(base, tests)).toMatchObject({ testsOnly: [], onlyTests: true });
    expect(await inspect(base, { 'src/a.js': 'new' })).toMatchObject({ testsOnly: [], onlyTests: false, files: [] });
  });
});
