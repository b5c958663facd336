import { version } from '../../../package.json';
import { readSetup } from '../../host/services/setup/readiness.ts';
import { RemoteFolder } from '../../host/transport/remote/index.ts';
import { parseTarget, shellWord } from '../../host/transport/remote/target.ts';
import { note } from '../../screens/text/output.ts';
import { runTui, type TuiResult } from '../../screens/tui/index.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { type RunFlags, runOptionsFromFlags } from '../overrides.ts';
import { currentLayout } from '../project.ts';

interface RemoteFlags extends RunFlags {
  remote: string;
  remoteCloop?: string;
  start?: boolean;
}

export async function remoteTui(flags: RemoteFlags): Promise<number> {
  const remote = new RemoteFolder(parseTarget(flags.remote, flags.remoteCloop), version);
  const { exit, code, farewell } = await openRemotely(remote, flags).finally(() => remote.close());
  const program = flags.remoteCloop ? ` --remote-cloop ${shellWord(flags.remoteCloop)}` : '';
  if (farewell) note(farewell.replaceAll('cloop tui', () => `cloop tui --remote ${shellWord(flags.remote)}${program}`));
  return exit === 'demo' ? (await import('./demo.ts')).demo({}) : code;
}

/** Key bindings and TUI settings come from this machine's config. Everything else comes from the remote one's. */
async function openRemotely(remote: RemoteFolder, flags: RemoteFlags): Promise<TuiResult> {
  const { config } = readSetup(currentLayout());
  const run = runOptionsFromFlags(flags);
  const { mode, folder, ...survey } = await remote.open();
  return runTui({
    ...survey,
    folder: { path: folder.path, isRepository: async () => folder.is_repository },
    connect: () => remote.connect(),
    create: (goal, { git_init }) => remote.create(goal, git_init),
    start: flags.start ?? false,
    run,
    settings: { tui: config.tui, keys: config.keys, mode },
    get banner() {
      return oneLine(bannerOf(remote, folder.path));
    },
  });
}

function bannerOf({ health, target: { destination } }: RemoteFolder, path: string): string {
  if (health.state === 'lost') return `Disconnected; quit and start again. ${health.reason}`;
  return health.state === 'up' ? `On ${destination}:${path}` : `Reconnecting to ${destination}… Typing is not sent.`;
}
