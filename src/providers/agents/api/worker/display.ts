import { plainText } from '../../../../state/model/common/text.ts';
import type { AttemptContext } from '../../attempt.ts';
import type { StreamEvent } from '../../clis/reader.ts';
import type { IdleTimer } from '../../idle-timer.ts';
import { show } from '../../render.ts';
import type { Observer } from './types.ts';

const STREAMS = { text: { style: '', activity: 'Writing' }, thinking: { style: '\x1b[2;3m', activity: 'Thinking' } };

/** Shows an agent's output in its pane. It looks like a headless CLI's, but the model's text streams in. */
export class Display implements Observer {
  #streaming: keyof typeof STREAMS | null = null;

  constructor(
    private readonly context: AttemptContext,
    private readonly idle: IdleTimer,
  ) {}

  /** Runs the idle timer only while waiting for the model. Commands have their own timeout. */
  asking(is: boolean): void {
    this.idle.setRunning(is);
  }

  stream(kind: keyof typeof STREAMS, piece: string): void {
    const { terminal, request } = this.context;
    const text = plainText(piece);
    this.idle.reset();
    if (kind === this.#streaming) {
      // Print no style codes between chunks, so that the pane's redactor can match a secret that spans them.
      terminal.print(text);
    } else if (text.trim() !== '') {
      this.endStream();
      this.#streaming = kind;
      terminal.print(`\n${STREAMS[kind].style}${text.trimStart()}`);
      request.onActivity(STREAMS[kind].activity);
    }
  }

  show(event: StreamEvent): void {
    this.endStream();
    show(this.context, event);
  }

  endStream(): void {
    if (this.#streaming) this.context.terminal.print('\x1b[0m\n');
    this.#streaming = null;
  }
}
