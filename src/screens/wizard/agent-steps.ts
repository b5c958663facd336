import { invalid, messageOf } from '../../state/model/common/errors.ts';
import { listSome } from '../../state/model/common/text.ts';
import type { Side } from '../../state/model/config/choices.ts';
import { type ApiBackend, BACKENDS, type Backend, backendSchema, isApi } from '../../state/model/config/config.ts';
import { note } from '../text/output.ts';
import { type Draft, OTHER_AGENT, wordsOf } from './draft.ts';
import type { AccountStatus, Guide, Option, Step, StepContext } from './steps.ts';

const TITLES: Record<Backend, string> = {
  claudecode: 'Claude Code',
  codex: 'Codex',
  copilot: 'GitHub Copilot',
  cursor: 'Cursor',
  gemini: 'Gemini CLI',
  opencode: 'OpenCode',
  anthropic: 'Anthropic API',
  openai: 'OpenAI API',
  ollama: 'Ollama',
  command: 'Your own program',
  acp: 'An ACP agent',
};
const ADDRESSES: Record<ApiBackend, string> = {
  anthropic: "Anthropic's own",
  openai: "OpenAI's own",
  ollama: 'http://localhost:11434',
};
const SIDES = {
  worker: {
    stage: 'worker',
    title: 'Which agent does the work?',
    help: 'A worker edits the files, one task at a time.',
  },
  supervisor: {
    stage: 'supervisor',
    title: 'Which one plans and judges?',
    help: 'The supervisor reads the project, and never edits it.',
  },
};

/** Builds the steps that choose the worker and the supervisor, and looks up their accounts and models. */
export class AgentSteps {
  readonly #accounts = new Map<Backend, AccountStatus>();
  readonly #models = new Map<string, { names: string[]; status?: string }>();
  /** Called when a look-up finishes. */
  onChange: () => void = () => {};

  constructor(
    private readonly guide: Guide,
    private readonly draft: Draft,
  ) {
    // Probing an ACP agent would start it, so that waits until the user has chosen one.
    for (const backend of BACKENDS) if (backend !== 'acp') void this.#probe(backend);
  }

