import * as z from 'zod';
import { failed } from '../../state/model/common/errors.ts';
import { describeIssues, isRecord } from '../../state/model/common/values.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { inform } from '../effects.ts';
import type { Prompt } from '../ports.ts';
import { correctionPrompt } from '../prompts/supervisor.ts';
import { causeOf } from '../run/endings.ts';
import type { Runtime } from '../run/policy.ts';
import { type Asking, ask } from './ask.ts';
import { extractJson } from './extract.ts';

const CORRECTIONS = 2;

export type Reading<T> = { value: T } | { problem: string };

export interface Consultation<T> extends Asking, Prompt {
  purpose: string;
  /** The shape that the model is asked for. `read` may accept more. */
  shape: z.ZodType;
  read(reply: unknown): Reading<T>;
  dir?: string;
}

/** Asks the supervisor, and sends a wrong reply back with what is wrong. `halt` means it would not answer at all. */
export async function consult<T>(
  runtime: Runtime,
  { purpose, prompt, shared, shape, read, dir, ...asking }: Consultation<T>,
  signal: AbortSignal,
): Promise<Reading<T> | { halt: RunEnd }> {
  const { store, redact } = runtime.ports;
  const schema = z.toJSONSchema(shape, { target: 'draft-7' });
  const request = { purpose, shared: shared?.map((section) => redact(section)), schema, dir };
  let next = prompt;
  for (let round = 0; ; round++) {
    const reply = await ask(runtime, { ...request, prompt: redact(next) }, asking, signal);
    if ('halt' in reply) return reply;
    const reading = readReply(redact(reply.text), prompt, read);
    if ('value' in reading || round === CORRECTIONS) return reading;
    inform(store, `Asking the supervisor again. ${reading.problem}`);
    next = correctionPrompt(prompt, reply.text, reading.problem);
  }
}

/** Like `consult`, for a command that the user is waiting on: it throws unless it gets a valid reply. */
export async function demand<T>(runtime: Runtime, consultation: Consultation<T>, signal: AbortSignal): Promise<T> {
  const result = await consult(runtime, consultation, signal);
  if ('value' in result) return result.value;
  throw failed(reasonOf(result));
}

export function reasonOf(result: { problem: string } | { halt: RunEnd }): string {
  return 'halt' in result
    ? causeOf(result.halt)
    : `The supervisor gave no usable reply in three tries. ${result.problem}`;
}

/** Reads a reply of this shape. `objection` says what else is wrong with one, if anything is. */
export function readerOf<T>(
  shape: z.ZodType<T>,
  objection?: (value: T) => string | null,
): (reply: unknown) => Reading<T> {
  return (reply) => {
    const parsed = shape.safeParse(withoutNulls(reply));
    if (!parsed.success) return { problem: `${describeIssues(parsed.error)}.` };
    const problem = objection?.(parsed.data);
    return problem ? { problem } : { value: parsed.data };
  };
}

/** A model that is held to a strict schema writes null for what it leaves out. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) => (each === null ? [] : [[key, withoutNulls(each)]])),
  );
}

/** Every prompt ends with an example reply. A model that only echoes that example has not replied. */
function readReply<T>(reply: string, prompt: string, read: Consultation<T>['read']): Reading<T> {
  const found = extractJson(reply);
  if ('problem' in found) return found;
  return prompt.trimEnd().endsWith(found.text)
    ? { problem: 'That is the example, and not a reply.' }
    : read(found.value);
}
