/** Every call that cloop makes, against the help of the real `gh`. It is run with --help alone, and no sign-in. */
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GitHub } from '../../src/providers/github/index.ts';
import { withGitHub } from '../support/github.ts';
import { folder } from '../support/project.ts';

test('gh has each command and flag, and takes a value where it is given one', async () => {
  const project = folder();
  const real = { ...project.env, GH_NO_UPDATE_NOTIFIER: '1' };
  const hub = withGitHub(project);
  hub.threads([]);
  vi.stubEnv('HOME', project.home).stubEnv('PATH', project.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());

  const github = await GitHub.of(project.dir);
  const head = { owner: 'fork', branch: 'cloop/a' };
  await github.pullFrom(head);
  await github.create(head, { base: 'main', title: 'A', body: 'B', draft: true });
  await github.update(7, { body: 'B' });
  await github.review(7, { commit_id: 'c', body: 'B', comments: [] });
  await github.reviewTexts(7);
  await github.threads(7);

  expect(hub.calls()).toHaveLength(7);
  for (const { args } of hub.calls()) {
    const command = args.slice(0, args[0] === 'api' ? 1 : 2);
    const help = execFileSync('gh', [...command, '--help'], { env: real, encoding: 'utf8' });
    expect(help).toMatch(new RegExp(`USAGE\\s+gh ${command.join(' ')} `));
    for (const [index, flag] of args.entries()) {
      if (!flag.startsWith('--')) continue;
      const hasValue = !(args[index + 1] ?? '--').startsWith('--');
      expect(help, `gh ${command.join(' ')} ${flag}`).toMatch(
        new RegExp(`^ +(-\\w, )?${flag} ${hasValue ? '\\S' : ' '}`, 'm'),
      );
    }
  }
});
