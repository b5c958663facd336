/** Formats settings, sign-ins and the findings of `cloop doctor`. */
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { oneLine, plainText, plural } from '../../state/model/common/text.ts';
import { cancelled } from './ask.ts';
import { paint } from './output.ts';
import { indented, table } from './table.ts';

interface Finding {
  name: string;
  status: keyof typeof MARKS;
  detail: string;
  fix: string | null;
}

const MARKS = {
  ok: paint.good('✓ ok'),
  unused: paint.quiet('· unused'),
  warning: paint.warning('! warning'),
  fault: paint.bad('✗ fault'),
};

export function valueText(value: unknown): string {
  if (value === null) return '(unset)';
  return oneLine(typeof value === 'string' && value !== '' ? value : JSON.stringify(value));
}

export function settingLines(settings: readonly { key: string; value: unknown; layer: string }[]): string[] {
  return table(
    settings.map(({ key, value, layer }) => [
      oneLine(key),
      layer === 'default' ? paint.quiet(layer) : paint.strong(layer),
      valueText(value),
    ]),
  );
}

export function findingLines(findings: readonly Finding[]): string[] {
  const faults = findings.filter(({ status }) => status === 'fault').length;
  return [...withFixes(findings), '', faults > 0 ? paint.bad(`Found ${plural(faults, 'fault')}.`) : 'Found no fault.'];
}

export function accountLines(accounts: readonly { backend: string; detail: string; fix: string | null }[]): string[] {
  return withFixes(
    accounts.map(({ backend, detail, fix }) => ({ name: backend, status: fix ? 'fault' : 'ok', detail, fix })),
  );
}

function withFixes(findings: readonly Finding[]): string[] {
  const rows = table(findings.map(({ name, status, detail }) => [MARKS[status], name, oneLine(detail)]));
  return findings.flatMap(({ status, fix }, index) => [
    rows[index] ?? '',
    ...(fix && status !== 'unused' ? indented(plainText(fix).split('\n'), '    ') : []),
  ]);
}

/** Reads a line from the terminal without echoing it. */
export function askUnseen(prompt: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  process.stderr.write(prompt);
  return new Promise((resolve, reject) => {
    lines.once('line', (line) => {
      resolve(line);
      lines.close();
    });
    lines.once('SIGINT', () => lines.close());
    lines.once('close', () => {
      process.stderr.write('\n');
      reject(cancelled());
    });
  });
}
