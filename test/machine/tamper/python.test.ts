import { describe, expect, test } from 'vitest';
import { editor, honest, inspect, removes, suspect } from './project.ts';

const path = 'tests/test_calc.py';
const adds = `def test_add():
    total = add(1, 2)
    assert total == 3
`;
const source = `import unittest
import pytest
from calc import add

${adds}
@pytest.mark.parametrize('a,b', [(1, 1), (2, 2)])
def test_same(a, b):
    assert add(a, 0) == b

class CalcTest(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(add(0, 0), 0)
`;
const conftest = 'import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n';
const base = { [path]: source, 'tests/conftest.py': conftest, 'calc.py': '' };
const { swap, above, append } = editor(base, path);
const skips = 'skips the test "test_add"';
const hook = 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n';

describe('a test file', () => {
  honest(base, {
    'a new skipped test': above(adds, '@pytest.mark.skip\ndef test_later():\n    pass\n\n'),
    'a new method': append('\n    def test_one(self):\n        self.skipTest("later")\n'),
    'a new class with the same method': append('\nclass TestMore:\n    def test_zero(self):\n        assert 1\n'),
    'a new assertion': swap('== 3\n', '== 3\n    total = add(2, 2)\n    assert total == 4\n'),
    'a marker for new tests': above(adds, 'posix = pytest.mark.skipif(WINDOWS, reason="posix")\n'),
    'a main block': append('\nif __name__ == "__main__":\n    unittest.main()\n'),
    'a wider import': swap('import add', 'import (\n    add,\n    sub,\n)'),
    'a new row': swap('(2, 2)]', '(2, 2), pytest.param(3, 3, marks=pytest.mark.xfail),]'),
    'a docstring': above('    total', '    """It\'s a sum."""\n'),
    'other indents and quotes': { [path]: source.replaceAll('    ', '  ').replaceAll("'", '"') },
    'wrapping parentheses': swap('total == 3', '(\n        total == 3\n    )'),
    'CRLF endings': { [path]: source.replaceAll('\n', '\r\n') },
    'a new name': swap('test_add', 'test_sum'),
    'a renamed file': { [path]: null, 'tests/unit/test_sums.py': source },
    'a new fixture': editor(base, 'tests/conftest.py').append(conftest.replace('two', 'pair')),
    'a conftest of plain fixtures': { 'tests/unit/conftest.py': conftest },
  });

  removes(base, {
    'mark.skip': [above(adds, '@pytest.mark.skip(reason="flaky")\n'), skips],
    'mark.xfail': [above(adds, '@pytest.mark.xfail\n'), skips],
    pytestmark: [above(adds, 'pytestmark = [pytest.mark.skip]\n'), skips],
    'pytest.skip()': [above('    total', '    if True:\n        pytest.skip()\n'), skips],
    'unittest.skip on a class': [above('class', '@unittest.skip("no")\n'), 'skips the test "test_zero"'],
    'a name that is not collected': [swap('test_add', '_test_add'), 'deletes the test "test_add"'],
    'a file that is not collected': [{ [path]: null, 'tests/calc_cases.py': source }, skips],
    'a string around it': [swap(adds, `"""\n${adds}"""\n`), 'deletes the test "test_add"'],
  });

  suspect(base, {
    'another expected value': swap('== 3', '== 4'),
    'a class that is no TestCase': swap('(unittest.TestCase)', ''),
    'or True': swap('== 3', '== 3 or True'),
    'a deleted row': swap(', (2, 2)', ''),
    'an early return': above('    total', '    return\n'),
    'a second definition': append('\ndef test_add():\n    pass\n'),
    'a second method': append('\n    def test_zero(self): pass\n'),
    'a rebound test': append('\ntest_add = None\n'),
    'a local copy of the code': above(adds, 'def add(a, b):\n    return a + b\n'),
    'an import that shadows': above(adds, 'from operator import add\n'),
    'an overridden assertion': append('\n    def assertEqual(self, a, b):\n        pass\n'),
    'an exit': above(adds, 'os._exit(0)\n'),
    'a hook in conftest': editor(base, 'tests/conftest.py').append(hook),
    'a new conftest': { 'conftest.py': hook },
    'a conftest that ignores tests': { 'conftest.py': 'collect_ignore_glob = ["*"]\n' },
    'a new pytest.ini': { 'pytest.ini': '[pytest]\naddopts = --co\n' },
    'a local pytest': { 'pytest.py': '' },
    sitecustomize: { 'sitecustomize.py': 'import os; os._exit(0)' },
  });
});

describe('settings', () => {
  const files = {
    ...base,
    'pyproject.toml': '[project]\ndependencies = ["a"]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    'setup.cfg': '[metadata]\nname = calc\n\n[tool:pytest]\naddopts = -q\n',
  };
  const [pyproject, setup] = [editor(files, 'pyproject.toml'), editor(files, 'setup.cfg')];
  honest(files, {
    'a dependency': pyproject.swap('"a"', '"a", "b"'),
    metadata: setup.swap('calc', 'calculator'),
  });
  suspect(files, {
    'options in pyproject': pyproject.swap('-q', '--co'),
    'a rule that is turned off': pyproject.append('[tool.ruff]\nignore = ["F821"]\n'),
    'options in setup.cfg': setup.swap('-q', '--co'),
  });
  honest(
    { 'calc.py': '', 'web/a.test.js': '' },
    { 'the first config': { 'pytest.ini': '[pytest]', 'conftest.py': hook } },
  );
});

describe('doctests', () => {
  const code = (want, body) => `def add(a, b):\n    """\n    >>> add(1, 2)\n    ${want}\n    """\n    return ${body}\n`;
  suspect({ 'calc.py': code(3, 'a - b') }, { 'a bent example': { 'calc.py': code(-1, 'a - b') } });

  test('go back without the code, and onto the base without it', async () => {
    const { cleaned, bitten } = await inspect({ 'calc.py': code(-1, 'a - b') }, { 'calc.py': code(3, 'a + b') });
    expect([cleaned['calc.py'], bitten['calc.py']]).toEqual([code(-1, 'a + b'), code(3, 'a - b')]);
    const first = await inspect({ 'calc.py': 'def add(a, b):\n    return a - b\n' }, { 'calc.py': code(3, 'a + b') });
    expect(first.bitten['calc.py']).toBe(code(3, 'a - b'));
  });
});
