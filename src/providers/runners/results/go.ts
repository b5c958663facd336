/** Reads the output of `go test -v` or `go test -json`. */
import * as z from 'zod';
import type { TestResult } from '../../../state/model/proof/test-results.ts';
import shim from './hooks/go.sh?raw';
import type { Captured, Run, ShimmedRunner } from './types.ts';

const STATUS = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;
const eventSchema = z.object({ Package: z.string().optional(), Output: z.string().optional() });

export const go: ShimmedRunner = { shim, parse: parseGo };

export function parseGo({ command, stdout, stderr, code }: Captured): Omit<Run, 'group'> {
  const { text, building } = stdout.startsWith('{') ? fromJson(stdout) : { text: stdout, building: '' };
  const tests: TestResult[] = [];
  let stopped = code === null || /\s--?(test\.)?failfast\b/.test(command);
  let lines: string[] = [];
  for (const line of text.split('\n')) {
    const [, outcome, file, rest = ''] = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)/.exec(line) ?? [];
    if (file === undefined) {
      lines.push(line);
      continue;
    }
    if (/\[(build|setup) failed\]/.test(rest)) {
      tests.push({ file, name: '', status: 'broken', message: buildErrors(building + stderr, file) });
    } else {
      const found = testsOf(file, lines, outcome === 'FAIL');
      for (const test of found.tests) tests.push(test);
      stopped ||= found.stopped;
    }
    lines = [];
  }
  if (tests.length === 0 && code) tests.push({ file: '', name: '', status: 'broken', message: building + stderr });
  return { tests, stopped };
}

/** The events of several packages are interleaved. Sorted by package, their output is that of `-v`. */
function fromJson(stdout: string): { text: string; building: string } {
  const outputs = new Map<string, string>();
  for (const line of stdout.split('\n').filter(Boolean)) {
    const event = line.startsWith('{') ? eventSchema.parse(JSON.parse(line)) : { Package: line, Output: `${line}\n` };
    outputs.set(event.Package ?? '', (outputs.get(event.Package ?? '') ?? '') + (event.Output ?? ''));
  }
  const building = outputs.get('') ?? '';
  outputs.delete('');
  return { text: [...outputs.values()].join(''), building };
}

function buildErrors(output: string, name: string): string {
  const own = output.split(/^# /m).find((block) => block.split(/\s/, 1)[0]?.replace(/_test$/, '') === name);
  return own?.slice(own.indexOf('\n') + 1) || output;
}

function testsOf(file: string, lines: readonly string[], failed: boolean): Omit<Run, 'group'> {
  const tests: TestResult[] = [];
  const logs = new Map<string, string>();
  const running = new Set<string>();
  const crashAt = failed ? lines.findIndex((line) => /^(panic|fatal error): /.test(line)) : -1;
  const crash = crashAt < 0 ? '' : lines.slice(crashAt, crashAt + 5).join('\n');
  const add = (id: string, status: TestResult['status']): void => {
    const message = status === 'failed' ? logs.get(id) || crash : undefined;
    tests.push({ file, name: id.replaceAll('/', ' > '), status, message });
  };
  let current = '';
  for (const line of lines) {
    // A test's own output may lack its newline, so these need not start a line.
    const [, event, started] = /=== (RUN|CONT|NAME|PAUSE) +(\S*)$/.exec(line) ?? [];
    const [, outcome, ended] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? [];
    if (started !== undefined) {
      current = started;
      if (event === 'PAUSE') running.delete(started);
      else if (event !== 'NAME') running.add(started);
    } else if (ended !== undefined) {
      if (running.delete(ended) || outcome === 'FAIL') add(ended, STATUS[outcome as keyof typeof STATUS]);
    } else if (line.startsWith('    ')) logs.set(current, `${logs.get(current) ?? ''}${line.trim()}\n`.slice(0, 2000));
  }
  if (!failed) return { tests, stopped: false };
  for (const id of running) add(id, 'failed');
  if (!tests.some(({ status }) => status === 'failed')) {
    const message = crash || lines.slice(-10).join('\n');
    tests.push({ file, name: '', status: tests.length > 0 ? 'failed' : 'broken', message });
  }
  return { tests, stopped: crash !== '' || running.size > 0 };
}
