import { detectChecks } from '../providers/checks/detect/index.ts';
import { type ProjectCheck, uniqueChecks } from '../state/model/check.ts';
import type { Config } from '../state/model/config.ts';

/** The configured checks, or else those that the folder's files call for just now. */
export function projectChecks({ verify }: Config, dir: string): ProjectCheck[] {
  return verify.commands ? uniqueChecks(verify.commands) : detectChecks(dir);
}
