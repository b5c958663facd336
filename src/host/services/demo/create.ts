import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { NOTIFY_VARIABLES } from '../../../state/model/config/notify.ts';
import { writeWhole } from '../../../state/store/disk.ts';
import { CONFIG_FILE, type Layout, layoutOf } from '../../../state/store/layout.ts';
import { initProject } from '../init.ts';
import { GOAL, PROJECT } from './scenario.ts';

/**
 * Creates a small real project in a temporary folder, with its own `CLOOP_HOME`. From then on this process and its
 * children ignore the user's cloop and git settings. `pace_ms` is how long each scripted action takes.
 */
export async function createDemo(pace_ms: number): Promise<Layout> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cloop-demo-')));
  const [root, home] = [join(folder, 'tally'), join(folder, 'home')];
  const gitConfig = join(home, 'gitconfig');
  Object.assign(process.env, {
    CLOOP_HOME: home,
    CLOOP_PROVIDER: '',
    CLOOP_DEMO_PACE_MS: String(pace_ms),
    GIT_CONFIG_GLOBAL: gitConfig,
    // The default reporter prints twenty lines of TAP per passing test, which would flood the panes.
    NODE_OPTIONS: '--test-reporter=dot',
  });
  for (const name of Object.values(NOTIFY_VARIABLES)) delete process.env[name];

  const write = (path: string, text: string): void => writeWhole(path, text, { durable: false });
  const agent = [process.execPath, realpathSync(process.argv[1] ?? ''), 'demo-agent'];
  const config = {
    provider: 'command',
    command: { worker: agent, model: agent },
    max_parallel: 3,
    critics: [],
    learnings: { enabled: false },
    prices: { command: { input: 0, output: 0 } },
    verify: { judges: [], commands: ['node --test'] },
    tui: { desktop: false },
  };
  mkdirSync(root);
  write(gitConfig, '[user]\nname = cloop demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n');
  write(join(home, CONFIG_FILE), stringify(config, { aliasDuplicateObjects: false }));
  for (const [path, text] of Object.entries(PROJECT)) write(join(root, path), text);

  const layout = layoutOf(root, home);
  await initProject(layout, { goal: GOAL, skip_clarify: true, git_init: true });
  return layout;
}
