import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RedactingStream } from '../../../src/providers/process/redacting-stream.ts';
import { Redactor } from '../../../src/state/model/config/redact.ts';
import { waitFor } from '../../support/wait.ts';

const SECRETS = ['seven-secrets', 'seven-secrets-more', 'p@ss w0rd/+=', 'first line\nsecond line'];
const TOKENS = ['sk-ant-', 'sk-', 'ghp_', 'github_pat_', 'xoxb-', 'AIza', 'npm_'].map(
  (start) => start + 'A1'.repeat(20),
);
TOKENS.push(`AKIA${'Z'.repeat(16)}`);

function stream() {
  const redactor = new Redactor();
  redactor.learn(SECRETS);
  const seen = { text: '' };
  const input = new RedactingStream(redactor, (text) => {
    seen.text += text;
  });
  return { redactor, seen, input };
}

test('however text is split, it comes out as if redacted whole', () => {
  const words = fc.array(fc.constantFrom(...SECRETS, ...TOKENS, 'seven', 's', 'gh', 'é😀', '\n'), { maxLength: 8 });
  fc.assert(
    fc.property(words, fc.infiniteStream(fc.integer({ min: 1, max: 30 })), (parts, sizes) => {
      const { redactor, seen, input } = stream();
      const text = parts.join(' ');
      for (let at = 0, size = 0; at < text.length; at += size) {
        size = sizes.next().value;
        input.write(text.slice(at, at + size));
      }
      input.flush();
      expect(seen.text).toBe(redactor.text(text));
    }),
    { seed: 7, numRuns: 400 },
  );
});

test('only a possible start is held back, and the rest of a secret is hidden even after its start was shown', async () => {
  const { seen, input } = stream();
  input.write('key: sev');
  expect(seen.text).toBe('key: ');
  await waitFor(() => seen.text === 'key: sev');
  input.write('en-secrets.');
  expect(seen.text).toBe('key: sev[redacted].');
});

test('it finds a token right after a colour, and a secret whose line ends a terminal has changed', () => {
  const { seen, input } = stream();
  for (const char of `\x1b[31m${TOKENS[0]}\x1b[0m first line\r\nsecond line.`) input.write(char);
  expect(seen.text).toBe('\x1b[31m[redacted]\x1b[0m [redacted].');
});
