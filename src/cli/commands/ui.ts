import { openBrowser } from '../../host/web/browser.ts';
import { startDashboard } from '../../host/web/server.ts';
import type { SiteFlags } from '../../host/web/site.ts';
import { note, print, warn } from '../../screens/text/output.ts';
import { EXIT } from '../exit.ts';
import { projectToChange } from '../project.ts';
import { ensureTrusted } from '../trust.ts';

export async function ui({ browser, ...flags }: SiteFlags & { browser: boolean }): Promise<void> {
  await ensureTrusted(projectToChange());
  const dashboard = await startDashboard(projectToChange(), {
    ...flags,
    warn,
    onNextAddress(address) {
      note('A browser used that key. For another browser:');
      print(address);
    },
  });
  const stopped = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
  });
  note(
    `The dashboard is at this address${dashboard.signIn ? '' : ', whose key works once'}. Ctrl+C closes it; a run goes on.`,
  );
  print(dashboard.address);
  if (browser) openBrowser(dashboard.address, () => note('No browser opened. Open the address yourself.'));

  await stopped;
  dashboard.close();
  // Exit explicitly: a slow command may still be awaiting its reply, and the host finishes it regardless.
  process.exit(EXIT.ok);
}
