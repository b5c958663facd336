import { diagnose } from '../../host/services/setup/doctor.ts';
import { print, printJson } from '../../screens/text/output.ts';
import { findingLines } from '../../screens/text/settings.ts';
import { mistakeIn } from '../../screens/tui/keys/keymap.ts';
import { EXIT } from '../exit.ts';
import type { JsonFlag } from '../project.ts';
import { currentLayout } from '../project.ts';

export async function doctor({ json }: JsonFlag): Promise<number> {
  const checks = await diagnose(currentLayout(), mistakeIn);
  const ok = checks.every(({ status }) => status !== 'fault');
  if (json) printJson({ ok, checks });
  else print(...findingLines(checks));
  return ok ? EXIT.ok : EXIT.failed;
}
