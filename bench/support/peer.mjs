// ralph-tui, the nearest peer, with a script in the place of its agent.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { against, ms } from './figures.mjs';
import { Place, PRELUDE } from './place.mjs';

const PACKAGES = ['ralph-tui@0.11.0', 'bun@1.5.0'];

const CONFIG = `configVersion = "2.1"
agent = "claude"
tracker = "json"
maxIterations = 0
iterationDelay = 0
autoCommit = true

[notifications]
enabled = false
`;

export const says = (text) => JSON.stringify({ type: 'assistant', message: { content: [{ type: 'text', text }] } });

/** It starts no process of its own, so that it costs what cloop's scripted worker does. */
const agent = (work) => `${PRELUDE}
[ "$1" = --version ] && { echo '2.1.0 (Claude Code)'; exit; }
while read -r line; do
  case $line in *'Your Task: T'*) id=\${line#*Your Task: T}; id=\${id%% *} ;; esac
done
[ -n "$id" ] || { echo PREFLIGHT_OK; exit; }
${work}
echo '${says('<promise>COMPLETE</promise>')}'
`;

/** Installs it once, outside the project. Returns the folder that holds its command. */
export function installPeer() {
  const prefix = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cloop-bench', PACKAGES.join('+'));
  const finished = join(prefix, 'installed');
  if (!existsSync(finished)) {
    console.error(`Installing ${PACKAGES.join(' and ')} in ${prefix}`);
    mkdirSync(prefix, { recursive: true });
    const run = (file, args, cwd) => execFileSync(file, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
    run('npm', ['install', '--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund', ...PACKAGES], prefix);
    run(process.execPath, ['install.js'], join(prefix, 'node_modules', 'bun'));
    writeFileSync(finished, '');
  }
  return join(prefix, 'node_modules', '.bin');
}

/** The cells of a line that compares two times. Without the peer's, there is no verdict. */
export function againstPeer(limit, cloop, peer, name = 'ralph-tui') {
  if (!peer) return { cloop: ms(cloop), target: `${limit} x the peer` };
  return { ...against(limit, cloop / peer, ms(cloop), 'the peer'), beside: `${name}: ${ms(peer)}` };
}

export class PeerProject extends Place {
  constructor(setting, tasks, work) {
    super([setting.peer]);
    const userStories = tasks.map(({ id, title }) => ({
      id: `T${id}`,
      title,
      description: title,
      acceptanceCriteria: ['The file exists'],
      priority: 1,
      passes: false,
      dependsOn: [],
    }));
    this.write('../home/bin/claude', agent(work));
    this.write('.ralph-tui/config.toml', CONFIG);
    this.write('prd.json', JSON.stringify({ name: 'Chores', userStories }));
  }

  runHeadless(...args) {
    return this.run('ralph-tui', 'run', '--prd', 'prd.json', '--headless', '--serial', ...args);
  }

  tui() {
    return this.open('ralph-tui', 'run', '--prd', 'prd.json', '--serial', '--force');
  }

  /** Its TUI, with the first task under way. */
  async working() {
    const tui = this.tui();
    await tui.shows('Chore-1');
    // It draws its first frame before it listens to keys.
    const press = setInterval(() => this.hasMarks(1) || tui.type('s'), 500);
    await this.untilMarked(1).finally(() => clearInterval(press));
    return tui;
  }
}