  stepsOf(side: Side): Step[] {
    const backend = this.draft.backend(side);
    const accept = async (name: string, context: StepContext): Promise<void> => {
      const chosen = backendSchema.parse(name);
      if (isApi(chosen) || chosen === 'command' || chosen === 'acp') return;
      context.showProgress(`Looking at ${TITLES[chosen]}…`);
      const { installed, fix } = this.#accounts.get(chosen)?.installed
        ? { installed: true, fix: null }
        : await this.#probe(chosen);
      if (!installed) throw invalid(fix ?? `${TITLES[chosen]} is not installed.`);
    };
    const options = BACKENDS.map((each) => this.#backendOption(each));
    const which: Step = { kind: 'choice', id: side, ...SIDES[side], options, preset: backend, accept };
    if (backend === 'command') return [which, this.#programStep(side)];
    if (backend === 'acp') return [which, ...this.#acpSteps(side), this.#modelStep(side)];
    const sameAsWorker = side === 'supervisor' && backend === this.draft.backend('worker');
    return [
      which,
      ...(sameAsWorker ? [] : isApi(backend) ? this.#apiSteps(side, backend) : this.#signInSteps(side, backend)),
      this.#modelStep(side),
    ];
  }

  /** Starts fetching the list of models when a model step opens. */
  enter({ id }: Step): void {
    const side = (['worker', 'supervisor'] as const).find((each) => id.startsWith(`model.${each}.`));
    if (!side) return;
    const key = this.#listKey(side);
    if (this.#models.get(key)?.names.length) return;
    this.#models.set(key, { names: [], status: 'Asking for its models…' });
    const show = (names: string[], status?: string): void => {
      this.#models.set(key, { names, status });
      this.onChange();
    };
    this.guide.models(side, this.draft.choices()).then(
      (names) => show(names, names.length > 0 ? undefined : 'It lists no models. Type / and a name.'),
      (error: unknown) => show([], `Could not list its models: ${messageOf(error)}`),
    );
  }

  #backendOption(backend: Backend): Option {
    const option = { value: backend, label: TITLES[backend] };
    const account = this.#accounts.get(backend);
    if (backend === 'command') return { ...option, detail: 'any executable' };
    if (backend === 'acp') {
      const titles = this.draft.acpAgents.map(({ title }) => title);
      return titles.length > 0
        ? { ...option, detail: listSome(titles), mark: 'ready' }
        : { ...option, detail: 'any that speaks the protocol' };
    }
    if (!account) return { ...option, detail: 'looking…' };
    if (isApi(backend) && account.signed_in === null) return { ...option, detail: account.detail };
    return {
      ...option,
      detail: account.detail,
      mark: !account.installed ? 'absent' : account.fix ? 'unready' : 'ready',
    };
  }

  #programStep(side: Side): Step {
    return {
      kind: 'text',
      id: `program.${side}`,
      stage: side,
      title: `Which program is the ${side}?`,
      help:
        side === 'worker'
          ? 'It finds its task in the file $CLOOP_PROMPT_FILE.'
          : 'It reads a prompt on stdin, and prints the reply.',
      example: side === 'worker' ? './my-agent --fast' : './my-model',
      preset: this.draft.program(side),
      accept: (line) => this.guide.checkProgram(wordsOf(line)[0] ?? 'Nothing'),
    };
  }

  #acpSteps(side: Side): Step[] {
    const [agents, preset] = [this.draft.acpAgents, this.draft.acpAnswer(side)];
    const which: Step = {
      kind: 'choice',
      id: `agent.${side}`,
      stage: side,
      title: `Which ACP agent is the ${side}?`,
      options: [
        ...agents.map(({ name, title, command }) => ({ value: name, label: title, detail: command.join(' ') })),
        { value: OTHER_AGENT, label: 'Another', detail: 'give its command' },
      ],
      preset,
    };
    const command: Step = {
      kind: 'text',
      id: `command.${side}`,
      stage: side,
      title: 'Which command starts it?',
      help: 'The one that makes it speak the Agent Client Protocol on stdin and stdout.',
      example: 'my-agent --acp',
      preset: this.draft.acpCommand(side),
      accept: (line) => this.guide.checkProgram(wordsOf(line)[0] ?? 'Nothing'),
    };
    return [...(agents.length > 0 ? [which] : []), ...(preset === OTHER_AGENT ? [command] : [])];
  }

  #apiSteps(stage: Side, api: ApiBackend): Step[] {
    const source = this.guide.keySource(api);
    const variable = this.guide.config[api].api_key_env;
    const address: Step = {
      kind: 'text',
      id: `address.${api}`,
      stage,
      title: `Which server does ${api} talk to?`,
      help: 'Leave it empty for the usual one, or give the address of any compatible server.',
      example: ADDRESSES[api],
      preset: this.draft.before[api].base_url,
      accept: (url) => this.guide.checkAddress(api, url, this.draft.scope),
    };
    const key: Step = {
      kind: 'text',
      form: 'secret',
      id: `key.${api}`,
      stage,
      title: `What is your API key for ${api}?`,
      help: `It goes to the keychain, or else to a file that only you can read. Leave it empty to ${source ? 'keep the stored one' : `set ${variable} yourself`}.`,
      example: 'Paste it here',
      preset: '',
      accept: (typed) => (typed ? this.guide.checkKey(typed) : undefined),
    };
    return source === 'environment' || api === 'ollama' ? [address] : [address, key];
  }

  /** The sign-in step, if one is needed. Once answered it stays in the flow, so the user can go back to it. */
  #signInSteps(stage: Side, backend: Backend): Step[] {
    const id = `login.${backend}`;
    const signedIn = this.#accounts.get(backend)?.signed_in !== false;
    if (signedIn && this.draft.answers[id] === undefined) return [];
    const accept = async (answer: string, context: StepContext): Promise<void> => {
      if (answer !== 'now') return;
      this.draft.answers[id] = 'later';
      await context.lend(() => this.guide.signIn(backend, note));
      context.showProgress(`Looking at ${TITLES[backend]}…`);
      const { fix } = await this.#probe(backend);
      if (fix) throw invalid(fix);
    };
    const options = [
      { value: 'now', label: 'Sign in now', detail: 'through its own command' },
      { value: 'later', label: 'Go on without', detail: `later: cloop login ${backend}` },
    ];
    return [
      {
        kind: 'choice',
        id,
        stage,
        title: `${TITLES[backend]} is ${signedIn ? '' : 'not '}signed in`,
        options,
        preset: 'now',
        accept,
      },
    ];
  }

  #modelStep(side: Side): Step {
    const [backend, preset] = [this.draft.backend(side), this.draft.model(side)];
    const { names = [], status } = this.#models.get(this.#listKey(side)) ?? {};
    const models = [...new Set([preset, ...names])].filter(Boolean).sort((a, b) => names.indexOf(a) - names.indexOf(b));
    return {
      kind: 'choice',
      id: `model.${side}.${this.draft.name(side)}`,
      stage: side,
      title: `Which model does the ${side} use?`,
      options: [
        {
          value: '',
          label: 'Default',
          detail: `the usual one for ${this.draft.acpAgent(side)?.title ?? TITLES[backend]}`,
        },
        ...models.map((name) => ({ value: name, label: name })),
      ],
      open: true,
      status,
      preset,
    };
  }

  #listKey(side: Side): string {
    const backend = this.draft.backend(side);
    const { answers } = this.draft;
    return JSON.stringify([
      backend,
      answers[`address.${backend}`],
      answers[`key.${backend}`],
      this.draft.acpAgent(side),
    ]);
  }

  async #probe(backend: Backend): Promise<AccountStatus> {
    const account = await this.guide.account(backend).catch(
      (error: unknown): AccountStatus => ({
        installed: false,
        signed_in: null,
        detail: 'cannot tell',
        fix: messageOf(error),
      }),
    );
    this.#accounts.set(backend, account);
    this.onChange();
    return account;
  }
}
