import {
  configPath,
  readSettings,
  type Setting,
  setSetting,
  unsetSetting,
} from '../../host/services/setup/settings.ts';
import { note, print, printJson, warn } from '../../screens/text/output.ts';
import { settingLines, valueText } from '../../screens/text/settings.ts';
import { CloopError } from '../../state/model/common/errors.ts';
import { oneLine, plainText } from '../../state/model/common/text.ts';
import type { JsonFlag } from '../project.ts';
import { currentLayout } from '../project.ts';

interface Flags extends JsonFlag {
  global?: boolean;
}

const scopeOf = ({ global }: Flags): 'global' | 'project' => (global ? 'global' : 'project');

export function list(flags: Flags): void {
  const settings = readScope(flags);
  if (flags.json) printJson(settings);
  else print(...settingLines(settings));
}

/** Prints only the value to stdout, for scripts. Its source goes to stderr. */
export function get(key: string, flags: Flags): void {
  const settings = readScope(flags, key);
  const one = singleSetting(settings, key);
  if (flags.json) printJson(one ?? settings);
  else if (!one) print(...settingLines(settings));
  else {
    print(typeof one.value === 'string' ? plainText(one.value) : one.value === null ? '' : valueText(one.value));
    note(one.source ? `${one.layer}: ${one.source}` : one.layer);
  }
}

export async function set(name: string, words: string[], flags: Flags): Promise<void> {
  const key = await setSetting(currentLayout(), scopeOf(flags), name, words);
  const overriding = report(`Set ${key} in`, key, flags).filter(
    ({ layer }) => layer === 'environment' || (flags.global && layer === 'project'),
  );
  warn(...overriding.map(({ key, value, source }) => `Here ${key} is still ${valueText(value)}, from ${source}.`));
}

export async function unset(name: string, flags: Flags): Promise<void> {
  const key = await unsetSetting(currentLayout(), scopeOf(flags), name);
  const now = singleSetting(report(`${key} is unset in`, key, flags), key);
  if (now && now.value !== null && !flags.json) note(`It is now ${valueText(now.value)} (${now.layer}).`);
}

/** Reports a change and returns the key's effective settings. An error in another config layer is only a warning. */
function report(done: string, key: string, flags: Flags): Setting[] {
  let settings: Setting[] = [];
  try {
    settings = readScope({}, key);
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    warn(error.message);
  }
  if (flags.json) printJson(singleSetting(settings, key) ?? settings);
  else print(oneLine(`${done} ${configPath(currentLayout(), scopeOf(flags))}`));
  return settings;
}

function readScope(flags: Flags, key?: string): Setting[] {
  const { settings, warnings } = readSettings(currentLayout(), scopeOf(flags), key);
  warn(...warnings);
  return settings;
}

/** The one setting that `key` names, or undefined if it names a section. */
function singleSetting([first, second]: Setting[], key: string): Setting | undefined {
  return !second && first?.key.split('.').length === key.split('.').length ? first : undefined;
}
