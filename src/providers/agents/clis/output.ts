import { oneLine, plainText } from '../../../state/model/common/text.ts';
import { outcomeOfError } from './errors.ts';
import { eventOn } from './json-lines.ts';
import type { Outcome, StreamEvent, StreamReader } from './reader.ts';
import type { AgentCli } from './types.ts';

export const STRAY_LINES = 12;
export const STACK_FRAME = /^\s+at \S/;
export const WARNING = /^\W*warn(ing)?\b/i;

/** Parses a headless CLI's output into JSON events and stray lines. The stray lines are usually its stderr. */
export class Output {
  readonly reader: StreamReader;
  private stray: string[] = [];

  constructor(
    private readonly cli: AgentCli,
    continued = false,
  ) {
    this.reader = cli.reader(continued);
  }

  /** The last stray lines. */
  get printed(): string {
    return this.stray.join('\n');
  }

  readLine(line: string): StreamEvent[] {
    const event = eventOn(line);
    if (event === undefined) return this.readStray(line);
    // An unterminated stderr line can precede the event on the same line.
    return [...this.readStray(line.slice(0, line.indexOf('{"'))), ...this.reader.read(event)];
  }

  readStray(line: string): StreamEvent[] {
    const text = STACK_FRAME.test(line) ? '' : oneLine(this.reader.readStray(plainText(line).trim()), 500);
    if (text === '') return [];
    this.stray = [...this.stray, text].slice(-STRAY_LINES);
    return [{ kind: 'notice', text }];
  }

  /** How the turn ended. Call it after the process exits. Returns null if the CLI never said. */
  outcome(exit_code: number | null): Outcome | null {
    const { outcome, started } = this.reader;
    if (outcome || !exit_code || (started && !this.cli.failsOnStderr)) return outcome;
    const text = this.stray.filter((line) => !WARNING.test(line)).join('\n');
    const printedError = outcomeOfError(this.cli, { text });
    return printedError.kind === 'refused' ? printedError : null;
  }
}
