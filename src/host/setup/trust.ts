/** A repository's config can aim the user's credentials elsewhere. Such settings wait until the user has confirmed them. */
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { keysFromEnvironment } from '../../providers/models/endpoint.ts';
import { type Backend, backendOf, type Config, configSchema, isApi } from '../../state/model/config.ts';
import { CloopError } from '../../state/model/errors.ts';
import { oneLine } from '../../state/model/text.ts';
import { configOf, loadLayers, sourceOf } from '../../state/store/config.ts';
import { leavesOf, valueAt } from '../../state/store/config-keys.ts';
import { loadConfirmed, saveConfirmed } from '../../state/store/confirmed.ts';
import { CONFIG_FILE, type Layout } from '../../state/store/layout.ts';
import { storedIn } from './keys.ts';

const SENSITIVE = leavesOf({ path: [], schema: configSchema }).filter((path) =>
  /^(\w+\.(base_url|api_key_env|binary|args)|sandbox|sandbox_writable)$/.test(path.join('.')),
);

/** With one of these set, a CLI has a key that is not its own sign-in. */
const CLI_KEYS: Partial<Record<Backend, string[]>> = {
  claudecode: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
  codex: ['CODEX_API_KEY'],
  copilot: ['COPILOT_GITHUB_TOKEN', 'COPILOT_PROVIDER_API_KEY'],
  cursor: ['CURSOR_API_KEY'],
  gemini: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  opencode: ['OPENCODE_API_KEY', 'ANTHROPIC_API_KEY', 'OPENAI_API_KEY'],
};

export interface Sensitive {
  key: string;
  value: unknown;
  /** What would hold without the project's file. */
  otherwise: unknown;
}

/** What came with the repository and has not been confirmed. Git is asked only if there is any such setting. */
export async function unconfirmed(layout: Layout): Promise<Sensitive[]> {
  const open = unrecorded(layout);
  if (open.length === 0) return [];
  const { isTracked } = await import('../../providers/git/plumbing/tracked.ts');
  return (await isTracked(join(layout.dir, CONFIG_FILE))) ? open : [];
}

/** Those of the settings that bear on a backend. */
export function about(backend: Backend, settings: readonly Sensitive[]): Sensitive[] {
  if (backend === 'command') return [];
  return settings.filter(({ key }) => key.startsWith(`${backend}.`) || key.startsWith('sandbox'));
}

/** Those that keep a backend from running, as it would use what the user has stored. */
export function blocking(
  { home }: Layout,
  config: Config,
  backend: Backend,
  settings: readonly Sensitive[],
): Sensitive[] {
  const own = about(backend, settings);
  if (own.length === 0) return [];
  const usesStored = isApi(backend)
    ? !keysFromEnvironment(config)(backend) && storedIn(home, backend) !== null
    : !CLI_KEYS[backend]?.some((name) => process.env[name]);
  return usesStored ? own : [];
}

/** The backends that the config sends work to. A task may name yet another. */
export function backendsIn(config: Config): Backend[] {
  const { router, judge, verify } = config;
  const sides = [backendOf(config, 'worker'), backendOf(config, 'supervisor')];
  const judges = [judge, ...verify.judges].flatMap(({ backend }) => backend ?? []);
  return [...new Set([...sides, ...router.fallback, ...Object.values(router.routes), ...judges])];
}

export function confirm(layout: Layout, settings: readonly Sensitive[]): void {
  if (settings.length === 0) return;
  saveConfirmed(layout, {
    ...loadConfirmed(layout),
    ...Object.fromEntries(settings.map(({ key, value }) => [key, value])),
  });
}

/** What the user has just written at these keys is their own. */
export function confirmWritten(layout: Layout, keys: readonly string[]): void {
  const project = loadLayers(layout).filter(({ name }) => name === 'project');
  const config = configOf(project);
  const written = SENSITIVE.filter((path) => keys.includes(path.join('.')) && sourceOf(project, path));
  confirm(
    layout,
    written.map((path) => ({ key: path.join('.'), value: valueAt(config, path), otherwise: null })),
  );
}

export function revoke(layout: Layout): void {
  saveConfirmed(layout, {});
}

/** Overrides under which the config is as if it did not have these settings. */
export function without(settings: readonly Sensitive[]): Record<string, unknown> {
  const overrides: Record<string, unknown> = {};
  for (const { key, otherwise } of settings) {
    const [section = '', name] = key.split('.');
    overrides[section] = name ? Object.assign({}, overrides[section], { [name]: otherwise }) : otherwise;
  }
  return overrides;
}

/** In full, since what is cut off could be the part that matters. */
export function describe(settings: readonly Sensitive[]): string {
  const lines = settings.map(({ key, value }) => `  ${key}: ${oneLine(JSON.stringify(value))}`);
  return [`.cloop/${CONFIG_FILE} came with this repository, and sets:`, ...lines].join('\n');
}

export function refusalFor(settings: readonly Sensitive[]): string {
  return `${describe(settings)}\nYour stored sign-in is not used with that until you confirm it with: cloop trust`;
}

/** Why a backend may not run, or null. */
export type Objection = (backend: Backend) => string | null;

/** Wiring must succeed even on a config that cannot be read, and then no backend may run. */
export async function objections(layout: Layout, config: Config): Promise<Objection> {
  try {
    const settings = await unconfirmed(layout);
    return (backend) => {
      const blocked = blocking(layout, config, backend, settings);
      return blocked.length > 0 ? refusalFor(blocked) : null;
    };
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    return () => error.message;
  }
}

function unrecorded(layout: Layout): Sensitive[] {
  const layers = loadLayers(layout);
  const fromProject = SENSITIVE.filter((path) => sourceOf(layers, path)?.name === 'project');
  if (fromProject.length === 0) return [];
  const [config, own] = [configOf(layers), configOf(layers.filter(({ name }) => name !== 'project'))];
  const confirmed = loadConfirmed(layout);
  return fromProject
    .map((path) => ({ key: path.join('.'), value: valueAt(config, path), otherwise: valueAt(own, path) }))
    .filter(({ key, value }) => !(key === 'sandbox' && value) && !(key === 'sandbox_writable' && !config.sandbox))
    .filter(({ key, value, otherwise }) => ![otherwise, confirmed[key]].some((each) => isDeepStrictEqual(each, value)));
}
