import { oneLine, plainText, plural } from '../../state/model/common/text.ts';
import type { AttemptContext } from './attempt.ts';
import type { StreamEvent } from './clis/reader.ts';

const RESULT_LINES = 3;
const THINKING_LINES = 8;
const WIDTH = 160;
const ACTIVITY_WIDTH = 80;

const STYLES = { bold: '1', dim: '2', thought: '2;3', red: '31', yellow: '33', cyan: '36' };

/** Prints an event in the worker's pane, and makes it the task's activity. */
export function show({ terminal, request, exec }: AttemptContext, event: StreamEvent): void {
  terminal.print(render(event, exec.dir));
  const activity = activityOf(event, exec.dir);
  if (activity) request.onActivity(activity);
}

/** Formats an event for a pane. Paths inside `dir` are shown relative to it. */
export function render(event: StreamEvent, dir: string): string {
  if (event.kind === 'tool') {
    const subject = clip(oneLine(relativeTo(event.subject, dir)), WIDTH);
    return `\n${paint('cyan', '●')} ${paint('bold', oneLine(event.name, WIDTH))} ${subject}\n`;
  }
  const text = plainText(event.text).trim();
  if (text === '') return '';
  switch (event.kind) {
    case 'text':
      return `\n${text}\n`;
    case 'notice':
      return `${paint('yellow', text)}\n`;
    case 'thinking':
      return `\n${block('thought', firstLines(text, THINKING_LINES, WIDTH * 4))}`;
    case 'tool_result': {
      const lines = firstLines(relativeTo(text, dir), RESULT_LINES, WIDTH).map((line) => `  ${line}`);
      return block(event.failed ? 'red' : 'dim', lines);
    }
  }
}

/** One line on what the worker is doing. Empty if the event adds nothing. */
export function activityOf(event: StreamEvent, dir: string): string {
  if (event.kind === 'tool_result') return '';
  if (event.kind === 'thinking') return 'Thinking';
  return activityLine(event.kind === 'tool' ? `${event.name} ${relativeTo(event.subject, dir)}` : event.text);
}

export function activityLine(text: string): string {
  return clip(oneLine(text), ACTIVITY_WIDTH);
}

function firstLines(text: string, limit: number, width: number): string[] {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const shown = lines.slice(0, limit).map((line) => clip(line, width));
  return lines.length > limit ? [...shown, `… ${plural(lines.length - limit, 'more line')}`] : shown;
}

/** Truncates between words, because the redactor would not recognise half a secret. */
function clip(line: string, width: number): string {
  return line.length > width ? `${line.slice(0, width).replace(/[\w+/=.-]+$/, '')}…` : line;
}

function relativeTo(text: string, dir: string): string {
  return text.replaceAll(`${dir}/`, '');
}

function block(style: keyof typeof STYLES, lines: string[]): string {
  return lines.map((line) => `${paint(style, line)}\n`).join('');
}

function paint(style: keyof typeof STYLES, text: string): string {
  return `\x1b[${STYLES[style]}m${text}\x1b[0m`;
}
