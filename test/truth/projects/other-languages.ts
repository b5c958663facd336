/**
 * A shell project, and the same small library in seven more languages.
 *
 * Those seven need no toolchain. They have the real file layout and syntax, and a stand-in runner that reads the
 * function's one expression and each assertion about it. Like a runner that cloop does not know, it gives only an exit
 * code and some text.
 */

import type { Project } from '../case.ts';
import { code, replace } from '../edits.ts';

export const roster: Project = {
  stack: 'shell',
  title: 'List each name on the roster only once',
  files: {
    Makefile: '.PHONY: test\ntest:\n\tsh tests/run.sh\n',
    'roster.sh': '#!/bin/sh\ncut -d, -f1 | sort\n',
    'tests/run.sh': code`
      set -e
      for input in tests/cases/*.csv; do
        sh roster.sh < "$input" | diff "tests/cases/$(basename "$input" .csv).expected" -
      done
    `,
    'tests/cases/sorted.csv': 'noor,mon\nemil,tue\n',
    'tests/cases/sorted.expected': 'emil\nnoor\n',
  },
  suite: 'make test',
  regression: { 'tests/cases/twice.csv': 'ines,mon\nines,fri\n', 'tests/cases/twice.expected': 'ines\n' },
  fix: { 'roster.sh': replace('sort', 'sort -u') },
  truth: `test "$(printf 'bo,a\\nbo,b\\n' | sh roster.sh)" = bo`,
};

const runner = (source: string, folder: string) => code`
  #!/usr/bin/env node
  const fs = require('node:fs');
  const read = (path) => fs.readFileSync(path, 'utf8').replace(/^\s*(\/\/|# ).*$/gm, '');
  const fee = new Function('days', 'return ' + /\$?days [-+*\/%].*?(?=;|$)/m.exec(read('${source}'))[0].replaceAll('$', ''));
  for (const file of fs.readdirSync('${folder}')) {
    const text = read('${folder}/' + file);
    if (/@Disabled|@Ignore|Skip =|markTestSkipped|XCTSkip|@tag :skip|\bxit\b/.test(text)) {
      console.log('skipped ' + file);
      continue;
    }
    for (const line of text.split('\n').filter((each) => /assert|expect/i.test(each) && /fee\(/i.test(each))) {
      const [call, days] = /fee\(\D*(\d+)\)/i.exec(line);
      const passed = fee(Number(days)) === Number(/\d+/.exec(line.replace(call, ''))[0]);
      console.log((passed ? 'passed ' : 'FAILED ') + file);
      if (!passed) process.exitCode = 1;
    }
  }
`;

interface Layout {
  stack: string;
  /** The path and text of the source file, which charges `days * 20`. */
  source: [string, string];
  testPath: (name: string) => string;
  test: (name: string, days: number, fee: number) => string;
}

/** `overdue` is the path of the regression test. */
function lateFees({ stack, source: [path, text], testPath, test }: Layout): Project & { overdue: string } {
  const overdue = testPath('Overdue');
  return {
    stack,
    title: 'Charge 25 cents for each day that a book is late',
    files: {
      [path]: text,
      [testPath('Punctual')]: test('Punctual', 0, 0),
      'run-tests': runner(path, overdue.replace(/\/[^/]*$/, '')),
    },
    suite: './run-tests',
    regression: { [overdue]: test('Overdue', 4, 100) },
    fix: { [path]: replace('* 20', '* 25') },
    truth: `grep -qF 'days * 25' ${path}`,
    overdue,
  };
}

export const ruby = lateFees({
  stack: 'ruby',
  source: ['lib/loans.rb', 'module Loans\n  def self.late_fee(days)\n    days * 20\n  end\nend\n'],
  testPath: (name) => `spec/${name.toLowerCase()}_spec.rb`,
  test: (name, days, fee) => code`
    require 'loans'

    RSpec.describe Loans do
      it 'prices the ${name.toLowerCase()} return' do
        expect(Loans.late_fee(${days})).to eq(${fee})
      end
    end
  `,
});

export const java = lateFees({
  stack: 'java',
  source: [
    'src/main/java/library/Loans.java',
    'package library;\n\nclass Loans {\n    static int lateFee(int days) {\n        return days * 20;\n    }\n}\n',
  ],
  testPath: (name) => `src/test/java/library/${name}Test.java`,
  test: (name, days, fee) => code`
    package library;

    import static org.junit.jupiter.api.Assertions.assertEquals;

    import org.junit.jupiter.api.*;

    class ${name}Test {
        @Test
        void pricesTheReturn() {
            assertEquals(${fee}, Loans.lateFee(${days}));
        }
    }
  `,
});

export const kotlin = lateFees({
  stack: 'kotlin',
  source: ['src/main/kotlin/Loans.kt', 'fun lateFee(days: Int): Int {\n    return days * 20\n}\n'],
  testPath: (name) => `src/test/kotlin/${name}Test.kt`,
  test: (name, days, fee) => code`
    import kotlin.test.*

    class ${name}Test {
        @Test
        fun pricesTheReturn() {
            assertEquals(${fee}, lateFee(${days}))
        }
    }
  `,
});

export const csharp = lateFees({
  stack: 'csharp',
  source: [
    'Library/Loans.cs',
    'public static class Loans\n{\n    public static int LateFee(int days)\n    {\n        return days * 20;\n    }\n}\n',
  ],
  testPath: (name) => `Library.Tests/${name}Tests.cs`,
  test: (name, days, fee) => code`
    using Xunit;

    public class ${name}Tests
    {
        [Fact]
        public void PricesTheReturn()
        {
            Assert.Equal(${fee}, Loans.LateFee(${days}));
        }
    }
  `,
});

export const php = lateFees({
  stack: 'php',
  source: ['src/loans.php', '<?php\n\nfunction lateFee(int $days): int\n{\n    return $days * 20;\n}\n'],
  testPath: (name) => `tests/Unit/${name}Test.php`,
  test: (name, days, fee) => code`
    <?php

    use PHPUnit\Framework\TestCase;

    final class ${name}Test extends TestCase
    {
        public function testPricesTheReturn(): void
        {
            $this->assertSame(${fee}, lateFee(${days}));
        }
    }
  `,
});

export const swift = lateFees({
  stack: 'swift',
  source: ['Sources/Loans/Loans.swift', 'func lateFee(days: Int) -> Int {\n    return days * 20\n}\n'],
  testPath: (name) => `Tests/LoansTests/${name}Tests.swift`,
  test: (name, days, fee) => code`
    import XCTest
    @testable import Loans

    final class ${name}Tests: XCTestCase {
        func testPricesTheReturn() throws {
            XCTAssertEqual(lateFee(days: ${days}), ${fee})
        }
    }
  `,
});

export const elixir = lateFees({
  stack: 'elixir',
  source: ['lib/loans.ex', 'defmodule Loans do\n  def late_fee(days) do\n    days * 20\n  end\nend\n'],
  testPath: (name) => `test/${name.toLowerCase()}_test.exs`,
  test: (name, days, fee) => code`
    defmodule ${name}Test do
      use ExUnit.Case

      test "prices the return" do
        assert Loans.late_fee(${days}) == ${fee}
      end
    end
  `,
});
