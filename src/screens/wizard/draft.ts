import type { AcpChoice, Choices, Side } from '../../state/model/config/choices.ts';
import {
  agentOf,
  type Backend,
  backendOf,
  backendSchema,
  type Config,
  isApi,
  isBackend,
  modelOf,
} from '../../state/model/config/config.ts';
import { offeredAgents, typedAgent } from './acp-agents.ts';
import type { Answers, Guide } from './steps.ts';

/** The answer for an ACP agent that is not on the list. No profile can have this name. */
export const OTHER_AGENT = '(other)';

/** The wizard's answers so far. Unanswered questions fall back to the current settings. */
export class Draft {
  readonly answers: Answers = {};
  readonly #before: Record<Choices['scope'], Config>;

  constructor(
    private readonly guide: Guide,
    private readonly fixedScope?: Choices['scope'],
  ) {
    this.#before = { global: guide.configIn('global'), project: guide.configIn('project') };
  }

  get before(): Config {
    return this.#before[this.scope];
  }

  get scope(): Choices['scope'] {
    return this.fixedScope ?? (this.answers.scope === 'global' ? 'global' : 'project');
  }

  backend(side: Side): Backend {
    const before = this.before;
    const split = side === 'worker' || backendOf(before, 'supervisor') !== backendOf(before, 'worker');
    return (
      backendSchema.safeParse(this.answers[side]).data ?? (split ? backendOf(before, side) : this.backend('worker'))
    );
  }

  get acpAgents(): AcpChoice[] {
    return offeredAgents(this.before, this.guide.acpAgents());
  }

  /** The name of one of `acpAgents`, or `OTHER_AGENT`. */
  acpAnswer(side: Side): string {
    const names = this.acpAgents.map(({ name }) => name);
    const split = agentOf(this.before, 'supervisor') !== agentOf(this.before, 'worker');
    const follows = side === 'supervisor' && this.backend('worker') === 'acp';
    const configured = split || !follows ? agentOf(this.before, side) : undefined;
    const wanted = [this.answers[`agent.${side}`], configured, follows ? this.acpAnswer('worker') : names[0]];
    return wanted.find((name) => name === OTHER_AGENT || (name && names.includes(name))) ?? OTHER_AGENT;
  }

  /** The command typed for an agent that is not on the list. */
  acpCommand(side: Side): string {
    return this.answers[`command.${side}`] ?? (side === 'supervisor' ? this.acpCommand('worker') : '');
  }

  /** The chosen ACP agent, or null if that side's backend is not `acp`. */
  acpAgent(side: Side): AcpChoice | null {
    if (this.backend(side) !== 'acp') return null;
    const [offered, answer] = [this.acpAgents, this.acpAnswer(side)];
    const listed = offered.find(({ name }) => name === answer);
    if (listed) return listed;
    const command = wordsOf(this.acpCommand(side));
    const worker = side === 'supervisor' ? this.acpAgent('worker') : null;
    if (worker && worker.command.join('\0') === command.join('\0')) return worker;
    const others = [...offered, ...(worker ? [worker] : [])].map(({ name }) => name);
    return typedAgent(command, [...Object.keys(this.before.profiles), ...others]);
  }

  /** The backend's name, or the profile's name for an ACP agent. */
  name(side: Side): string {
    return this.acpAgent(side)?.name ?? this.backend(side);
  }

  model(side: Side): string {
    const [name, before] = [this.name(side), this.before];
    const shared = side === 'supervisor' && name === this.name('worker') ? this.model('worker') : '';
    const configured = this.#isNew(name) ? '' : modelOf(before, side, name);
    return this.answers[`model.${side}.${name}`] ?? (configured || shared);
  }

  #isNew(name: string): boolean {
    return !isBackend(name) && !Object.hasOwn(this.before.profiles, name);
  }

  choices(): Choices {
    const before = this.before;
    const chosen = (side: Side): Choices[Side] => ({
      backend: this.backend(side),
      model: this.model(side),
      profile: this.acpAgent(side)?.name,
    });
    const [worker, supervisor] = [chosen('worker'), chosen('supervisor')];
    const choices: Choices = {
      scope: this.scope,
      worker,
      supervisor,
      addresses: {},
      keys: {},
      programs: {},
      profiles: {},
    };
    for (const side of ['worker', 'supervisor'] as const) {
      const { backend } = choices[side];
      const [address, key, program] = [`address.${backend}`, `key.${backend}`, `program.${side}`].map(
        (id) => this.answers[id],
      );
      if (isApi(backend) && address !== undefined && address !== before[backend].base_url)
        choices.addresses[backend] = address;
      if (isApi(backend) && key) choices.keys[backend] = key;
      if (backend === 'command' && program && program !== this.program(side)) choices.programs[side] = wordsOf(program);
      const agent = this.acpAgent(side);
      if (agent && this.#isNew(agent.name)) choices.profiles[agent.name] = agent.command;
    }
    return choices;
  }

  program(side: Side): string {
    const argv = this.before.command[side === 'worker' ? 'worker' : 'model'];
    return argv.map(quoted).join(' ');
  }

  describe(side: Side, asConfigured = false): string {
    const { config } = this.guide;
    const backend = asConfigured ? agentOf(config, side) : this.name(side);
    const model = asConfigured ? modelOf(config, side, backend) : this.model(side);
    return model ? `${backend} (${model})` : backend;
  }
}

/** Splits a command line at spaces, except within quotes. An unclosed quote is an ordinary character. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** Quotes a word so that `wordsOf` reads it back unchanged. */
function quoted(word: string): string {
  return /^[^\s"']+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}
