import * as z from 'zod';

export const questionSchema = z.object({
  /** `q1`, `q2`, and so on. */
  id: z.string(),
  /**
   * Questions: `clarify` is about the goal, `worker` comes from a worker, and `supervisor` from the supervisor at work.
   * Approvals: `tamper` is about protected files, `review` about a finished diff, `adopt` about the user's own
   * edits to lines that an unfinished task wrote, `judge` about work that a judge could not grade, `doubt` about work that it was unsure of, `red` about
   * landing over a check that stays red, `secret` about committing one, and `tool` about a program that the supervisor may call.
   */
  topic: z.enum([
    'clarify',
    'worker',
    'supervisor',
    'tamper',
    'review',
    'adopt',
    'judge',
    'doubt',
    'red',
    'secret',
    'tool',
  ]),
  task_id: z.number().nullable(),
  lane: z.number(),
  text: z.string(),
  options: z.array(z.string()),
  recommended: z.string().nullable(),
  /** The diff to approve. */
  diff: z.string().nullable(),
  /** What a worker said before it asked, or what a red check printed. */
  context: z.string().optional(),
  /** What is shown beside the diff. `caveats` are the worker's caveats and the judges' doubts. */
  review: z
    .object({
      evidence: z.string().nullable(),
      summary: z.string(),
      caveats: z.array(z.string()),
      notes: z.array(z.string()),
    })
    .optional(),
  /** A digest of the diff that ignores context lines, so that an approval survives a move onto a newer base. */
  moved_subject: z.string().optional(),
  /** A digest of what an approval covers, so that a different change has to ask again. */
  subject: z.string().nullable(),
  status: z.enum(['open', 'answered', 'skipped', 'approved', 'rejected']),
  /** The answer, or the comment on a rejection. */
  answer: z.string(),
  settled_at: z.string().optional(),
});
export type Question = z.infer<typeof questionSchema>;
export type QuestionDraft = Pick<Question, 'topic' | 'text'> & Partial<Omit<Question, 'id' | 'status' | 'answer'>>;

export function kindOf({ topic }: Pick<Question, 'topic'>): 'question' | 'approval' {
  return topic === 'clarify' || topic === 'worker' || topic === 'supervisor' ? 'question' : 'approval';
}

/** The recommended answer is always among them. */
export function optionsOf({ options, recommended }: Question): string[] {
  return !recommended || options.includes(recommended) ? options : [recommended, ...options];
}
