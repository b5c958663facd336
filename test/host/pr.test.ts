import { expect, onTestFinished, test, vi } from 'vitest';
import { bodyWith } from '../../src/host/services/pr/body.ts';
import { reviewTasksOf } from '../../src/host/services/pr/comments.ts';
import { findingsIn, lineAfter, notYetIn, reviewsOf } from '../../src/host/services/pr/findings.ts';
import { pushRangeOf } from '../../src/host/services/pr/push-range.ts';
import { lookUp, routeOf } from '../../src/host/services/pr/route.ts';
import { Gh } from '../../src/providers/github/gh.ts';
import { newProject } from '../../src/state/model/project.ts';
import { layoutOf } from '../../src/state/store/layout.ts';
import { comment, thread, withGitHub } from '../support/github.ts';
import { folder } from '../support/project.ts';

function repository() {
  const dir = folder();
  const hub = withGitHub(dir);
  vi.stubEnv('HOME', dir.home).stubEnv('PATH', dir.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const project = newProject({ goal: 'Goal' }, new Date());
  const layout = layoutOf(dir.dir, `${dir.home}/.cloop`);
  const mine = (subject: string) => dir.sh(`git commit -q --allow-empty -m ${subject}`);
  const landed = (subject: string) => mine(`${subject} -m 'Cloop-Landing: x'`);
  const route = (flags = {}) => routeOf(layout, project, flags);
  const rangeFor = async (flags = {}) => pushRangeOf(project, await route(flags), { baseRemote: 'origin', ...flags });
  const subjects = async (flags = {}) => (await rangeFor(flags)).outgoing.map(({ subject }) => subject);
  return { ...dir, hub, project, layout, mine, landed, route, rangeFor, subjects };
}

test("the user's own commits go out only when asked for, and nothing goes to the base", async () => {
  const { mine, landed, rangeFor, subjects } = repository();
  await expect(rangeFor()).rejects.toThrow('no commits here that origin/main lacks');
  landed('one');
  mine('private');
  expect(await rangeFor()).toMatchObject({
    outgoing: [{ subject: 'one' }],
    warnings: [expect.stringContaining('private')],
  });
  landed('two');
  await expect(rangeFor()).rejects.toThrow(/1 commit of yours.*private/);
  expect(await subjects({ withMine: true })).toEqual(['two', 'private', 'one']);
  await expect(rangeFor({ branch: 'main' })).rejects.toThrow('never pushes to main');
});

test('work that has not landed goes out, past pre-push, and never over the commits of others', async () => {
  const { sh, write, hub, project, mine, landed, route, rangeFor, subjects } = repository();
  sh('git switch -qc cloop/goal');
  landed('waiting');
  sh('git switch -q main');
  Object.assign(project, { branch: 'cloop/goal', waiting: { tasks: [1], reason: 'It conflicts.' } });
  expect(await subjects()).toEqual(['waiting']);

  const { git, branch } = await route();
  write({ '.git/hooks/pre-push': '#!/bin/sh\necho Not today; exit 1\n' });
  await expect(git.push('origin', (await rangeFor()).tip, branch)).rejects.toThrow('Not today');
  sh('rm .git/hooks/pre-push && git switch -q --detach cloop/goal');
  mine('suggestion');
  sh(`git push -q origin HEAD:refs/heads/${branch} && git switch -q cloop/goal`);
  expect(await subjects()).toEqual([]);
  landed('more');
  await expect(rangeFor()).rejects.toThrow('never forces');
  await expect(git.push('origin', sh('git rev-parse HEAD'), branch)).rejects.toThrow('rejected');
  expect(hub.git(`log -1 --format=%s ${branch}`)).toBe('suggestion');
  sh(`git merge -q -m merged origin/${branch}`);
  expect(await subjects()).toEqual(['merged', 'more']);
});

test('a fork is told from its upstream, and a missing gh or remote is named', async () => {
  const { sh, dir, hub, layout, route } = repository();
  sh('git remote rename origin upstream && git remote add origin https://github.example/me/thing.git');
  hub.pull();
  expect(await lookUp(layout, await route())).toMatchObject({
    baseRemote: 'upstream',
    head: { owner: 'me' },
    pull: null,
  });
  sh('git remote rm origin && git remote rm upstream');
  await expect(route()).rejects.toThrow('no remote');
  vi.stubEnv('PATH', dir);
  await expect(new Gh(dir).text(['repo', 'view'])).rejects.toThrow('not on the PATH');
});

test('a finding follows its line through later commits, and is posted once', async () => {
  const { sh, project, landed, route, rangeFor } = repository();
  sh('seq 3 > a && git add a');
  landed('one');
  project.plan.tasks = [{ id: 1, change: { tree: sh('git rev-parse HEAD^{tree}') } }];
  sh('printf "0\\n1\\n2\\nthree\\n" > a && git add a');
  landed('two');
  const metrics = [{ findings: [2, 3].map((line) => ({ path: 'a', line, text: `At ${line}` })) }];
  const findings = findingsIn({ tasks: [{ id: 1, status: 'done', evidence: { judges: [{ metrics }] } }] });
  const [review] = await reviewsOf((await route()).git, project, await rangeFor(), findings);
  expect(review.comments).toMatchObject([{ path: 'a', line: 3 }]);
  expect(review.body).toContain('a:3: At 3');
  expect(notYetIn(review.body, findings)).toEqual([]);
  expect([2, 3].map((line) => lineAfter('@@ -2,0 +3,4 @@', line))).toEqual([2, 7]);
});

test("a long report is cut to GitHub's limit, between what people wrote", () => {
  const body = bodyWith('| 日本語 | `a @b` @c |\n'.repeat(9000), `Above\n${bodyWith('old')}Below`);
  expect(Buffer.byteLength(body)).toBeLessThan(65_536);
  expect(body).toMatch(/^Above\n[\s\S]*`a @b` @&#8203;c \|\n\n\*The rest does not fit[\s\S]*\nBelow$/);
});

test('which comments are work', () => {
  const mine = { viewerDidAuthor: true };
  const threads = [
    thread([comment(1, 'Rename it'), comment(2, 'Done', mine)]),
    thread([comment(3, 'Rename it'), comment(4, 'Still wrong<!-- hidden -->')]),
    thread([comment(5, 'A finding <!-- cloop:finding -->', mine)]),
    thread([comment(6, 'Passing by', { authorAssociation: 'NONE' })]),
  ];
  const isKnown = (url: string) => /r[13]$/.test(url);
  const remarks = reviewTasksOf(threads, isKnown, false);
  expect(remarks).toMatchObject({ fresh: [{ gist: 'Still wrong' }], known: 1, strangers: 1 });
  expect(remarks.fresh[0].task.description).not.toContain('hidden');
  expect(reviewTasksOf(threads, isKnown, true).fresh.map(({ gist }) => gist)).toEqual(['Still wrong', 'Passing by']);
});
