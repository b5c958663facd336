import * as z from 'zod';
import type { RunEnd } from '../../state/model/project.ts';
import { addUsage } from '../../state/model/usage.ts';
import { endForRefusal } from '../endings.ts';
import type { Ports } from '../ports.ts';
import { correctionPrompt } from '../prompts/supervisor.ts';
import { extractJson } from './extract.ts';

const CORRECTIONS = 2;

export type Reading<T> = { value: T } | { problem: string };

export interface Consultation<T> {
  purpose: string;
  prompt: string;
  /** The shape that the model is asked for. `read` may accept more. */
  shape: z.ZodType;
  read(reply: unknown): Reading<T>;
}

/** Asks the supervisor, and sends a wrong reply back with what is wrong. `halt` means it would not answer at all. */
export async function consult<T>(
  { store, supervisor, redact }: Pick<Ports, 'store' | 'supervisor' | 'redact'>,
  { purpose, prompt, shape, read }: Consultation<T>,
  signal: AbortSignal,
): Promise<Reading<T> | { halt: RunEnd }> {
  const schema = z.toJSONSchema(shape, { target: 'draft-7' });
  let next = prompt;
  for (let round = 0; ; round++) {
    const reply = await supervisor.ask({ purpose, prompt: redact(next), schema }, signal);
    const project = store.project();
    const totals = { ...project.totals, usage: addUsage(project.totals.usage, reply.usage) };
    if ('refusal' in reply) {
      store.save({ ...project, totals });
      return { halt: endForRefusal(reply.refusal, 'supervisor') };
    }
    store.save({ ...project, totals }, { type: 'supervisor.replied', purpose, usage: reply.usage });

    const reading = readReply(redact(reply.text), read);
    if ('value' in reading || round === CORRECTIONS) return reading;
    store.note({ type: 'notice', level: 'info', message: `Asking the supervisor again. ${reading.problem}` });
    next = correctionPrompt(prompt, reply.text, reading.problem);
  }
}

/** Of several objects the last usable one counts, since a model that shows an example shows it first. */
function readReply<T>(text: string, read: Consultation<T>['read']): Reading<T> {
  const { objects, cutOff } = extractJson(text);
  if (cutOff) return { problem: 'The JSON was cut off before its end. Keep it shorter.' };
  const readings = objects.map(read);
  return (
    readings.findLast((each) => 'value' in each) ??
    readings.at(-1) ?? { problem: 'The reply held no valid JSON object.' }
  );
}
