/** Asking the user, and recording what they say. */

import { invalid } from '../common/errors.ts';
import { withLesson } from '../plan/task.ts';
import type { Project } from '../project.ts';
import { addQuestion, findSavedWork, isPlanned, openQuestions, patchSavedWork, patchTask } from '../project.ts';
import { REMOVE_SECRETS } from '../proof/leaks.ts';
import type { Question, QuestionDraft } from '../run/question.ts';
import { kindOf } from '../run/question.ts';
import type { Update } from './update.ts';

export type Settlement = { status: 'answered' | 'approved' | 'rejected'; text: string };

export function askUser(before: Project, ...drafts: QuestionDraft[]): Update {
  const project = drafts.reduce(addQuestion, before);
  return {
    project,
    events: project.questions.slice(before.questions.length).map((question) => {
      const { id, task_id, text } = question;
      return { type: 'question.asked', id, kind: kindOf(question), task_id, text };
    }),
  };
}

/** The supervisor's questions about the goal, which may be none. They are asked once for a goal. */
export function askToClarify(project: Project, drafts: readonly Omit<QuestionDraft, 'topic'>[]): Update {
  return askUser({ ...project, clarified: true }, ...drafts.map((draft) => ({ ...draft, topic: 'clarify' as const })));
}

/** Once a plan exists or is being made, open questions about the goal are skipped. */
export function skipClarifying(project: Project): Update {
  const isMoot = ({ topic, status }: Question): boolean => topic === 'clarify' && status === 'open';
  if (!project.questions.some(isMoot)) return { project };
  const questions = project.questions.map((each): Question => (isMoot(each) ? { ...each, status: 'skipped' } : each));
  return { project: { ...project, questions } };
}

/** Records the user's answer. The question's task is then ready again, and reads the answer when it restarts. */
export function settleQuestion(
  project: Project,
  id: string,
  { status, text }: Settlement,
  now: Date,
): Update & { settled: Question } {
  const question = settleable(project, id);
  if ((kindOf(question) === 'question') !== (status === 'answered')) {
    const how =
      status === 'answered'
        ? `an approval. Use: cloop approve ${id}, or cloop reject ${id}`
        : `a question. Use: cloop answer ${id} "…"`;
    throw invalid(`${id} is ${how}`);
  }
  const answer = text.trim();
  const settled: Question = {
    ...question,
    status: status === 'answered' && !answer ? 'skipped' : status,
    answer,
    diff: null,
    settled_at: now.toISOString(),
  };
  const questions = project.questions.map((each) => (each === question ? settled : each));
  return {
    project: followUp({ ...project, questions }, settled),
    events: [{ type: 'question.settled', id: question.id, status: settled.status, answer }],
    settled,
  };
}

function settleable(project: Project, id: string): Question {
  const question = project.questions.find((each) => each.id === id.toLowerCase());
  const open = openQuestions(project).map(({ id, task_id }) => (task_id === null ? id : `${id} (task ${task_id})`));
  const hint = open.length > 0 ? `The open ones are: ${open.join(', ')}` : 'None is open.';
  if (!question) throw invalid(`There is no question ${id}. ${hint}`);
  const revisable = question.topic === 'clarify' && !isPlanned(project);
  if (question.status !== 'open' && !revisable) throw invalid(`${id} was already ${question.status}. ${hint}`);
  return question;
}

function followUp(project: Project, question: Question): Project {
  const { status, topic, subject } = question;
  if (status === 'rejected') return sendBack(project, question);
  const trusted = status === 'approved' && topic === 'tool' && subject !== null;
  return trusted ? { ...project, approved_tools: [...project.approved_tools, subject] } : project;
}

/** A rejected change goes back to its worker, with the reason. */
function sendBack(project: Project, { topic, task_id, lane, text, answer }: Question): Project {
  const saved = findSavedWork(project, { task_id: task_id ?? 0, lane });
  // For these two, the task reads the answer when it starts again.
  if (!saved || topic === 'adopt' || topic === 'red') return project;
  const reasons: Partial<Record<Question['topic'], string>> = {
    tamper: `The developer rejected your changes to protected files. Undo them, and make the checks pass without them. What was flagged: ${text}`,
    secret: `The developer will not have a secret committed. ${REMOVE_SECRETS} What they were asked: ${text}`,
  };
  const reason = reasons[topic] ?? 'The developer reviewed your change and rejected it.';
  const setback = { reason: answer ? `${reason}\n\nTheir comment: ${answer}` : reason };
  const sentBack = patchSavedWork(project, saved, { claim: null, conversation: null, setback });
  return patchTask(sentBack, saved.task_id, (task) => withLesson(task, setback.reason));
}
