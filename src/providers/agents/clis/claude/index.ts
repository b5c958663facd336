import type { Env } from '../../../../state/model/common/values.ts';
import { flag } from '../flag.ts';
import type { AgentCli, Launch, Permissions, SupervisorLaunch, WorkerLaunch } from '../types.ts';
import { account } from './account.ts';
import { IDENTITY } from './errors.ts';
import { hook, hookFileEnv, listen, TURN_HOOKS } from './hooks.ts';
import { ClaudeStream } from './stream.ts';
import { record } from './transcript.ts';

const STREAM = ['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'];

/** What a Claude Code sets for its own tools. Inherited, they make the next one act as its child. */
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

/** These carry on after the turn, or outside the workspace, where no check would see their work. */
const OUT_OF_TURN = ['CronCreate', 'EnterWorktree', 'Monitor', 'ScheduleWakeup', 'Workflow'];
/** These wait for a person, whatever is allowed. */
const ATTENDED = ['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode'];

const MODES: Record<Permissions, string> = { auto: 'acceptEdits', ask: 'default', full: 'bypassPermissions' };

/** MCP servers could edit files too. */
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
  supervisesOffRecord: true,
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
 * No allow rule covers a command with `&` or a protected path, and bypass mode refuses to run as root, so a hook
 * approves what is left. The user's deny rules still hold, and so does the sandbox if they turned it on.
 */
function unattended(hooks: object): object {
  return {
    hooks: { ...hooks, PermissionRequest: hook(`cat >/dev/null; echo '${JSON.stringify(APPROVAL)}'`) },
    sandbox: { allowUnsandboxedCommands: false },
  };
}

function supervisor({ model, schema, env }: SupervisorLaunch): Launch {
  // Its validator rejects a schema that names a newer draft.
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

/** Where cloop cannot see its retries, the default ten would hide a lost sign-in for three minutes. */
function fewRetries(env: Env): Env {
  return { CLAUDE_CODE_MAX_RETRIES: env.CLAUDE_CODE_MAX_RETRIES ?? '5' };
}
