import { expect, test } from 'vitest';
import { detectChecks } from '../../../src/providers/checks/detect.ts';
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
  ['two ecosystems', { 'Cargo.toml': '', 'go.mod': '', Makefile: 'test:' }, ['cargo test', 'go test ./...']],
  ['make', { Makefile: 'check:\n\ttrue\nall test: build\n' }, ['make test']],
  ['make check', { makefile: 'test := 1\ncheck::\n' }, ['make check']],
  ['no make target', { Makefile: '.PHONY: test\n# test:\ntest-all:\n\techo test: x\n' }, []],
])('%s', (_, files, commands) => {
  const dir = scratchDir();
  writeFiles(dir, files);
  expect(detectChecks(dir)).toEqual(commands.map((run) => ({ run })));
});
