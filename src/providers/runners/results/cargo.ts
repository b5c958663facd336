/** Parses the output of `cargo test`, which lists targets on stderr and their tests on stdout, in the same order. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { plainText } from '../../../state/model/common/text.ts';
import type { TestResult } from '../../../state/model/proof/test-results.ts';
import shim from './hooks/cargo.sh?raw';
import type { Captured, Run, ShimmedRunner } from './types.ts';

const DOCTEST = /^(\S.*?) - (?:(.*) )?\(line \d+\)(?: - .*)?$/;

export const cargo: ShimmedRunner = { shim, parse: parseCargo };

export function parseCargo({ cwd, code, ...output }: Captured): Omit<Run, 'group'> {
  const stderr = plainText(output.stderr);
  const blocks = plainText(output.stdout)
    .split(/^running \d+ tests?$/m)
    .slice(1);
  // Paths are relative to their package's folder, which cargo does not print in a workspace.
  const place = (path: string, crate = ''): string =>
    existsSync(join(cwd, path)) ? join(cwd, path) : join(crate, path);
  const targets = [...stderr.matchAll(/^ +Running (?:unittests )?(.+?) \(.*\/(.+)-[0-9a-f]+\)$/gm)].map(
    ([, path = '', crate]) => place(path, crate),
  );
  const tests = blocks.flatMap((block, index) =>
    testsOf(block, stderr).map(({ id, ...result }): TestResult => {
      const [, path, item] = DOCTEST.exec(id) ?? [];
      if (path !== undefined) return { file: place(path), name: `doctest > ${item ?? 'crate'}`, ...result };
      return { file: targets[index] ?? '', name: id.replaceAll('::', ' > '), ...result };
    }),
  );
  const stopped = code === null || blocks.some((block) => !/^test result: /m.test(block));
  if (code && blocks.length === 0) {
    const message = stderr.slice(Math.max(0, stderr.search(/^error/m)));
    return { tests: [{ file: '', name: '', status: 'broken', message }], stopped };
  }
  return { tests, stopped };
}

function testsOf(block: string, stderr: string): (Pick<TestResult, 'status' | 'message'> & { id: string })[] {
  const [listing = '', ...details] = block.split(/^(?:failures|successes):$/m);
  const messages = new Map<string, string>();
  for (const section of details.flatMap((text) => text.split(/^---- /m).slice(1))) {
    const [, id = '', text = ''] = /^(.*) stdout ----\n([\s\S]*)/.exec(section) ?? [];
    messages.set(
      id,
      text.replace(/^[\s\S]*?thread '.*' (?:\(\d+\) )?(?=panicked)/, '').replace(/^note: run with.*/m, ''),
    );
  }
  // With --nocapture a test's output comes between its name and its outcome, so failures are taken from the summary.
  const failures = new Set([...(details.at(-1) ?? '').matchAll(/^ {4}(\S.*)$/gm)].map(([, id]) => id));
  const finished = /^test result: /m.test(block);
  const anyFailed = /^test result: FAILED/m.test(block);
  const tests: ReturnType<typeof testsOf> = [];
  for (const [, title = '', outcome = ''] of listing.matchAll(/^test (.+?) \.\.\. ?(.*)$/gm)) {
    const id = title.replace(/ - (should panic|compile fail|compile)$/, '');
    const failed = outcome === 'FAILED' || (anyFailed && failures.has(id));
    if (failed) tests.push({ id, status: 'failed', message: messages.get(id) });
    else if (/^ignored(,|$)/.test(outcome)) tests.push({ id, status: 'skipped' });
    else if (finished || outcome === 'ok') tests.push({ id, status: 'passed' });
  }
  if (finished) return tests;
  const message = /^.*(?:overflowed its stack|process didn't exit successfully).*$/m.exec(stderr)?.[0];
  return [...tests, { id: '', status: 'failed', message: message?.replace(/`.*`/, '') ?? 'It did not finish.' }];
}
