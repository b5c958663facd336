import type { Choices, Side } from '../../state/model/choices.ts';
import { type Backend, backendOf, backendSchema, type Config, isApi, modelOf } from '../../state/model/config.ts';
import type { Answers, Guide } from './steps.ts';

/** The answers so far, with the present settings standing in for those that are still to come. */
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

  model(side: Side): string {
    const [backend, before] = [this.backend(side), this.before];
    const shared = side === 'supervisor' && backend === this.backend('worker') ? this.model('worker') : '';
    return this.answers[`model.${side}.${backend}`] ?? (modelOf(before, side, backend) || shared);
  }

  choices(): Choices {
    const before = this.before;
    const chosen = (side: Side): Choices[Side] => ({ backend: this.backend(side), model: this.model(side) });
    const [worker, supervisor] = [chosen('worker'), chosen('supervisor')];
    const choices: Choices = { scope: this.scope, worker, supervisor, addresses: {}, keys: {}, programs: {} };
    for (const side of ['worker', 'supervisor'] as const) {
      const { backend } = choices[side];
      const [address, key, program] = [`address.${backend}`, `key.${backend}`, `program.${side}`].map(
        (id) => this.answers[id],
      );
      if (isApi(backend) && address !== undefined && address !== before[backend].base_url)
        choices.addresses[backend] = address;
      if (isApi(backend) && key) choices.keys[backend] = key;
      if (backend === 'command' && program && program !== this.program(side)) choices.programs[side] = wordsOf(program);
    }
    return choices;
  }

  program(side: Side): string {
    const argv = this.before.command[side === 'worker' ? 'worker' : 'model'];
    return argv.map(quoted).join(' ');
  }

  describe(side: Side, asConfigured = false): string {
    const { config } = this.guide;
    const backend = asConfigured ? backendOf(config, side) : this.backend(side);
    const model = asConfigured ? modelOf(config, side, backend) : this.model(side);
    return model ? `${backend} (${model})` : backend;
  }
}

/** Split at spaces, except within quotes. A quote that is never closed is an ordinary character. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** As `wordsOf` reads it back. */
function quoted(word: string): string {
  return /^[^\s"']+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}
