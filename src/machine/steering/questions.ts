import { invalid } from '../../state/model/common/errors.ts';
import { withLesson } from '../../state/model/plan/task.ts';
import {
  findSavedWork,
  isPlanned,
  openQuestions,
  type Project,
  patchSavedWork,
  patchTask,
} from '../../state/model/project.ts';
import { REMOVE_SECRETS } from '../../state/model/proof/leaks.ts';
import type { JournalEvent } from '../../state/model/run/journal.ts';
import { kindOf, type Question } from '../../state/model/run/question.ts';
import type { Store } from '../ports.ts';

/** The journal entries for the questions that one state of a project has and an earlier one had not. */
export function askedIn(before: Project, after: Project): JournalEvent[] {
  const known = new Set(before.questions.map((question) => question.id));
  return after.questions
    .filter((question) => !known.has(question.id))
    .map((question) => ({
      type: 'question.asked',
      id: question.id,
      kind: kindOf(question),
      task_id: question.task_id,
      text: question.text,
    }));
}

export type Settlement = { status: 'answered' | 'approved' | 'rejected'; text: string };

/** Records the user's word on a question. Its task is then ready again, and reads the word when it restarts. */
export function settleQuestion(store: Store, id: string, { status, text }: Settlement): Question {
  const project = store.project();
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
    settled_at: new Date().toISOString(),
  };
  const next = { ...project, questions: project.questions.map((each) => (each === question ? settled : each)) };
  const event = { type: 'question.settled', id: question.id, status: settled.status, answer } as const;
  store.save(followUp(next, settled), event);
  return settled;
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
