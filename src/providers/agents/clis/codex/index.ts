/** The Codex adapter: its arguments and sandbox modes as a worker and as a supervisor. */

import { flag } from '../flag.ts';
import type { AgentCli, Permissions, WorkerLaunch } from '../types.ts';
import { account } from './account.ts';
import { record } from './record.ts';
import { listen } from './rollout.ts';
import { CodexStream, IDENTITY } from './stream.ts';

const EXEC = ['exec', '--json', '--skip-git-repo-check'];
const NEVER_ASK = ['-c', 'approval_policy="never"'];
/** Without this, Codex retries forever when the server is down. */
const GIVE_UP = ['-c', 'features.unbounded_connection_retries=false'];

/** Always name a sandbox: a resumed conversation does not remember its own. */
const MODES: Record<Permissions, string[]> = {
  auto: ['--sandbox=workspace-write', ...NEVER_ASK],
  ask: ['--sandbox=workspace-write'],
  full: ['--sandbox=danger-full-access', ...NEVER_ASK],
};

const READ_ONLY = ['--sandbox=read-only', ...NEVER_ASK];

export const codex: AgentCli = {
  ...IDENTITY,
  install: 'npm install -g @openai/codex',
  permissions: {
    auto: 'edits files and runs commands unasked, in a sandbox',
    ask: "works in Codex's sandbox, and asks as your Codex settings say",
    full: 'everything, with no sandbox',
  },
  reportsCost: false,
  reportsAsItGoes: true,
  noRecordAsSupervisor: true,
  trustsRepositories: true,
  account,
  headless: (request) => ({ args: [...EXEC, ...workerArgs(request), '-'] }),
  supervisor: ({ model }) => ({
    args: [
      ...EXEC,
      ...flag('model', model),
      ...READ_ONLY,
      // Hooks, and commands that a rule allows, would run outside the sandbox.
      '--ignore-rules',
      ...['-c', 'features.hooks=false'],
      '--ephemeral',
      // An ephemeral run leaves no record, so the usage of subagents could not be counted.
      ...['-c', 'agents.enabled=false'],
      ...GIVE_UP,
      '-',
    ],
  }),
  reader: (continued) => new CodexStream(continued),
  ui: {
    launch: ({ promptFile, ...request }) => ({
      args: [
        // In Codex's shared daemon, the agent would keep working after its pane closed.
        '--no-daemon',
        ...workerArgs(request),
        // Codex's UI does not read a prompt from stdin.
        ...(promptFile ? [`Your instructions are in ${promptFile}. Read that file to its end, then follow them.`] : []),
      ],
    }),
    listen,
  },
  record,
};

function workerArgs({ model, permissions, readOnly, confined, conversation }: WorkerLaunch): string[] {
  // Codex's sandbox cannot start inside cloop's, so cloop's replaces it.
  const mode = readOnly && !confined ? READ_ONLY : MODES[confined && permissions === 'auto' ? 'full' : permissions];
  return [...flag('model', model), ...mode, ...GIVE_UP, ...(conversation ? ['resume', conversation] : [])];
}
