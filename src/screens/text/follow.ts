import type { Client, Event } from '../../machine/protocol.ts';
import { CloopError, failed } from '../../state/model/common/errors.ts';
import { openQuestions, type RunEnd } from '../../state/model/project.ts';
import type { Question } from '../../state/model/run/question.ts';
import { isRoutine, narrate } from '../../state/model/views/narrate.ts';
import { Prompt } from './ask.ts';
import { LiveProgress } from './live.ts';
import { paintNotes } from './output.ts';
import { commandForReply, promptFor, questionLines } from './question.ts';

export function endOfRun(client: Client): Promise<RunEnd> {
  return new Promise((resolve, reject) =>
    client.subscribe((event) => {
      if (event.type === 'run.ended') resolve(event.end);
      if (event.type === 'disconnected') reject(failed('The host died. Your work is saved. Continue with: cloop run'));
    }),
  );
}

export interface Manner {
  /** Prompt the user with the run's questions. */
  asks: boolean;
  /** Show no live progress, even in a terminal. */
  plain?: boolean;
}

/** Calls `start`, then prints the run's events line by line until the run ends. */
export async function followRun(client: Client, start: () => Promise<unknown>, manner: Manner): Promise<RunEnd> {
  const printer = new RunPrinter(client, manner);
  const unsubscribe = client.subscribe((event) => printer.onEvent(event));
  try {
    const [end] = await Promise.all([endOfRun(client), start()]);
    return end;
  } finally {
    unsubscribe();
    printer.close();
  }
}

class RunPrinter {
  readonly #live: LiveProgress;
  /** The question on screen. `prompt` is null while the answer is being sent to the host. */
  #asking: { question: Question; prompt: Prompt | null } | null = null;

  constructor(
    private readonly client: Client,
    private readonly manner: Manner,
  ) {
    this.#live = new LiveProgress(() => client.view(), manner.plain ?? false);
  }

  onEvent(event: Event): void {
    if (event.type === 'view') this.#update();
    if (event.type !== 'journal') return;
    const { entry } = event;
    if (entry.type === 'run.ended' || isRoutine(entry) || (this.manner.asks && entry.type === 'question.asked')) return;
    const { text, tone } = narrate(entry);
    this.#say(paintNotes[tone](text));
  }

  close(): void {
    this.#withdraw();
    this.#live.hide();
  }

  #say(line: string): void {
    if (this.#asking?.prompt) this.#asking.prompt.printAbove(line);
    else this.#live.say(line);
  }

  #update(): void {
    const { project, run } = this.client.view();
    const open = this.manner.asks && run && run.state !== 'stopping' ? openQuestions(project) : [];
    if (open.some(({ id }) => id === this.#asking?.question.id)) return;
    this.#withdraw();
    const [question] = open;
    if (question) {
      this.#live.hide();
      this.#say(questionLines(question).join('\n'));
      void this.#ask(question);
    } else {
      this.#live.show();
    }
  }

  #withdraw(): void {
    const prompt = this.#asking?.prompt;
    this.#asking = null;
    prompt?.withdraw();
  }

  async #ask(question: Question): Promise<void> {
    const prompt = new Prompt(promptFor(question));
    const asking = { question, prompt: prompt as Prompt | null };
    this.#asking = asking;
    const line = await prompt.answer;
    asking.prompt = null;
    if (this.#asking !== asking) return;
    if (line === null) return void process.kill(process.pid, 'SIGINT');
    const command = commandForReply(question, line);
    if (!command) return this.#ask(question);
    await this.client.send(command).catch((error: unknown) => {
      if (!(error instanceof CloopError)) throw error;
      this.#say(paintNotes.warning(error.message));
    });
  }
}
