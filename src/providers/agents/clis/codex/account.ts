import * as z from 'zod';
import { known, parseJson } from '../reader.ts';
import { paidBy, SIGNED_OUT, UNTOLD } from '../standing.ts';
import type { AgentAccount } from '../types.ts';

const doctorSchema = z.object({ checks: z.object({ 'auth.credentials': z.object({ status: z.string() }) }) });
const catalogSchema = z.object({ models: known(z.object({ slug: z.string(), visibility: z.literal('list') })) });

export const account: AgentAccount = {
  login: (method) => ({ args: method === 'device' ? ['login', '--device-auth'] : ['login'] }),
  logout: { args: ['logout'] },
  async standing(query, env, quick) {
    // `codex login status` does not report this key.
    if (env.CODEX_API_KEY)
      return paidBy('api', 'the API key in CODEX_API_KEY, which overrides a sign-in when headless');
    const { ok, stdout, stderr } = await query('login', 'status');
    const said = stdout + stderr;
    if (ok && /using ChatGPT/i.test(said)) return paidBy('subscription', 'your ChatGPT subscription');
    if (ok && /API key/i.test(said)) return paidBy('api', 'the API key that Codex has saved');
    if (!/not logged in/i.test(said)) return { ...UNTOLD, signed_in: ok || null };
    // A custom model provider needs no sign-in, but only the slower `codex doctor` reports it.
    if (quick) return { ...UNTOLD, text: "the model provider in Codex's settings, if any: it is not signed in" };
    const report = parseJson((await query('doctor', '--json')).stdout, doctorSchema);
    const provided = report?.checks['auth.credentials'].status === 'ok';
    return provided ? paidBy('api', "the model provider in Codex's settings") : SIGNED_OUT;
  },
  async models(query) {
    const catalog = parseJson((await query('debug', 'models')).stdout, catalogSchema);
    return catalog?.models.map(({ slug }) => slug) ?? [];
  },
};
