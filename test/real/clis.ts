/** The real CLIs' surroundings. Importing this outside the seal of `npm run test:real` throws. */
import { networkInterfaces } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import type { ModelRequest, Step } from '../support/mock-model.ts';
import { writeFiles } from '../support/scratch.ts';

const addresses = Object.values(networkInterfaces()).flat();
if (!process.env.CLOOP_TEST_SEALED || addresses.some(({ internal }) => !internal)) {
  throw new Error('These tests run real agent CLIs, and only with the network sealed off. Use: npm run test:real');
}

const KEY = 'sk-made-up-for-the-mock-model-0000';

function claudecode({ home, project, url, newcomer }) {
  const state = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: newcomer ? [] : [KEY.slice(-20)] },
    projects: { [project]: { hasTrustDialogAccepted: !newcomer } },
  };
  writeFiles(home, { '.claude.json': JSON.stringify(state) });
  return {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    DISABLE_AUTOUPDATER: '1',
  };
}

function codex({ home, project, url, newcomer }) {
  const config = `model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
# Stopped in mid-command, its sandbox leaves empty folders such as .git wherever it may write.
sandbox_workspace_write.exclude_slash_tmp = true
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, remote_plugin = false, apps = false, daemon_updates = false, in_app_updates = false }
${newcomer ? '' : `projects."${project}".trust_level = "trusted"`}
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
`;
  writeFiles(home, { '.codex/config.toml': config, 'tmp/.keep': '' });
  // Its sandbox does not work with its home inside the temporary folder.
  return { MOCK_KEY: KEY, TMPDIR: `${home}/tmp` };
}

function copilot({ url }) {
  return {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '1000000',
    COPILOT_MODEL: 'mock-model',
  };
}

function gemini({ home, url }) {
  const settings = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  };
  writeFiles(home, { '.gemini/settings.json': JSON.stringify(settings) });
  return { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: 'gemini-2.5-pro' };
}

function opencode({ home, url }) {
  const mock = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: KEY },
    models: { m: { name: 'm', cost: { input: 1, output: 2 } } },
  };
  const config = { model: 'mock/m', share: 'disabled', enabled_providers: ['mock'], provider: { mock } };
  writeFiles(home, { '.config/opencode/opencode.json': JSON.stringify(config) });
  const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
  return {
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
    OPENCODE_PURE: '1',
    BUN_TMPDIR: home,
    npm_config_offline: 'true',
  };
}

const SETUPS = { claudecode, codex, copilot, gemini, opencode };

export const REAL_CLIS = Object.keys(SETUPS);

/**
 * Sets up `home` as that of someone who has used these CLIs before, and returns the variables that point them at the
 * mock model. A `newcomer` has yet to trust the project and to accept the key.
 */
export function cliEnv(names: string[], { home, project, url, newcomer = false }) {
  return Object.assign({ HOME: home }, ...names.map((name) => SETUPS[name]({ home, project, url, newcomer })));
}

/** Codex's UI is only told where its prompt is. This model reads that file first, and takes what came for the prompt. */
export function reading(model: (request: ModelRequest) => Step[]) {
  return (request: ModelRequest): Step[] => {
    const file = /Your instructions are in (\S+)\. /.exec(request.prompt)?.[1];
    if (!file) return model(request);
    const read = request.body.input.filter((item) => item.type?.endsWith('_call_output'));
    return [{ shell: `cat ${file}` }, ...model({ ...request, prompt: JSON.stringify(read) })];
  };
}

/** The UIs take keys that come together for a paste, and ignore those that come as a dialog opens. */
export async function press(rig, ...keys: string[]) {
  for (const key of keys) {
    await pause(500);
    rig.type(key);
  }
}
