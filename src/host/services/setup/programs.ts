import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunProgram } from '../../../providers/process/types.ts';
import type { Redactor } from '../../../state/model/config/redact.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { redactorFor } from './keys.ts';

/** Runs programs without a host. Nothing that they start outlives `use`. */
export async function withPrograms<T>(
  { home }: Layout,
  use: (means: { run: RunProgram; scratch: string; redactor: Redactor }) => Promise<T>,
): Promise<T> {
  const [{ Processes }, { createRunProgram }, { Panes }] = await Promise.all([
    import('../../../providers/process/processes.ts'),
    import('../../../providers/process/run-program.ts'),
    import('../../../providers/terminal/panes.ts'),
  ]);
  const redactor = redactorFor(home);
  const folder = mkdtempSync(join(tmpdir(), 'cloop-'));
  const processTrees = new Processes({ dir: join(folder, 'processes'), env: {} });
  try {
    const run = createRunProgram({ processTrees, terminals: new Panes({ processTrees, redactor }), redactor });
    return await use({ run, scratch: join(folder, 'scratch'), redactor });
  } finally {
    await processTrees.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
