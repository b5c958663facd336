import * as z from 'zod';
import { oneLine } from '../../../../state/model/common/text.ts';
import { paidBy, SIGNED_OUT, UNKNOWN_ACCOUNT } from '../account-status.ts';
import { parseJson } from '../reader.ts';
import type { AgentAccount } from '../types.ts';

const word = z
  .string()
  .transform((text) => oneLine(text, 60))
  .nullish();

const statusSchema = z.object({
  loggedIn: z.boolean(),
  authMethod: word,
  apiProvider: word,
  apiKeySource: word,
  subscriptionType: word,
});

export const account: AgentAccount = {
  // One command covers both methods: if it cannot open a browser, it prints a URL and asks for a code.
  login: () => ({ args: ['auth', 'login'] }),
  logout: { args: ['auth', 'logout'] },
  async status(query, env) {
    const status = parseJson((await query('auth', 'status')).stdout, statusSchema);
    if (!status) return UNKNOWN_ACCOUNT;
    const { loggedIn, authMethod, apiProvider, apiKeySource, subscriptionType } = status;
    if (!loggedIn) return SIGNED_OUT;
    if (apiProvider && apiProvider !== 'firstParty') return paidBy('api', `your ${apiProvider} account`);
    if (apiKeySource) return paidBy('api', `the API key from ${apiKeySource}, which overrides any subscription`);
    if (env.ANTHROPIC_AUTH_TOKEN) return paidBy('api', 'the token in ANTHROPIC_AUTH_TOKEN');
    if (subscriptionType) return paidBy('subscription', `your Claude ${subscriptionType} subscription`);
    if (authMethod === 'oauth_token') return paidBy('subscription', 'the Claude subscription behind its token');
    return { ...UNKNOWN_ACCOUNT, signed_in: true };
  },
  // Claude Code has no command that lists models. These aliases stand for the latest of each model family.
  models: async () => ['fable', 'opus', 'sonnet', 'haiku'],
};
