/** The `command` provider's worker. Its result comes from the result file, or else from its exit and output. */

import { join } from 'node:path';
import type { WorkerEnding, WorkerResult } from '../../../machine/ports.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { ProgramAttempt } from '../attempt.ts';
import type { Argv } from '../clis/executable.ts';
import { UNKNOWN_SPEND } from '../clis/spend.ts';
import { describeExit, type Exit, exitedCleanly, waitForExit } from '../exit.ts';
import { IdleTimer } from '../idle-timer.ts';
import { readResultFile } from './result-file.ts';

const LAST_LINES = 12;
const LOOK_BACK = 200;
/** If the last line matches, the printed output is treated as the worker's final message. */
const LAST_WORD = /^\W*TASK_(DONE|FAILED|QUESTION)\b|[?？]$/;

/** Runs the user's own program as a worker. */
export async function runCommand(argv: Argv, attempt: ProgramAttempt, added?: Env): Promise<WorkerResult> {
  const { request, exec, terminal, signal } = attempt;
  const resultFile = join(attempt.folder, 'result.json');
  const env = {
    ...added,
    CLOOP_PROMPT_FILE: attempt.promptFile,
    CLOOP_RESULT_FILE: resultFile,
    CLOOP_TASK_ID: String(request.task.id),
    CLOOP_TASK_TITLE: oneLine(request.task.title),
    CLOOP_ATTEMPT: String(request.attempt),
    CLOOP_READ_ONLY: request.read_only ? '1' : '',
  };
  const idle = new IdleTimer(attempt.idle_ms);
  const child = attempt.spawn({ argv, env, onSound: () => idle.reset() });
  const unsubscribe = terminal.onTyping((typing) => idle.setRunning(!typing));
  idle.setRunning(!terminal.typing);
  const exit = await waitForExit(child, AbortSignal.any([signal, idle.signal])).finally(() => {
    unsubscribe();
    idle.setRunning(false);
  });

  const result = await readResultFile(exec, resultFile);
  const { exit_code } = exit;
  const { usage } = result ?? UNKNOWN_SPEND;
  if (signal.aborted) return { ending: { kind: 'stopped' }, usage, exit_code };
  if (result) return { ...result, exit_code };
  if (idle.signal.aborted) return { ending: idle.ending('The worker'), usage, exit_code };
  const printed = lastLines(await terminal.tail(LOOK_BACK));
  return { ending: endingOf(exit, printed), usage, exit_code };
}

function lastLines(text: string): string[] {
  const lines = text.split('\n').map((line) => line.trimEnd());
  return lines.filter(Boolean).slice(-LAST_LINES);
}

function endingOf(exit: Exit, printed: string[]): WorkerEnding {
  if (!exitedCleanly(exit)) {
    return { kind: 'crashed', message: [`The worker ${describeExit(exit)}.`, ...printed].join('\n') };
  }
  const last = printed.at(-1)?.trim() ?? '';
  if (LAST_WORD.test(last)) return { kind: 'message', text: printed.join('\n'), denied_tools: [] };
  return { kind: 'claim', claim: { kind: 'done', summary: '' } };
}
