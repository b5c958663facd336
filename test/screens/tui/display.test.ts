import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { detectCapabilities } from '../../../src/screens/tui/adapter/capabilities.ts';
import { notificationFor } from '../../../src/screens/tui/adapter/desktop.ts';
import { seg } from '../../../src/screens/tui/draw/row.ts';
import { displayOn } from './fixtures.ts';

const box = (rows, extra = {}) => ({
  rect: { x: 0, y: 0, width: 20, height: 4 },
  frame: { tone: 'idle', title: [seg('Title')] },
  rows: rows.map((text) => [seg(text)]),
  ...extra,
});

describe.each(['neo-blessed', 'blessed'])('on %s', (library) => {
  const open = (capabilities = {}) => displayOn(24, 5, capabilities, library);

  test('draws a box with its labels and content', async () => {
    const { show, screen } = open();
    const frame = { tone: 'focus', title: [seg('A long title here')], aside: [seg('ok')], foot: [seg('foot')] };
    await show([box(['one', 'two'], { frame, padded: true })]);
    expect(screen().split('\n')).toEqual([
      '╭ A long titl…  ok ╮',
      '│ one              │',
      '│ two              │',
      '╰ foot ────────────╯',
      '',
    ]);
  });

  test('keeps the border in place beside CJK, emoji and accents', async () => {
    const { show, cell, screen } = open();
    await show([box(['日本語 🚀 ✅ e\u0301', 'x日日日日日日日日日日'])]);
    expect([1, 2].map((y) => cell(19, y).getChars())).toEqual(['│', '│']);
    expect(screen()).toContain('日本語 🚀 ✅ e\u0301');
  });

  test('blanks a wide character that a dialog cuts in half', async () => {
    const { show, screen } = open();
    await show([box(['日本語日本語']), { rect: { x: 4, y: 1, width: 2, height: 1 }, rows: [[seg('ab')]] }]);
    expect(screen().split('\n')[1]).toBe('│日 ab 日本語      │');
  });

  test('shows tags as text and lets no escape sequence through', async () => {
    const { show, screen } = open();
    const bytes = await show([box(['{red-fg}{|}<b>', 'a\x1b]52;c;aGk=\x07\x1b[8mb\x1b[2J\nc'])]);
    expect(screen()).toContain('{red-fg}{|}<b>');
    expect(screen()).toContain('ab c');
    expect(bytes).not.toMatch(/\]52|\[8m/);
  });

  test("passes on a pane's truecolour, dim and italic, and places its cursor", async () => {
    const { show, cell, cursor } = open();
    await show([
      box([], {
        cells: [
          [
            ['2;3;38;2;215;119;87', 'ab'],
            ['', '日', 2],
          ],
        ],
        cursor: { x: 4, y: 0 },
      }),
    ]);
    expect(cell(1, 1).getFgColor()).toBe(0xd77757);
    expect(cell(1, 1).isDim() && cell(1, 1).isItalic()).toBeTruthy();
    expect(cell(3, 1).getWidth()).toBe(2);
    expect(cursor()).toEqual({ x: 5, y: 1 });
  });

  test('writes only what changed, and nothing for the same picture', async () => {
    const { show, screen } = open();
    await show([box(['first', 'same'])]);
    expect(await show([box(['first', 'same'])])).toBe('');
    expect(await show([box(['burst', 'same'])])).not.toContain('same');
    expect(screen()).toContain('burst');
  });

  test('shows the same after any run of scenes as if it had drawn only the last', async () => {
    const text = fc.constantFrom('', 'a', 'a longer line of text, cut off', '日本語', 'x🚀');
    const panel = fc
      .tuple(fc.array(text, { maxLength: 3 }), text, fc.option(fc.nat(3)), fc.constantFrom('idle', 'idle', 'typing'))
      .map(([rows, title, mark, tone]) =>
        box(rows, {
          frame: { tone, title: [seg(title)], foot: [seg(rows[0] ?? '')] },
          highlights: mark === null ? [] : [{ x: 0, y: mark, width: 1, style: '7' }],
        }),
      );
    const picture = ({ screen, cell }) => [screen(), [1, 2].map((y) => cell(1, y).isInverse())];
    const reused = open();
    for (const each of fc.sample(panel, { seed: 1, numRuns: 60 })) {
      const fresh = open();
      await Promise.all([reused.show([each]), fresh.show([each])]);
      expect(picture(reused)).toEqual(picture(fresh));
    }
  });

  test('paints everything again after a resize', async () => {
    const { show, screen, output, xterm } = open();
    await show([box(['small'])]);
    Object.assign(output, { columns: 30, rows: 6 });
    xterm.resize(30, 6);
    await show([box(['large'], { rect: { x: 0, y: 0, width: 30, height: 6 } })]);
    expect(screen().split('\n').at(-1)).toBe(`╰${'─'.repeat(28)}╯`);
  });

  test('without colour keeps emphasis, and in ASCII draws only ASCII', async () => {
    const { show, cell, screen } = open({ colours: 'none', ascii: true });
    await show([box([], { rows: [[seg('✓ ● … →', '1;38;2;1;2;3;44')]] })]);
    expect(screen()).toMatch(/^[ -~\n]+$/);
    expect(cell(1, 1).isFgDefault() && cell(1, 1).isBgDefault() && cell(1, 1).isBold()).toBeTruthy();
  });

  test('falls back to the nearest of 256 colours', async () => {
    const { show, cell } = open({ colours: '256' });
    await show([box([], { rows: [[seg('x', '38;2;215;119;87')]] })]);
    expect(cell(1, 1).getFgColor()).toBe(173);
  });

  test('leaves the alternate screen, whatever TERM says', async () => {
    vi.stubEnv('TERM', 'screen-256color');
    const { show, flush, display, xterm } = open();
    vi.unstubAllEnvs();
    await show([box(['hello'])]);
    expect(xterm.buffer.active.type).toBe('alternate');
    display.leave();
    await flush();
    expect(xterm.buffer.active.type).toBe('normal');
  });
});

test('capabilities follow the environment unless the config says otherwise', () => {
  expect(detectCapabilities({ LANG: 'en_US.UTF-8' }, undefined)).toEqual({ colours: 'true', ascii: false });
  expect(detectCapabilities({ LANG: 'en_US.UTF-8', LC_ALL: 'C', NO_COLOR: '1' }, undefined)).toEqual({
    colours: 'none',
    ascii: true,
  });
  expect(detectCapabilities({ LANG: 'C', TERM_PROGRAM: 'Apple_Terminal' }, false)).toEqual({
    colours: '256',
    ascii: false,
  });
});

test('a notification goes through the terminal where it can, and its text is only ever an argument', () => {
  expect(notificationFor('a\x07b', { TERM: 'xterm-kitty' }, 'linux')).toEqual({ bytes: '\x1b]9;cloop: ab\x07' });
  expect(notificationFor('-u <b>', { DISPLAY: ':0' }, 'linux')).toEqual({
    argv: ['notify-send', '--', 'cloop', '-u &lt;b>'],
  });
  expect(notificationFor('say "hi"', { TMUX: 'x', TERM_PROGRAM: 'iTerm.app' }, 'darwin').argv.at(-1)).toBe('say "hi"');
  expect(notificationFor('hi', {}, 'linux')).toBeNull();
});
