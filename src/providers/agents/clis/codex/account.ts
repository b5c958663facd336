import * as z from 'zod';
import { paidBy, SIGNED_OUT, UNKNOWN_ACCOUNT } from '../account-status.ts';
import { knownItems, parseJson } from '../reader.ts';
import type { AgentAccount } from '../types.ts';

const doctorSchema = z.object({ checks: z.object({ 'auth.credentials': z.object({ status: z.string() }) }) });
const catalogSchema = z.object({ models: knownItems(z.object({ slug: z.string(), visibility: z.literal('list') })) });

export const account: AgentAccount = {
  login: (method) => ({ args: method === 'device' ? ['login', '--device-auth'] : ['login'] }),
  logout: { args: ['logout'] },
  async status(query, env, quick) {
    // `codex login status` does not report this key.
    if (env.CODEX_API_KEY)
      return paidBy('api', 'the API key in CODEX_API_KEY, which overrides a sign-in when headless');
    const { ok, stdout, stderr } = await query('login', 'status');
    const printed = stdout + stderr;
    if (ok && /using ChatGPT/i.test(printed)) return paidBy('subscription', 'your ChatGPT subscription');
    if (ok && /API key/i.test(printed)) return paidBy('api', 'the API key that Codex has saved');
    if (!/not logged in/i.test(printed)) return { ...UNKNOWN_ACCOUNT, signed_in: ok || null };
    // A custom model provider needs no sign-in, but only the slower `codex doctor` reports it.
    if (quick)
      return { ...UNKNOWN_ACCOUNT, text: "the model provider in Codex's settings, if any: it is not signed in" };
    const report = parseJson((await query('doctor', '--json')).stdout, doctorSchema);
    const provided = report?.checks['auth.credentials'].status === 'ok';
    return provided ? paidBy('api', "the model provider in Codex's settings") : SIGNED_OUT;
  },
  async models(query) {
    const catalog = parseJson((await query('debug', 'models')).stdout, catalogSchema);
    return catalog?.models.map(({ slug }) => slug) ?? [];
  },
};
