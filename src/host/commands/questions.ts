import type { Done } from '../../machine/protocol.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { plural } from '../../state/model/common/text.ts';
import { type LineComment, quoteComment } from '../../state/model/plan/remarks.ts';
import type { Settlement } from '../../state/model/transitions/questions.ts';
import { settleQuestion } from '../../state/model/transitions/questions.ts';
import { changeOf } from '../../state/model/views/status.ts';
import type { Host } from '../host.ts';
import type { Handlers } from './handlers.ts';

export const questionHandlers = {
  'question.answer': (host, { id, text }) => settle(host, id, { status: 'answered', text }),
  'question.approve': (host, { id }) => settle(host, id, { status: 'approved', text: '' }),
  async 'question.reject'(host, { id, comment, comments }) {
    const quoted = await Promise.all(comments.map((each) => quote(host, id, each)));
    return settle(host, id, { status: 'rejected', text: [comment, ...quoted].filter(Boolean).join('\n\n') });
  },
} satisfies Handlers;

function settle(host: Host, id: string, settlement: Settlement): Done {
  const { settled } = host.store.update(settleQuestion, id, settlement, new Date());
  return { message: `${settled.id} ${settled.status}` };
}

async function quote(host: Host, id: string, comment: LineComment): Promise<string> {
  const project = host.store.project();
  const question = project.questions.find((each) => each.id === id.toLowerCase());
  const change = question?.task_id ? changeOf(project, question.task_id, question.lane) : null;
  if (!change) throw invalid(`${id} is about no change, so it has no lines to comment on.`);
  const { git } = await (await host.providers()).wiring();
  const { line, old } = comment;
  const fromDiff = git.projectPathOf(comment.path);
  const path = (await git.changedFiles(change)).some((file) => file.path === fromDiff) ? fromDiff : comment.path;
  const text = await git.readFile(old ? change.base : change.tree, path);
  if (text === null) throw invalid(`The change has no text file ${path}. Name it from the project's folder.`);
  const lines = text.replace(/\n$/, '').split('\n');
  if (line > lines.length) throw invalid(`${path} has ${plural(lines.length, 'line')}, and no line ${line}.`);
  return quoteComment({ ...comment, path }, host.redactor.text(lines[line - 1] ?? ''));
}
