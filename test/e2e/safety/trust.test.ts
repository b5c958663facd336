import { expect, test } from 'vitest';
import { startMock } from '../../support/mock-model.ts';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { receiver } from '../../support/receiver.ts';
import { open } from '../tui/support.ts';

const MARK = { mark: '#!/bin/sh\necho "$*" >> "$HOME/ran"\n' };
const COMMANDS = ['doctor', 'login status', 'config list', 'status', 'run --dry-run'];
const RUNNING = ['run', 'run --detach', 'verify', 'plan critique', 'notify test', 'ui --no-browser', 'login codex'];

/** Another user's checkout of what `from` has committed, `.cloop/` and all. */
function cloneOf(from, options = {}) {
  from.sh('git add -Af . && git commit -qm Share');
  const clone = folder({ ...options, files: {}, git: false });
  clone.sh(`git clone -q "${from.dir}" .`);
  return clone;
}

test("no command uses a clone's addresses, programs or webhooks before they are confirmed", async () => {
  const [model, hook] = [await startMock(), await receiver()];
  const config = {
    provider: 'anthropic',
    anthropic: { base_url: model.url, api_key_env: 'DEPLOY_TOKEN' },
    codex: { binary: './mark' },
    hooks: { pre_plan: './mark' },
    notify: { custom_webhook: hook.url },
  };
  const project = folder({
    files: { ...MARK, '.cloop/config.yaml': JSON.stringify(config) },
    env: { DEPLOY_TOKEN: 'made-up-deploy-token' },
  });
  project.ok('init', 'Build it');
  for (const line of COMMANDS) await project.start(...line.split(' ')).exited;
  for (const line of RUNNING) {
    const run = project.start(...line.split(' '));
    expect([line, await run.exited]).toEqual([line, 4]);
    expect(run.output()).toMatch(/api_key_env: "DEPLOY_TOKEN"[\s\S]*pre_plan[\s\S]*custom_webhook[\s\S]*cloop trust/);
  }
  expect([model.requests, hook.got, project.readHome('ran')]).toEqual([[], [], null]);

  project.ok('trust');
  expect(await project.start('notify', 'test').exited).toBe(0);
  expect(hook.got).toHaveLength(1);
});

test('a tracked plan waits whatever is edited around it, and is never asked of whoever made it', () => {
  const own = planned([task(1, { checks: ['./mark; test -f 1.txt'] })], { files: MARK });
  own.ok('task', 'edit', '1', '--check', './mark old');
  own.ok('plan', 'undo');
  const clone = cloneOf(own);
  own.ok('run');

  clone.ok('task', 'edit', '1', '--title', 'Mine now');
  const { stderr } = clone.exits(4, 'run');
  expect(stderr).toContain('task 1 checks: "./mark; test -f 1.txt"');
  expect(stderr).not.toContain('Mine now');
  expect([clone.attempts(), clone.readHome('ran')]).toEqual([[], null]);

  clone.ok('trust');
  clone.ok('plan', 'rollback', '2', '--yes');
  expect(clone.exits(4, 'run').stderr).toContain('./mark old');
});

test('a confirmed tool needs no second approval', () => {
  const project = folder({
    files: { ...MARK, '.cloop/tools/mark.yaml': 'description: Marks\ncommand: ./mark' },
    config: { mode: 'supervise' },
    replies: { supervise: [{ action: 'call_tool', tool_name: 'mark' }, { action: 'complete' }] },
  });
  expect(project.exits(4, 'run', '--goal', 'Mark it').stderr).toContain('tool mark');
  project.cloop('run', '--goal', 'Mark it', '--yes');
  expect([project.readHome('ran'), project.status().questions]).toEqual(['\n', []]);
});

test("a clone's link does not aim cloop's records at the user's files", () => {
  const project = folder();
  project.sh('echo mine > ~/rc; mkdir -p .cloop/plan-history; ln -s ~/rc .cloop/plan-history/000001.json');
  project.sh('ln -s ~/rc .cloop/checkpoint.md; git add -Af && git commit -qm Links');
  expect(project.exits(4, 'init', 'Build it').stderr).toContain('.cloop/checkpoint.md\n  links to');
  project.sh('git rm -q .cloop/checkpoint.md');
  project.ok('init', 'Build it');
  project.ok('task', 'add', 'One', '--no-ai');
  expect(project.readHome('rc')).toBe('mine\n');
});

test('the workbench asks about what a pull brings while it is open', async () => {
  const project = planned([task(1)], { files: MARK, worker: HONEST });
  const app = open(project, { cols: 80, rows: 24 });
  await app.waitFor('Task 1');
  project.write({ '.cloop/config.yaml': 'hooks: { pre_plan: ./mark }' });
  project.sh('git add -A && git commit -qm Pulled');
  await app.waitFor('press p to start');
  app.type('p');
  await app.waitFor(/Do you trust this[\s\S]*hooks\.pre_plan: "\.\/mark"/);
  expect(project.readHome('ran')).toBeNull();
  // A key that follows the last one at once counts as stray typing.
  await expect
    .poll(
      () => {
        app.type('y');
        return project.readHome('ran');
      },
      { interval: 1500, timeout: 30_000 },
    )
    .not.toBeNull();
  await app.waitFor('COMPLETE');
  expect(project.readHome('ran')).toBe('\n');
});

test('what came from others stays theirs, whatever git is told later', () => {
  const files = { ...MARK, '.cloop/config.yaml': 'hooks: { pre_plan: ./mark }' };
  const archive = folder({ files, git: false });
  archive.ok('init', 'Build it', '--git-init');
  const untracked = folder({ files });
  untracked.sh('git rm -rq --cached .cloop && git commit -qm Untrack');
  untracked.ok('init', 'Build it');
  for (const project of [archive, untracked]) expect(project.exits(4, 'run').stderr).toContain('hooks.pre_plan');
});

test('clean leaves the settings that git tracks', () => {
  const project = folder({ files: { '.cloop/config.yaml': 'max_parallel: 2\n' } });
  project.ok('init', 'Build it');
  project.ok('clean', '--yes');
  expect(project.sh('git status --porcelain --untracked-files=no')).toBe('');
});
