import { join, relative } from 'node:path';
import { MAX_PARALLEL } from '../../model/common/limits.ts';
import { Redactor } from '../../model/config/redact.ts';
import { readText } from '../disk.ts';
import { CONFIG_FILE, type Layout } from '../layout.ts';
import { answersSchema, projectOf } from './go-cloop-project.ts';
import { type GoState, readGoState } from './go-cloop-state.ts';
import { BACKUP_DIR, type Migration } from './migration.ts';
import { carryOver, describeCarried, readSettings, secretsAmong, type Translate } from './settings.ts';

/** Returns null if the folder has no Go cloop project. */
export async function readGoCloop(layout: Layout, now: Date): Promise<Migration | null> {
  const state = await readGoState(layout);
  if (!state) return null;
  const { values, replaces_config } = configOf(layout, state);
  const carried = carryOver(values, translator(values));
  const { project, steps, notes } = projectOf(state, answersIn(layout), now);
  const redactor = new Redactor();
  redactor.learn(secretsAmong(values));
  return {
    from: 'Go cloop',
    source: relative(layout.root, state.path),
    ...redactor.data({ project, steps }),
    settings: carried.settings,
    replaces_config,
    files: {},
    notes: [...notes, ...describeCarried(carried)],
  };
}

function configOf(layout: Layout, state: GoState): { values: Map<string, unknown>; replaces_config: boolean } {
  const read = (path: string): Map<string, unknown> | null => {
    const text = readText(path);
    return text === null ? null : readSettings(text, path);
  };
  const live = read(join(layout.dir, CONFIG_FILE));
  // A config with `format` is already ours, from an interrupted migration or a teammate's commit.
  const replaces_config = !live?.has('format');
  const own = replaces_config ? live : read(join(layout.dir, BACKUP_DIR, CONFIG_FILE));
  const values = own ?? readSettings(state.config_yaml, `The config inside ${state.path}`);
  if (state.provider && !values.has('provider')) values.set('provider', state.provider);
  const provider = values.get('provider') ?? 'claudecode';
  // The model that `init --model` named, unless the provider has changed since.
  if (state.model && provider === (state.provider || provider)) values.set(`${provider}.model`, state.model);
  return { values, replaces_config };
}

function translator(values: Map<string, unknown>): Translate {
  return (key, value) => {
    switch (key) {
      case 'max_parallel':
        return [{ key, value: Math.min(Number(value), MAX_PARALLEL) }];
      case 'orchestrator.task_timeout_minutes':
        return [{ key: 'worker.timeout', value: `${value}m` }];
      case 'step_timeout': {
        const sides = values.has('orchestrator.task_timeout_minutes') ? ['supervisor'] : ['supervisor', 'worker'];
        return sides.map((side) => ({ key: `${side}.timeout`, value }));
      }
      case 'claudecode.effort':
        return [{ key: 'claudecode.args', value: ['--effort', value] }];
      default:
        return undefined;
    }
  };
}

/** The answers only avoid asking again, so an unreadable file does not stop the migration. It is still backed up. */
function answersIn(layout: Layout): ReturnType<typeof answersSchema.parse> {
  try {
    return answersSchema.parse(JSON.parse(readText(join(layout.dir, 'clarification.json')) ?? '[]'));
  } catch {
    return [];
  }
}
