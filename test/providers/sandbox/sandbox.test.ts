import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCheck } from '../../../src/providers/runners/run-check.ts';
import { Sandbox } from '../../../src/providers/sandbox/index.ts';
import { agents, setEnv } from '../../support/agents.ts';
import { apiRig, call, WIRES } from '../../support/apis.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

const NEVER = new AbortController().signal;

/** A scratch HOME outside the temporary folder, which the sandbox treats differently. */
function homeWith(files = {}) {
  const home = scratchDir('/var/tmp');
  writeFiles(home, { notes: 'mine', '.ssh/key': 'made up', '.cloop/keys': 'made up', ...files });
  setEnv({ HOME: home, XDG_RUNTIME_DIR: undefined, SSH_AUTH_SOCK: undefined, CLAUDE_CONFIG_DIR: undefined });
  return home;
}

const sandboxOf = (home: string, root: string, writable = [], platform = undefined) =>
  new Sandbox({ root, home: join(home, '.cloop'), readable: [], writable }, platform);

describe("in the system's sandbox", () => {
  /** Runs each command as a check in `workspace`, and gives those that passed. */
  async function passing(home: string, workspace: string, commands: string[], writable = []) {
    const { run, executorAt } = agents({});
    const sandbox = sandboxOf(home, workspace, writable);
    await sandbox.probe(run, NEVER);
    const exec = executorAt(workspace, {}, sandbox);
    const options = { pane: undefined, default_timeout_ms: 30_000 };
    const passed = [];
    for (const command of commands) {
      if ((await runCheck(exec, { run: command }, options, NEVER)).status === 'passed') passed.push(command);
    }
    return passed;
  }

  test.each(['app', '.cloop/worktrees/slot-0'])('a check in %s writes only there, and sees no keys', async (path) => {
    const home = homeWith({ [`${path}/.git/config`]: '', [`${path}/.cloop/config.yaml`]: '', 'data/a': '' });
    const allowed = ['echo x > made', 'cat ~/notes .git/config', 'touch ~/.cache/x ~/data/x', 'rm "$(mktemp)"'];
    const denied = [
      'echo x > ~/notes',
      'touch ~/new',
      'cat ~/.ssh/key',
      'cat ~/.cloop/keys',
      'echo x > .git/config',
      'echo x > .cloop/config.yaml',
    ];
    expect(await passing(home, join(home, path), [...allowed, ...denied], ['~/data', '~/.ssh'])).toEqual(allowed);
    expect(readFileSync(join(home, path, 'made'), 'utf8')).toBe('x\n');
  });

  test('a symlink in the workspace opens nothing', async () => {
    const home = homeWith({ 'app/a': '' });
    symlinkSync('../.cloop/keys', join(home, 'app/.cloop'));
    symlinkSync('..', join(home, 'app/out'));
    const commands = ['cat a', 'cat .cloop', 'touch out/new'];
    expect(await passing(home, join(home, 'app'), commands, ['out'])).toEqual(['cat a']);
  });

  test('nor does one that sandbox_writable reaches by another name for the workspace', async () => {
    const home = homeWith({ 'app/a': '' });
    symlinkSync('app', join(home, 'alias'));
    symlinkSync('..', join(home, 'app/out'));
    expect(await passing(home, join(home, 'app'), ['touch a', 'touch ~/new'], ['~/alias/out'])).toEqual(['touch a']);
  });

  test('a program as worker is confined, and can still read its prompt and give its result', async () => {
    const home = homeWith();
    const script = `#!/bin/sh\ncp "$CLOOP_PROMPT_FILE" prompt; touch ~/new\necho '{"status":"done"}' > "$CLOOP_RESULT_FILE"; exit 1\n`;
    const rig = agents({ provider: 'command', command: { worker: './agent' } }, { agent: script });
    const { ending } = await rig.start('Do it.', {}, sandboxOf(home, rig.root)).result;
    expect(ending).toMatchObject({ claim: { kind: 'done' } });
    expect([rig.read('prompt'), existsSync(join(home, 'new'))]).toEqual(['Do it.', false]);
  });

  test("a CLI may write to its own folder, and not to another's", async () => {
    const home = homeWith({ '.codex/a': '' });
    const rig = agents({ claudecode: { binary: './claude' } }, { claude: '#!/bin/sh\ntouch ~/.claude/x ~/.codex/x\n' });
    await rig.start('Do it.', {}, sandboxOf(home, rig.root)).result;
    expect(['.claude/x', '.codex/x'].filter((path) => existsSync(join(home, path)))).toEqual(['.claude/x']);
  });

  test("the agent's commands are confined, and end when it is stopped", async () => {
    const home = homeWith();
    const command = `touch ~/new; trap 'touch ended; exit' TERM; sleep 600 & echo $((6*7))up; wait`;
    const rig = await apiRig(WIRES[0], [call('shell', { command })]);
    const { result, stop } = rig.start('Do it.', {}, sandboxOf(home, rig.root));
    await rig.untilShown('42up');
    stop();
    await result;
    expect([rig.has('ended'), existsSync(join(home, 'new'))]).toEqual([true, false]);
    expect(rig.sent(0)).toContain('Commands run in a sandbox');
  });
});

describe('with no working sandbox', () => {
  test.each([
    ['linux', {}, /bwrap is not in PATH.*apt install bubblewrap/],
    [
      'linux',
      { bwrap: '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1\n' },
      /does not work here \(bwrap: no namespaces\)/,
    ],
    ['darwin', {}, /sandbox-exec is not in PATH/],
    ['freebsd', {}, /none for freebsd/],
  ])('on %s, the cause and the fix are named (%#)', async (platform, files, cause) => {
    const [home, bin] = [homeWith(), scratchDir()];
    writeFiles(bin, files);
    const { run, root } = agents({});
    const sandbox = sandboxOf(home, root, [], platform);
    const { PATH } = process.env;
    setEnv({ PATH: Object.keys(files).length > 0 ? `${bin}:${PATH}` : bin });
    await expect(sandbox.probe(run, NEVER)).rejects.toThrow(cause);
  });
});

test('on macOS, the same rules become a profile, the narrower after the wider', () => {
  const [home, bin] = [homeWith({ 'my "app"/.git/config': '' }), scratchDir()];
  const root = join(home, 'my "app"');
  writeFiles(bin, { 'sandbox-exec': '#!/bin/sh\n' });
  setEnv({ PATH: bin });
  const argv = sandboxOf(home, root, [], 'darwin').around(root)(['make', 'test']);
  const clauses = argv[argv.indexOf('-p') + 1].split('\n');
  const lineOf = (path: string) => {
    const [name] = argv.find((each) => each.endsWith(`=${path}`)).split('=');
    return clauses.findIndex((clause) => clause.includes(`"${name}"`));
  };
  expect(clauses[lineOf(root)]).toMatch(/^\(allow .*file-write/);
  expect(clauses[lineOf(join(home, '.ssh'))]).toMatch(/^\(deny file-read-data file-write/);
  expect(lineOf(join(root, '.git'))).toBeGreaterThan(lineOf(root));
  expect(argv.slice(-2)).toEqual(['make', 'test']);
});
