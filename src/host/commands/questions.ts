import type { Done } from '../../machine/protocol.ts';
import { type Settlement, settleQuestion } from '../../machine/questions.ts';
import type { Host } from '../host.ts';
import type { Handlers } from './index.ts';

export const questionHandlers = {
  'question.answer': (host, { id, text }) => settle(host, id, { status: 'answered', text }),
  'question.approve': (host, { id }) => settle(host, id, { status: 'approved', text: '' }),
  'question.reject': (host, { id, comment }) => settle(host, id, { status: 'rejected', text: comment }),
} satisfies Handlers;

function settle(host: Host, id: string, settlement: Settlement): Done {
  const question = settleQuestion(host.store, id, settlement);
  return { message: `${question.id} ${question.status}` };
}
