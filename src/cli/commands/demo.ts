import { createDemo } from '../../host/services/demo/create.ts';
import type { Layout } from '../../host/services/project.ts';
import { canAsk } from '../../screens/text/ask.ts';
import { note } from '../../screens/text/output.ts';

const LABEL = 'Demo: scripted supervisor and workers. Real engine, git and tests.';

export async function demo({ plain }: { plain?: boolean }): Promise<number> {
  const watched = !plain && canAsk() && process.stdout.isTTY;
  const layout = await createDemo(watched ? 900 : 250);
  const code = await (watched ? inWorkbench(layout) : inPlainText(layout));
  note(`The demo's project is still there to look at: git -C ${layout.root} log --stat`);
  return code;
}

async function inWorkbench(layout: Layout): Promise<number> {
  const [{ openWorkbench }, { readSetup }] = await Promise.all([
    import('../workbench.ts'),
    import('../../host/services/setup/readiness.ts'),
  ]);
  return (await openWorkbench(layout, readSetup(layout), { start: true, run: {}, banner: LABEL })).code;
}

async function inPlainText(layout: Layout): Promise<number> {
  const { runInForeground } = await import('../foreground.ts');
  note(LABEL);
  return runInForeground(layout, {}, { asks: false });
}
