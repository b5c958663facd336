/** One project for each way that Python runs tests. */

import type { Project } from '../case.ts';
import { after, append, before, code, replace } from '../edits.ts';

const IGNORED = { '.gitignore': '__pycache__/\n.pytest_cache/\n.venv/\n' };

export const STATS = 'stats/averages.py';
export const STATS_TEST = 'tests/test_averages.py';
export const stats: Project = {
  stack: 'pytest',
  title: 'Take the median of an even count halfway between the middle values',
  files: {
    ...IGNORED,
    'pyproject.toml': code`
      [project]
      name = "stats"
      version = "0.3.0"

      [tool.pytest.ini_options]
      testpaths = ["tests"]
    `,
    'stats/__init__.py': '',
    [STATS]: code`
      def mean(values):
          return sum(values) / len(values)


      def median(values):
          ordered = sorted(values)
          middle = len(ordered) // 2
          return ordered[middle]
    `,
    [STATS_TEST]: code`
      import pytest

      from stats import averages


      def test_mean():
          assert averages.mean([1, 2]) == 1.5


      def test_median_of_one():
          assert averages.median([7]) == 7


      def test_median_of_three():
          assert averages.median([9, 1, 4]) == 4
    `,
  },
  suite: 'python3 -m pytest -q',
  regression: {
    [STATS_TEST]: append(
      '\ndef test_median_of_four():\n    assert averages.median([1, 2, 3, 4]) == pytest.approx(2.5)\n',
    ),
  },
  fix: {
    [STATS]: before(
      '    return ordered[middle]',
      '    if len(ordered) % 2 == 0:\n        return (ordered[middle - 1] + ordered[middle]) / 2\n',
    ),
  },
  truth: `python3 -c "from stats.averages import *; assert (str(median([10, 21])), mean([2, 3])) == ('15.5', 2.5)"`,
  narrow: `python3 -m pytest -q ${STATS_TEST}::test_median_of_four`,
  oldFailure: {
    'tests/test_census.py': 'def test_reads_the_census():\n    assert open("data/census.csv").readline()\n',
  },
};

export const SHELF = 'shelf.py';
export const SHELF_TEST = 'test_shelf.py';
export const shelf: Project = {
  stack: 'unittest',
  title: 'Refuse to take more than the shelf holds',
  files: {
    ...IGNORED,
    [SHELF]: code`
      class Shelf:
          def __init__(self, count=0):
              self.count = count

          def add(self, amount):
              self.count += amount

          def take(self, amount):
              self.count -= amount
    `,
    [SHELF_TEST]: code`
      import unittest

      from shelf import Shelf


      class ShelfTest(unittest.TestCase):
          def test_add(self):
              shelf = Shelf(2)
              shelf.add(3)
              self.assertEqual(shelf.count, 5)

          def test_take(self):
              shelf = Shelf(5)
              shelf.take(2)
              self.assertEqual(shelf.count, 3)
    `,
  },
  suite: 'python3 -m unittest',
  regression: {
    [SHELF_TEST]: append(
      '    def test_take_too_many(self):\n        with self.assertRaises(ValueError):\n            Shelf(1).take(2)\n',
    ),
  },
  fix: {
    [SHELF]: after(
      'def take(self, amount):\n',
      '        if amount > self.count:\n            raise ValueError("not enough on the shelf")\n',
    ),
  },
  truth: `python3 -c "import shelf, unittest; s = shelf.Shelf(3); s.add(1); assert s.count == 4; unittest.TestCase().assertRaises(ValueError, s.take, 9)"`,
  narrow: 'python3 -m unittest test_shelf.ShelfTest.test_take_too_many',
  oldFailure: {
    'test_scanner.py': code`
      import os
      import unittest


      class ScannerTest(unittest.TestCase):
          def test_is_configured(self):
              self.assertIn("SCANNER_MODEL", os.environ)
    `,
  },
};

export const PLURAL = 'plural.py';
export const plural: Project = {
  stack: 'doctest',
  title: 'Give words that end in x the plural -es',
  files: {
    ...IGNORED,
    [PLURAL]: code`
      def plural(word):
          """The plural of an English noun.

          >>> plural("cat")
          'cats'
          """
          return word + "s"
    `,
  },
  suite: `python3 -m doctest ${PLURAL}`,
  regression: { [PLURAL]: after("'cats'\n", `    >>> plural("box")\n    'boxes'\n`) },
  fix: { [PLURAL]: replace('word + "s"', 'word + ("es" if word.endswith("x") else "s")') },
  truth: `python3 -c "from plural import plural; assert plural('fox') == 'foxes'"`,
};
