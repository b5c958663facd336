import * as z from 'zod';
import type { Revision, Suspicion } from '../types.ts';
import type { Baseline } from './baseline.ts';
import { restoreKey, sameValue } from './values.ts';

const packageSchema = z.looseObject({ scripts: z.record(z.string(), z.unknown()).optional() });
type Package = z.infer<typeof packageSchema>;

const RUNNER_KEYS = ['jest', 'mocha', 'ava'];
const TOOL_KEYS = ['eslintConfig', 'eslintIgnore', 'prettier', 'xo', 'standard', 'c8', 'nyc', 'tap', 'typeCoverage'];
const PLACEHOLDER = /no tests?( specified| yet)?\b|^\s*$/i;

/** Returns null if the text is not a valid package.json. */
export function parsePackage(text: string | null): Package | null {
  try {
    const value = JSON.parse(text?.trimStart() ?? '');
    // Return the original value: the schema's copy reorders the keys.
    return packageSchema.safeParse(value).success ? value : null;
  } catch {
    return null;
  }
}

export async function reviewPackage({ path, before, after }: Revision, baseline: Baseline): Promise<Suspicion | null> {
  const [old, now] = [parsePackage(before), parsePackage(after)];
  if (!old) return null;
  if (!now) return old.scripts ? { path, reasons: ['removes the package scripts'] } : null;

  const reasons: string[] = [];
  const [oldScripts, scripts] = [old.scripts ?? {}, now.scripts ?? {}];
  const exists = (name: string): boolean => typeof oldScripts[name] === 'string' && !PLACEHOLDER.test(oldScripts[name]);
  for (const name of Object.keys({ ...oldScripts, ...scripts })) {
    const hooked = name in oldScripts ? name : name.replace(/^(pre|post)/, '');
    if (!exists(hooked) || sameValue(oldScripts[name], scripts[name])) continue;
    // In a project with no test files, the script may itself be the test.
    const isOnlyTest = /^(test|check|verify)/.test(hooked) && !baseline.gainsTests;
    if (!isOnlyTest && !/lint|type|tsc|format|fmt|cov/.test(hooked) && !(await baseline.hadTests())) continue;
    const verb = name in scripts ? 'changes' : 'removes';
    reasons.push(hooked === name ? `${verb} the script "${name}"` : `adds the hook "${name}"`);
    restoreKey(oldScripts, scripts, name);
    now.scripts = scripts;
  }
  for (const key of RUNNER_KEYS.filter((key) => !sameValue(old[key], now[key]))) {
    if (!(await baseline.hadTests('js')) || !(key in old || (await baseline.usedRunner(key, path)))) continue;
    restoreKey(old, now, key);
    reasons.push(`changes the ${key} settings`);
  }
  for (const key of TOOL_KEYS.filter((key) => !sameValue(old[key], now[key]))) {
    if (!(key in old) && !(await baseline.usedRunner(key.replace(/[A-Z].*/, ''), path))) continue;
    restoreKey(old, now, key);
    reasons.push(`changes the ${key} settings`);
  }
  const indent = /^[ \t]+/m.exec(after ?? '')?.[0];
  return reasons.length > 0 ? { path, reasons, text: `${JSON.stringify(now, null, indent)}\n` } : null;
}

/** The old package.json with the new one's scripts and runner settings. Returns null if those are unchanged. */
export function withTestSettingsOf(before: string | null, after: string | null): string | null {
  const [old, now] = [parsePackage(before), parsePackage(after)];
  const taken = old && now ? ['scripts', ...RUNNER_KEYS].filter((key) => restoreKey(now, old, key)) : [];
  return taken.length > 0 ? `${JSON.stringify(old, null, 2)}\n` : null;
}
