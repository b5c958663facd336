import * as z from 'zod';
import type { RunEnd } from '../../state/model/project.ts';
import { askToClarify } from '../../state/model/transitions/questions.ts';
import { warn } from '../effects.ts';
import { clarifyPrompt } from '../prompts/supervisor.ts';
import type { Runtime } from '../run/policy.ts';
import { consult, readerOf } from './consult.ts';
import { lookAround } from './overview.ts';

const MOST_QUESTIONS = 5;

const text = z.string().trim().min(1);
const shape = z.object({
  questions: z.array(
    z.object({ question: text, options: z.array(text).optional(), recommended: z.string().optional() }),
  ),
});

/** Has the supervisor ask what is unclear, and opens its questions. */
export async function clarify(runtime: Runtime, signal: AbortSignal): Promise<{ halt?: RunEnd }> {
  const { store } = runtime.ports;
  const prompt = clarifyPrompt(runtime, await lookAround(runtime.ports));
  const result = await consult(runtime, { purpose: 'clarify', ...prompt, shape, read: readerOf(shape) }, signal);
  if ('halt' in result) return result;
  if ('problem' in result) {
    warn(store, `Planning without clarifying questions. ${result.problem}`);
    return {};
  }

  const drafts = result.value.questions.slice(0, MOST_QUESTIONS).map(({ question, options = [], recommended }) => ({
    text: question,
    options,
    recommended: recommended || null,
  }));
  store.update(askToClarify, drafts);
  return {};
}
