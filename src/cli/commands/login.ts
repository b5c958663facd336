import type { Layout } from '../../host/services/project.ts';
import { accountOf, isCli, runAccountCommand } from '../../host/services/setup/accounts.ts';
import { forgetKey, storedIn, storeKey } from '../../host/services/setup/keys.ts';
import { readSetup } from '../../host/services/setup/readiness.ts';
import { confirmedSettings } from '../../host/services/trust/index.ts';
import { refuseInsideWorker } from '../../host/transport/worker-guard.ts';
import { requireConsent } from '../../screens/text/ask.ts';
import { note, print, printJson, warn } from '../../screens/text/output.ts';
import { accountLines } from '../../screens/text/settings.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import {
  agentOf,
  agentsIn,
  BACKENDS,
  type Backend,
  backendsIn,
  type Config,
  canonicalName,
  isApi,
} from '../../state/model/config/config.ts';
import { type Agent, agentNames, resolveAgent } from '../../state/model/config/profiles.ts';
import { EXIT } from '../exit.ts';
import { readSecret } from '../io.ts';
import type { JsonFlag } from '../project.ts';
import { currentLayout } from '../project.ts';
import { ensureTrusted } from '../trust.ts';

interface Flags {
  browser?: boolean;
  apiKey?: boolean;
  yes?: boolean;
}

const APIS = BACKENDS.filter(isApi);
const NAME_AN_API = `cloop stores keys for ${APIS.join(', ')}. Name one, as in: cloop login openai --api-key`;
const OWN_SIGN_IN = 'An ACP agent signs in and out with its own command. To see its status: cloop login status';

export async function login(name: string | undefined, flags: Flags): Promise<number> {
  const { layout, config, backend, name: agent } = target(name);
  if (config.profile?.has_own_key && isApi(backend))
    throw invalid(`${agent} takes its key from ${config[backend].api_key_env}. Set that variable.`);
  if (isApi(backend) || flags.apiKey) {
    if (flags.browser)
      throw invalid(`${backend} takes an API key. For a subscription, sign in to claudecode or codex.`);
    if (name !== undefined && !isApi(backend)) throw invalid(`${backend} keeps its own keys. ${NAME_AN_API}`);
    await readAndStoreKey(layout, config, name === undefined ? undefined : backend);
    return EXIT.ok;
  }
  if (backend === 'acp') throw invalid(OWN_SIGN_IN);
  if (!isCli(backend)) throw invalid(`The ${backend} provider has no sign-in. Name another, as in: cloop login codex`);
  await ensureTrusted(layout, flags);
  await runAccountCommand(layout, config, backend, flags.browser ? 'browser' : 'device', note);
  return status(agent, {});
}

export async function status(name: string | undefined, { json }: JsonFlag): Promise<number> {
  const layout = currentLayout();
  const { config } = await confirmedSettings(layout);
  const asked = name === undefined ? undefined : [backendNamed(config, name)];
  const needed = asked ?? agentsIn(config);
  const backends = asked ?? [...new Set([...needed, ...APIS.filter((api) => storedIn(layout.home, api))])];
  const accounts = await Promise.all(backends.map((backend) => accountOf(layout, config, backend)));
  if (json) printJson(accounts);
  else print(...accountLines(accounts));
  return accounts.some(({ backend, fix }) => fix && needed.includes(backend)) ? EXIT.failed : EXIT.ok;
}

export async function logout(name: string | undefined, flags: Flags): Promise<number> {
  const { layout, config, backend } = target(name);
  if (isApi(backend)) {
    const { found, left } = forgetKey(layout.home, backend);
    print(found ? `Removed the stored key for ${backend}` : `No key is stored for ${backend}`);
    if (left) warn(`The keychain would not delete "${left}". cloop no longer uses it; delete it there by hand.`);
    if (process.env[config[backend].api_key_env]) warn(`${config[backend].api_key_env} is set, and is still used.`);
    return EXIT.ok;
  }
  if (backend === 'acp') throw invalid(OWN_SIGN_IN);
  if (!isCli(backend))
    throw invalid(`The ${backend} provider has no sign-in. Name another, as in: cloop logout openai`);
  if (name === undefined) await requireConsent(`Sign ${backend} out, for all its uses outside cloop too?`, flags.yes);
  await ensureTrusted(layout, flags);
  await runAccountCommand(layout, config, backend, null, note);
  return EXIT.ok;
}

function target(name: string | undefined): Agent & { layout: Layout } {
  const layout = currentLayout();
  refuseInsideWorker(layout);
  const { config } = readSetup(layout);
  const agent = resolveAgent(
    config,
    'worker',
    name === undefined ? agentOf(config, 'worker') : backendNamed(config, name),
    process.env,
  );
  return { layout, ...agent, config: agent.config.profile ? agent.config : config };
}

/** The error does not echo `name`, which may be an API key typed in the wrong place. */
function backendNamed(config: Config, name: string): string {
  if (agentNames(config).includes(canonicalName(name))) return canonicalName(name);
  throw invalid(
    `That is no backend. Use one of: ${agentNames(config).join(', ')}. A key is typed or piped in, never an argument.`,
  );
}

/** With no backend named, stores the key for the API in use, or else for the one that its prefix suggests. */
async function readAndStoreKey(layout: Layout, config: Config, wanted: Backend | undefined): Promise<void> {
  const chosen = (wanted ? [wanted] : backendsIn(config)).find(isApi);
  const key = (await readSecret(chosen ? `API key for ${chosen}` : 'API key')).trim();
  const api = chosen ?? (key.startsWith('sk-ant-') ? 'anthropic' : key.startsWith('sk-') ? 'openai' : null);
  if (!api) throw invalid(`Nothing was stored. ${NAME_AN_API}`);
  print(oneLine(`Stored the key for ${api} in ${storeKey(layout.home, api, key)}`));
  if (process.env[config[api].api_key_env]) warn(`${config[api].api_key_env} is set, and wins over the stored key.`);
  if (!backendsIn(config).includes(api)) note(`To use it: cloop config set provider ${api}`);
}
