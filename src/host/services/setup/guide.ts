/** What the wizards need to know and do on this machine. Nothing is written before `save`. */
import type { Executor } from '../../../machine/ports.ts';
import { installedAgents } from '../../../providers/agents/acp/known.ts';
import { type ApiKey, keysFromEnvironment } from '../../../providers/agents/api/endpoint.ts';
import { listCliModels } from '../../../providers/agents/clis/accounts.ts';
import { findExecutable } from '../../../providers/agents/clis/executable.ts';
import { createSupervisor, listApiModels } from '../../../providers/agents/supervisors.ts';
import { readingExecutor } from '../../../providers/executors/local.ts';
import { failed, invalid } from '../../../state/model/common/errors.ts';
import { type AcpChoice, type Choices, nameOf, type Side, valuesOf } from '../../../state/model/config/choices.ts';
import { type ApiBackend, type Backend, type Config, isApi } from '../../../state/model/config/config.ts';
import { resolveAgent } from '../../../state/model/config/profiles.ts';
import { configOf, configPath, layerAfter, loadLayers } from '../../../state/store/config.ts';
import { findKey, readValue } from '../../../state/store/config-keys.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { confirmedSettings, type Item, unconfirmed, without } from '../trust/index.ts';
import { type Account, accountOf, isCli, probeAgent, runAccountCommand } from './accounts.ts';
import { editConfig } from './edit.ts';
import { apiKeys, checkKey, storedIn, storeKey } from './keys.ts';
import { withPrograms } from './programs.ts';
import { refuseSecrets } from './settings.ts';

const TEST = {
  purpose: 'test',
  prompt: 'This is a test of the connection. Use no tool, and reply with {"ok": true}.',
  schema: { type: 'object', properties: { ok: { type: 'boolean' } }, required: ['ok'] },
};

export class Guide {
  /** The present config, without what came with the repository and is still unconfirmed. */
  readonly config: Config;
  #acpAgents: AcpChoice[] | undefined;

  static async open(layout: Layout): Promise<Guide> {
    return new Guide(layout, await unconfirmed(layout));
  }

  private constructor(
    private readonly layout: Layout,
    private readonly waiting: Item[],
  ) {
    this.config = configOf(loadLayers(layout).map((layer) => without(layer, waiting)));
  }

  /** The config as seen from that scope: the defaults, the global file and, for a project, its own file. */
  configIn(scope: Choices['scope']): Config {
    if (scope === 'global') return configOf(loadLayers(this.layout, scope));
    const files = loadLayers(this.layout).filter(({ name }) => name !== 'environment');
    return configOf(files.map((layer) => without(layer, this.waiting)));
  }

  path(scope: Choices['scope']): string {
    return configPath(this.layout, scope);
  }

  account(backend: Backend): Promise<Account> {
    return accountOf(this.layout, this.config, backend);
  }

  acpAgents(): AcpChoice[] {
    this.#acpAgents ??= installedAgents(this.layout.root);
    return this.#acpAgents;
  }

  keySource(api: ApiBackend): 'environment' | 'stored' | null {
    return keysFromEnvironment(this.config)(api) ? 'environment' : storedIn(this.layout.home, api) ? 'stored' : null;
  }

  checkKey(key: string): void {
    checkKey(key);
  }

  checkAddress(api: ApiBackend, address: string, scope: Choices['scope']): void {
    const key = findKey(`${api}.base_url`);
    const value = readValue(key, [address]);
    if (scope === 'project') refuseSecrets(this.layout, { [key.name]: value });
  }

  checkProgram(program: string): void {
    if (!findExecutable(program, this.layout.root))
      throw invalid(`${program} is no executable file. Give a name in PATH, or a path from the project's root.`);
  }

  async signIn(backend: Backend, say: (hint: string) => void): Promise<void> {
    if (isCli(backend)) await runAccountCommand(this.layout, this.config, backend, 'device', say);
  }

  async models(side: Side, choices: Choices): Promise<string[]> {
    const { backend } = choices[side];
    const config = await this.#configOfSide(side, choices);
    if (backend === 'acp') {
      const { models, fix } = await probeAgent(this.layout, config);
      if (fix) throw failed(fix);
      return models;
    }
    if (isApi(backend)) return listApiModels(config, backend, this.#keysFor(choices, config));
    return isCli(backend) ? listCliModels(backend, { config, root: this.layout.root }) : [];
  }

  /** Sends a tiny prompt to the supervisor's or the worker's model, with read-only tools. Throws if no reply comes. */
  async test(side: Side, choices: Choices, signal: AbortSignal): Promise<void> {
    const { backend, model } = choices[side];
    const chosen = await this.#configOfSide(side, choices);
    const config = {
      ...chosen,
      supervisor: { backend, model: model || (chosen.profile ? chosen[side].model : ''), timeout: '90s' },
    };
    return withPrograms(this.layout, async (means) => {
      means.redactor.learn(Object.values(choices.keys));
      const executorAt = (dir: string): Executor => readingExecutor(means, dir);
      const options = { ...means, executorAt, config, root: this.layout.root, apiKey: this.#keysFor(choices, config) };
      const reply = await createSupervisor(options).ask(TEST, signal);
      if ('refusal' in reply) throw failed(means.redactor.text(reply.refusal.message));
      if (reply.text.trim() === '') throw failed(`${nameOf(choices[side])} gave an empty reply. Try another model.`);
    });
  }

  /** Returns lines that say what was written where. */
  async save(choices: Choices): Promise<string[]> {
    await editConfig(this.layout, choices.scope, this.#valuesOf(choices));
    const stored = Object.entries(choices.keys).map(
      ([api, key]) => `Stored the key for ${api} in ${storeKey(this.layout.home, api as ApiBackend, key)}`,
    );
    return [`Saved the settings in ${this.path(choices.scope)}`, ...stored];
  }

  #valuesOf(choices: Choices): Record<string, unknown> {
    return valuesOf(choices, configOf(choices.scope === 'project' ? loadLayers(this.layout, 'global') : []));
  }

  /** The config as it will be once the choices are saved. */
  #configFor(choices: Choices): Config {
    const values = this.#valuesOf(choices);
    const layers = loadLayers(this.layout);
    const named = (name: string) => layers.filter((layer) => layer.name === name);
    const saved = layerAfter(this.layout, values, choices.scope);
    const waiting = this.waiting.filter(({ key }) => !(key in values));
    const files = choices.scope === 'global' ? [saved] : [...named('global'), without(saved, waiting)];
    return configOf([...files, ...named('environment')]);
  }

  /** Like `#configFor`, with the profile of the supervisor or the worker applied. */
  async #configOfSide(side: Side, choices: Choices): Promise<Config> {
    const [config, { profile }] = [this.#configFor(choices), choices[side]];
    if (!profile) return config;
    const { secrets } = await confirmedSettings(this.layout);
    return resolveAgent(config, side, profile, { ...process.env, ...secrets }).config;
  }

  #keysFor({ keys }: Choices, config: Config): ApiKey {
    return (api) => keys[api] ?? apiKeys(this.layout.home, config)(api);
  }
}
