/** The Claude Code adapter: its arguments and settings as a worker and as a supervisor. */

import type { Env } from '../../../../state/model/common/values.ts';
import { flag } from '../flag.ts';
import type { AgentCli, Launch, Permissions, SupervisorLaunch, WorkerLaunch } from '../types.ts';
import { account } from './account.ts';
import { IDENTITY } from './errors.ts';
import { hook, hookFileEnv, listen, TURN_HOOKS } from './hooks.ts';
import { ClaudeStream } from './stream.ts';
import { record } from './transcript.ts';

const STREAM = ['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'];

/** Variables that Claude Code sets for its tools. A Claude Code that inherited them would act as a child session. */
const NESTING = [
  'CLAUDECODE',
  'CLAUDE_CODE_CHILD_NOTES_DIR',
  'CLAUDE_CODE_CHILD_SESSION',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_EXECPATH',
  'CLAUDE_CODE_MESSAGING_SOCKET',
  'CLAUDE_CODE_MESSAGING_TOKEN',
  'CLAUDE_CODE_SESSION_ATTENDED',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_SSE_PORT',
  'CLAUDE_EFFORT',
  'CLAUDE_PID',
];
const UNNESTED: Env = Object.fromEntries(NESTING.map((name) => [name, undefined]));

/** Tools that keep working after the turn or outside the workspace, where no check would see their work. */
const OUT_OF_TURN = ['CronCreate', 'EnterWorktree', 'Monitor', 'ScheduleWakeup', 'Workflow'];
/** Tools that wait for a person, whatever the permission mode. */
const ATTENDED = ['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode'];

const MODES: Record<Permissions, string> = { auto: 'acceptEdits', ask: 'default', full: 'bypassPermissions' };

/** `--strict-mcp-config` disables MCP servers, which could also edit files. */
const READ_ONLY = ['--permission-mode=dontAsk', '--tools=Read,Grep,Glob', '--strict-mcp-config'];

const APPROVAL = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

export const claude: AgentCli = {
  ...IDENTITY,
  install: 'npm install -g @anthropic-ai/claude-code',
  permissions: {
    auto: 'edits files and runs commands unasked',
    ask: 'only what your Claude Code settings allow',
    full: 'everything, with permission checks off',
  },
  reportsCost: true,
  reportsAsItGoes: true,
  noRecordAsSupervisor: true,
  takesSchema: true,
  trustsRepositories: true,
  account,
  headless(request) {
    const { args, env } = worker(request, {});
    return { args: [...STREAM, ...args], env };
  },
  supervisor,
  reader: (continued) => new ClaudeStream(continued),
  ui: {
    launch(request) {
      const { args, env } = worker(request, TURN_HOOKS);
      return { args, env: { ...env, ...fewRetries(request.env), ...hookFileEnv(request) }, stdin: request.promptFile };
    },
    listen,
  },
  record,
};

function worker({ model, permissions, readOnly, conversation }: WorkerLaunch, hooks: object): Launch {
  const auto = permissions === 'auto' && !readOnly;
  const settings = auto ? unattended(hooks) : { hooks };
  const withheld = permissions === 'ask' ? OUT_OF_TURN : [...OUT_OF_TURN, ...ATTENDED];
  return {
    args: [
      ...flag('model', model),
      ...flag('resume', conversation),
      ...(readOnly ? READ_ONLY : [`--permission-mode=${MODES[permissions]}`]),
      ...(auto ? ['--allowedTools=Bash,WebFetch,WebSearch'] : []),
      `--disallowedTools=${withheld.join(',')}`,
      `--settings=${JSON.stringify(settings)}`,
    ],
    // With background tasks, a turn can end while its work goes on.
    env: { ...UNNESTED, CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' },
  };
}

/**
 * Settings for `auto` permissions. Allow rules cannot cover a command with `&` or a protected path, and bypass mode
 * refuses to run as root, so a hook approves the rest. The user's deny rules and sandbox still apply.
 */
function unattended(hooks: object): object {
  return {
    hooks: { ...hooks, PermissionRequest: hook(`cat >/dev/null; echo '${JSON.stringify(APPROVAL)}'`) },
    sandbox: { allowUnsandboxedCommands: false },
  };
}

function supervisor({ model, schema, env }: SupervisorLaunch): Launch {
  // Claude Code's validator rejects a `$schema` that names a newer draft.
  const { $schema: _, ...shape } = schema;
  return {
    args: [
      ...STREAM,
      ...flag('model', model),
      ...READ_ONLY,
      // Hooks could edit files too.
      '--settings={"disableAllHooks":true}',
      '--no-session-persistence',
      `--json-schema=${JSON.stringify(shape)}`,
    ],
    env: { ...UNNESTED, ...fewRetries(env) },
  };
}

/** Limits retries where cloop cannot see them. The default of ten would hide an expired sign-in for three minutes. */
function fewRetries(env: Env): Env {
  return { CLAUDE_CODE_MAX_RETRIES: env.CLAUDE_CODE_MAX_RETRIES ?? '5' };
}
