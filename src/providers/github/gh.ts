import { execa } from 'execa';
import type * as z from 'zod';
import { failed, messageOf } from '../../state/model/common/errors.ts';
import { trimMiddle } from '../../state/model/common/text.ts';
import { describeIssues } from '../../state/model/common/values.ts';
import { withoutGitVariables } from '../git/plumbing/git.ts';

const TIMEOUT_MS = 120_000;
/** The exit code of `gh` when it is not signed in. See `gh help exit-codes`. */
const NEEDS_SIGN_IN = 4;
const PLAIN = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
};

/** The user's own `gh`, with their sign-in. cloop never sees a token. */
export class Gh {
  constructor(private readonly cwd: string) {}

  async text(args: readonly string[], input = ''): Promise<string> {
    const env = { ...process.env, ...withoutGitVariables(), ...PLAIN };
    const options = { cwd: this.cwd, env, extendEnv: false, input, timeout: TIMEOUT_MS, reject: false };
    const result = await execa('gh', args, options);
    if (!result.failed) return result.stdout;
    if (result.code === 'ENOENT') {
      throw failed(
        "Pull requests need GitHub's gh, which is not on the PATH. Install it from https://cli.github.com and run: gh auth login\nThe report needs no gh: cloop pr --dry-run",
      );
    }
    if (result.exitCode === NEEDS_SIGN_IN) throw failed('gh is not signed in. Run: gh auth login');
    const said = result.timedOut ? 'It did not answer in time.' : [result.stderr, result.stdout].join('\n').trim();
    throw failed(`${nameOf(args)} failed: ${trimMiddle(said, 1000)}\nPut that right, then run the command again.`);
  }

  async json<T>(schema: z.ZodType<T>, args: readonly string[], input?: string): Promise<T> {
    const text = await this.text(args, input);
    try {
      const parsed = schema.safeParse(JSON.parse(text));
      if (parsed.success) return parsed.data;
      throw new Error(describeIssues(parsed.error));
    } catch (error) {
      throw failed(`Cannot read what ${nameOf(args)} printed (${messageOf(error)}). Upgrade gh, then try again.`);
    }
  }
}

function nameOf(args: readonly string[]): string {
  return `gh ${args.slice(0, 2).join(' ')}`;
}
