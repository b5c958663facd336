import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { detectChecks } from '../../../src/providers/runners/detect/index.ts';
import type { ProjectCheck } from '../../../src/state/model/plan/check.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

const manifest = (script?: string, more = {}) => ({
  'package.json': JSON.stringify({ scripts: { test: script }, ...more }),
});

test.each([
  ['an empty folder', {}, []],
  ['npm', manifest('vitest'), ['npm test']],
  ["npm's placeholder", manifest('echo "Error: no test specified" && exit 1'), []],
  ['no test script', manifest(), []],
  ['a pnpm lock', { ...manifest('x'), 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ['a yarn lock', { ...manifest('x'), 'yarn.lock': '' }, ['yarn test']],
  ['packageManager', { ...manifest('x', { packageManager: 'pnpm@9.1.0' }), 'yarn.lock': '' }, ['pnpm test']],
  ['an unknown packageManager', manifest('x', { packageManager: 'other@1' }), ['npm test']],
  ['a broken manifest', { 'package.json': '{"scr', 'yarn.lock': '' }, ['yarn test']],
  ['a manifest of the wrong shape', { 'package.json': 'null' }, ['npm test']],
  ['Python without tests', { 'pyproject.toml': '[project]', 'tests/data.txt': '' }, []],
  ['pytest config', { 'pyproject.toml': '[tool.pytest.ini_options]' }, ['python3 -m pytest']],
  ['nested Python tests', { 'tests/unit/test_a.py': '' }, ['python3 -m pytest']],
  ['uv', { 'test_a.py': '', 'uv.lock': '' }, ['uv run pytest']],
  ['poetry', { 'pytest.ini': '', 'poetry.lock': '' }, ['poetry run pytest']],
  ['a venv', { 'conftest.py': '', '.venv/bin/python': '' }, ['.venv/bin/python -m pytest']],
  ['a cargo workspace', { 'Cargo.toml': '[workspace]' }, ['cargo test --workspace']],
  ['two ecosystems', { 'Cargo.toml': '', 'go.mod': '' }, ['cargo test', 'go test ./...']],
  ['make', { Makefile: 'check:\n\ttrue\nall test: build\n' }, ['make test']],
  ['make check', { makefile: 'test := 1\ncheck::\n' }, ['make check']],
  ['no make target', { Makefile: '.PHONY: test\n# test:\ntest-all:\n\techo test: x\n' }, []],
])('%s', (_, files, commands) => {
  const dir = scratchDir();
  writeFiles(dir, files);
  expect(detectChecks(dir)).toEqual(commands.map((run) => ({ run })));
});

type Case = [string, Record<string, string>, (string | ProjectCheck)[]];

const json = JSON.stringify;
const scripts = (all: Record<string, string>, more = {}) => ({ 'package.json': json({ scripts: all, ...more }) });
const guess = (run: string) => ({ run, guess: true });
const workspace = (more = {}, second?: string) => ({
  ...scripts({}, { workspaces: ['packages/*'], ...more }),
  'packages/a/package.json': json({ name: 'a', scripts: { test: 'echo ran-a' } }),
  'packages/b/package.json': json({ name: 'b', scripts: { test: second } }),
});
const inA = (run: string) => ({ run, cwd: 'packages/a' });
const UNITTEST = 'import unittest\n\nclass TestA(unittest.TestCase):\n    def test_a(self):\n        pass\n';
const PYTEST = 'python3 -m pytest';
const DISCOVER = 'python3 -m unittest discover';

// biome-ignore format: one case to a line
const CASES: Case[] = [
  ['a Bun script', { ...manifest('x'), 'bun.lockb': '' }, ['bun run test']],
  ['Bun by packageManager', manifest('x', { packageManager: 'bun@1.2.0' }), ['bun run test']],
  ['Bun test files', { ...manifest(), 'bun.lock': '', 'src/a.test.ts': '' }, ['bun test']],
  ['Bun without tests', { ...manifest(), 'bun.lock': '', 'node_modules/x/a.test.ts': '' }, []],
  ['Deno tasks', { 'deno.jsonc': '{\n// tasks\n"tasks": {"test": {"command": "deno test -A"}, "lint": "deno lint", "fmt": "deno fmt",},\n}' }, ['deno task test', guess('deno task lint')]],
  ['Deno test files', { 'deno.json': '{}', 'a_test.ts': '' }, ['deno test']],
  ['deno.json in a Node project', { ...manifest('vitest'), 'deno.json': '{}', 'a.test.ts': '' }, ['npm test']],
  ['a script that calls the Deno task', { ...manifest('deno task test'), 'deno.json': json({ tasks: { test: 'x' } }) }, ['npm test']],
  ['npm workspaces', workspace(), ['npm test --workspaces --if-present']],
  ['a member with the placeholder', workspace({}, 'echo "Error: no test specified" && exit 1'), [inA('npm test')]],
  ['no tested member', workspace({ workspaces: ['packages/*', '!packages/a'] }), []],
  ['pnpm workspaces', { ...workspace({ workspaces: [] }), 'pnpm-workspace.yaml': "packages:\n  - './packages/**'\n" }, ['pnpm -r test']],
  ['Bun workspaces', { ...workspace(), 'bun.lock': '' }, ["bun run --filter '*' test"]],
  ['Yarn 1, every member tested', { ...workspace({ workspaces: { packages: ['packages/*/'] } }, 'x'), 'yarn.lock': '' }, ['yarn workspaces run test']],
  ['Yarn 1, one member tested', { ...workspace(), 'yarn.lock': '' }, [inA('yarn test')]],
  ['Yarn 3', workspace({ packageManager: 'yarn@3.6.0' }), [inA('yarn test')]],
  ['Yarn 4', workspace({ packageManager: 'yarn@4.1.0' }), ['yarn workspaces foreach --all run test']],
  ['go.work', { 'go.work': 'go 1.22\nuse ./c\nuse (\n\t. // root\n\t"./a b"\n\t../outside\n)\n' }, ["go test ./c/... ./... './a b/...'"]],
  ['a uv workspace', { 'pyproject.toml': '[tool.uv.workspace]\nmembers = ["libs/*"]\n', 'libs/a/pyproject.toml': '', 'libs/a/tests/test_a.py': '', 'libs/b/pyproject.toml': '' }, ['uv run --all-packages pytest libs/a']],
  ['Maven', { 'pom.xml': '' }, ['mvn -B test']],
  ["Maven's wrapper", { 'pom.xml': '', mvnw: '#!/bin/sh' }, ['./mvnw -B test']],
  ['Gradle', { 'build.gradle.kts': '' }, ['gradle test --console=plain']],
  ['a wrapper that is not executable', { 'settings.gradle': '', gradlew: '', 'pom.xml': '' }, ['sh ./gradlew test --console=plain']],
  ['dotnet', { 'App.sln': '' }, ['dotnet test']],
  ['several dotnet files', { 'My App.sln': '', 'App.csproj': '' }, ["dotnet test 'My App.sln'"]],
  ['RSpec', { Gemfile: '', 'spec/models/a_spec.rb': '' }, ['bundle exec rspec']],
  ['Minitest', { Rakefile: 'Rake::TestTask.new', 'test/a_test.rb': '' }, ['rake test']],
  ['Minitest specs', { Rakefile: 'Rake::TestTask.new', 'spec/a_spec.rb': '' }, ['rake test']],
  ['a script that tests another crate', { ...manifest('cd native && cargo test'), 'Cargo.toml': '' }, ['npm test', 'cargo test']],
  ['Mix', { 'mix.exs': '' }, ['mix test']],
  ['Swift', { 'Package.swift': '.testTarget(name: "A")' }, ['swift test']],
  ['Composer scripts', { 'composer.json': json({ scripts: { test: ['@lint', 'phpunit'], lint: 'phpcs', analyse: 'phpstan', format: '@php vendor/bin/pint' } }) }, ['composer test', guess('composer run-script analyse')]],
  ['PHPUnit', { 'composer.json': '{"scripts": []}', 'phpunit.xml.dist': '' }, ['vendor/bin/phpunit']],
  ['Pest', { 'composer.json': json({ 'require-dev': { 'pestphp/pest': '^3' } }), 'phpunit.xml': '' }, ['vendor/bin/pest']],
  ['just', { Justfile: 'set dotenv-load := true\ntest *args url="a: b":\n  ./t\n\n@lint:\n  ./l\n' }, ['just test', guess('just lint')]],
  ['a recipe that needs an argument', { justfile: 'test name:\n  ./t {{name}}\nlint +files:\n  ./l\n' }, []],

  ['unittest', { 'tests/test_a.py': UNITTEST }, [guess(PYTEST), { run: `${DISCOVER} -s tests`, unless: PYTEST }]],
  ['unittest in a package', { 'tests/__init__.py': '', 'tests/test_a.py': UNITTEST }, [guess(PYTEST), { run: DISCOVER, unless: PYTEST }]],
  ['unittest beside test functions', { 'test_a.py': UNITTEST, 'test_b.py': 'def test_b(): pass' }, [PYTEST]],
  ['unittest with pytest required', { 'test_a.py': UNITTEST, 'requirements-dev.txt': 'pytest' }, [PYTEST]],
  ['unittest and make', { 'test_a.py': UNITTEST, Makefile: 'test:\n\t./t\n' }, [guess('make test'), { run: DISCOVER, unless: 'make test' }]],

  ['make beside inferred commands', { 'Cargo.toml': '', 'go.mod': '', Makefile: 'test:\n\t./t\n' }, [guess('make test'), { run: 'cargo test', unless: 'make test' }, { run: 'go test ./...', unless: 'make test' }]],
  ['just beside an inferred command', { 'Cargo.toml': '', justfile: 'test:\n  cargo test\n' }, [guess('just test'), { run: 'cargo test', unless: 'just test' }]],
  ['a target that only prints', { 'go.mod': '', Makefile: 'test:\n\t@echo "none; yet"\n' }, ['go test ./...']],
  ['make check that lints', { 'pytest.ini': '', Makefile: 'check:\n\truff check .\n' }, [PYTEST, guess('make check')]],
  ['make check that tests', { 'pytest.ini': '', Makefile: 'check:\n\tpytest -q\n' }, [PYTEST]],
  ['make beside a script', { ...manifest('vitest'), Makefile: 'test:\n\t./t\n' }, ['npm test', guess('make test')]],
  ['make that calls the script', { ...manifest('vitest'), 'go.mod': '', Makefile: 'test: build\n\t@npm run test\nbuild:\n\ttsc\n' }, ['npm test', 'go test ./...']],
  ['a script that calls make', { ...manifest('make test'), 'go.mod': '', Makefile: 'test:\n\tgo test -race ./...\n' }, ['npm test']],

  ['linters, after the tests', scripts({ 'format:check': 'prettier -c .', 'type-check': 'tsc', lint: 'eslint .', test: 'x' }), ['npm test', guess('npm run lint'), guess('npm run type-check'), guess('npm run format:check')]],
  ['linters that the tests run', scripts({ pretest: 'npm run lint', test: 'tsc && x', lint: 'eslint .', types: 'tsc' }), ['npm test']],
  ['a script that only calls others', scripts({ check: 'run-s lint types', lint: 'eslint .', types: 'tsc' }), [guess('npm run lint'), guess('npm run types')]],
  ['a script that calls unlisted ones', scripts({ lint: 'run-p lint:*', 'lint:js': 'eslint .' }), [guess('npm run lint')]],
  ['a script that also tests', scripts({ check: 'knip && npm test', test: 'x' }), ['npm test']],
  ['a target that calls a script', { ...scripts({ lint: 'eslint .' }), Makefile: 'lint:\n\tnpm run lint\n' }, [guess('npm run lint')]],
  ['scripts that call each other', scripts({ lint: 'npm run check', check: 'npm run lint' }), []],
  ['a prerequisite that writes', { Makefile: 'B = $(V)/bin/black\nlint: tidy\n\tflake8\ntidy:\n\t$(B) \\\n\t  src\n' }, []],
  ['a dependency that writes', { justfile: 'check: (tidy "a")\n  x\ntidy dir:\n  cargo fmt\n' }, []],
  ['a member that writes', { ...scripts({ lint: 'turbo run lint' }, { workspaces: ['a'] }), 'a/package.json': json({ scripts: { lint: 'eslint --fix' } }) }, []],
];

function detect(files: Record<string, string>) {
  const dir = scratchDir();
  writeFiles(dir, files);
  return { dir, checks: detectChecks(dir) };
}

test.each(CASES)('%s, however it was saved', (_, files, checks) => {
  const expected = checks.map((check) => (typeof check === 'string' ? { run: check } : check));
  const windows = Object.entries(files).map(([path, text]) => [
    path,
    text.startsWith('#!') ? text : `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  ]);
  expect(detect(files).checks).toEqual(expected);
  expect(detect(Object.fromEntries(windows)).checks).toEqual(expected);
});

const HELPERS = { base: 'eslint .', mend: 'eslint --fix .', deploy: './ship' };

test.each([
  'prettier --write .',
  'tsc -w',
  'tsc --watch',
  'biome check --apply .',
  'python -m black .',
  'ruff format . && ruff check .',
  'cargo +nightly fmt',
  'gofmt -l -w .',
  'npm run mend',
  'npm run base -- --fix',
  'npm run base && npm run base -- --fix',
  'yarn base --fix',
  'concurrently "npm:base" "npm:mend"',
  'concurrently "npm:base" "tsc --watch"',
  'sh -c "eslint --fix ."',
  'tsc && npm run deploy',
  'tsc && npm publish',
])('leaves out `%s`', (lint) => {
  expect(detect(scripts({ ...HELPERS, lint })).checks).toEqual([]);
});

test.each([
  'black --check .',
  'ruff format --diff',
  'cargo fmt --all -- --check',
  'test -z "$(gofmt -l .)"',
  'eslint --fix-dry-run deploy/',
  'cargo clippy --release',
  'pnpm -w run base',
])('tries `%s`', (lint) => {
  expect(detect(scripts({ ...HELPERS, lint })).checks).toEqual([guess('npm run lint')]);
});

test.each([
  ['unittest', { 'tests/unit/a_test.py': UNITTEST }, 'Ran 1 test'],
  ['npm workspaces', workspace(), 'ran-a'],
])('the command for %s runs the tests', (_, files, output) => {
  const { dir, checks } = detect(files);
  const { status, stdout, stderr } = spawnSync(checks.at(-1)?.run ?? '', { cwd: dir, shell: true, encoding: 'utf8' });
  expect(stdout + stderr).toContain(output);
  expect(status).toBe(0);
});
