import * as z from 'zod';
import { describeIssues } from '../../state/model/document.ts';
import { addQuestion, type RunEnd } from '../../state/model/project.ts';
import type { Ports } from '../ports.ts';
import { clarifyPrompt } from '../prompts/supervisor.ts';
import { askedIn } from '../questions.ts';
import { consult } from './consult.ts';
import { overviewOf } from './overview.ts';

const MOST_QUESTIONS = 5;

const text = z.string().trim().min(1);
const shape = z.object({
  questions: z.array(
    z.object({ question: text, options: z.array(text).optional(), recommended: z.string().optional() }),
  ),
});
const replySchema = z.object({
  questions: z.array(z.object({ question: text, options: z.array(text).nullish(), recommended: z.string().nullish() })),
});

/** Has the supervisor ask what is unclear, and opens its questions. */
export async function clarify(ports: Ports, signal: AbortSignal): Promise<{ halt?: RunEnd }> {
  const { store, repository } = ports;
  const overview = await overviewOf(repository, ports.projectChecks(repository.inPlace().dir));
  const read = (reply: unknown): { value: z.infer<typeof replySchema> } | { problem: string } => {
    const parsed = replySchema.safeParse(reply);
    return parsed.success ? { value: parsed.data } : { problem: describeIssues(parsed.error) };
  };
  const result = await consult(
    ports,
    { purpose: 'clarify', prompt: clarifyPrompt(store.project(), overview), shape, read },
    signal,
  );
  if ('halt' in result) return result;
  if ('problem' in result) {
    store.note({
      type: 'notice',
      level: 'warning',
      message: `Planning without clarifying questions. ${result.problem}`,
    });
    return {};
  }

  const before = store.project();
  let project = { ...before, clarified: true };
  for (const { question, options, recommended } of result.value.questions.slice(0, MOST_QUESTIONS)) {
    project = addQuestion(project, {
      topic: 'clarify',
      text: question,
      options: options ?? [],
      recommended: recommended || null,
    });
  }
  store.save(project, ...askedIn(before, project));
  return {};
}
