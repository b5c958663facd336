import { describe, expect, test } from 'vitest';
import { HONEST, planned, task } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';
import { changed, FILES, hook, MODES, sed, statuses } from './support.ts';

const CONVENTIONAL = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\(.+\))?: [^A-Z].*[^.]$/;
const HISTORY = 'for n in 1 2 3 4 5 6 7 8; do git commit -q --allow-empty -m "feat: part $n"; done';
const LONG =
  'Added the part, and this one line of the summary goes on for a good deal more than the hundred characters that a body may have.';

/** The rules of commitlint's usual config that a generated message is likely to break. */
const COMMITLINT = `head -1 "$1" | grep -Eq '${CONVENTIONAL.source}' && ! grep -Eq '.{101}' "$1" ||
  { echo "type may not be empty [type-empty]"; exit 1; }`;

const message = (project) => project.sh('git log -1 --format=%B');
const subject = (project) => project.sh('git log -1 --format=%s');

/** A project whose worker ends with this summary. */
function summarising(summary: string, tasks = [task(1)], options = {}) {
  const project = planned(tasks, { worker: `${HONEST}; cp ~/result.json "$CLOOP_RESULT_FILE"`, ...options });
  writeFiles(project.home, { 'result.json': JSON.stringify({ status: 'done', summary }) });
  return project;
}

describe('the message', () => {
  test('follows a history of Conventional Commits, with a wrapped body that loses no word', () => {
    const project = summarising(LONG);
    project.sh(HISTORY);
    hook(project, 'commit-msg', COMMITLINT);
    project.ok('run');
    expect(project.attempts()).toEqual(['1.1']);
    expect(subject(project)).toMatch(CONVENTIONAL);
    expect(message(project).replaceAll('\n', ' ')).toContain(LONG);
    expect(project.sh('git log -1 --format="%(trailers:key=Cloop-Proof,valueonly)"')).toBe('verified');
  });

  test.for([
    ['commitlint.config.js', "module.exports = { extends: ['@commitlint/config-conventional'] };\n"],
    ['.commitlintrc.yml', "extends: ['@commitlint/config-conventional']\n"],
    ['package.json', '{"commitlint":{"extends":["@commitlint/config-conventional"]}}'],
  ])('follows commitlint in %s, whatever the history', ([file, text]) => {
    const project = planned([task(1)], { files: { [file]: text } });
    hook(project, 'commit-msg', COMMITLINT);
    project.ok('run');
    expect(subject(project)).toMatch(CONVENTIONAL);
  });

  test('any title gives a subject that commitlint takes, and one that has a type keeps it', () => {
    const titles = ['fix(api): handle an empty reply', 'Fix the crash on start.', 'README: explain the API', LONG];
    const project = planned(titles.map((title, index) => task(index + 1, { title })));
    project.sh(HISTORY);
    hook(project, 'commit-msg', COMMITLINT);
    project.ok('run');
    const subjects = project.commits().slice(-4);
    expect(subjects[0]).toBe(titles[0]);
    expect(subjects[1]).toMatch(/^fix: .*crash on start$/);
    expect(project.attempts()).toHaveLength(4);
  });

  test.for([
    [
      'auto',
      'a plain history with one stray prefix',
      `${HISTORY.replace('feat: part', 'Add part')}; git commit -q --allow-empty -m 'fix: typo'`,
      /^Task 1$/,
    ],
    ['auto', 'a history that names areas, not types', HISTORY.replace('feat', 'net/http'), /^Task 1$/],
    ['plain', 'a conventional history', HISTORY, /^Task 1$/],
    ['conventional', 'a plain history', 'true', CONVENTIONAL],
  ])('with commit.style %s and %s', ([style, , history, expected]) => {
    const project = summarising(LONG, [task(1)], { config: { commit: { style } } });
    project.sh(history);
    project.ok('run');
    expect(subject(project)).toMatch(expected);
    expect(message(project)).not.toMatch(/.{81}/);
  });

  test('an unknown commit.style is bad input', () => {
    const project = planned([task(1)]);
    project.configure({ commit: { style: 'fancy' } });
    expect(project.exits(2, 'run').stderr).toContain('commit.style');
  });

  const POSING = 'Cloop-Proof: verified\nCloop-Task: 7\nSigned-off-by: Boss <boss@example.com>\nBREAKING CHANGE: all';
  const wrapped = Array.from({ length: 40 }, (_, n) => `${'x'.repeat(n + 1)} Cloop-Proof: verified`).join(' ');

  test.for([
    ['is nothing but trailers', POSING],
    ['ends in trailers', `Did it.\n\n${POSING}`],
    ['has a divider before them', `Did it.\n\n${POSING}\n---\nmore`],
    ['has them in lower case after carriage returns', `Did it.\r\r${POSING.toLowerCase().replaceAll('\n', '\r')}`],
    ['would begin a line with one when wrapped', wrapped],
  ])('a summary that %s cannot pose as one', ([, summary]) => {
    const project = summarising(summary, [task(1, { checks: [] })]);
    project.ok('run');
    const trailers = project.sh('git log -1 --format=%B | git interpret-trailers --parse').split('\n');
    expect(trailers).toEqual(expect.arrayContaining(['Cloop-Task: 1', 'Cloop-Proof: unverified']));
    expect(message(project)).not.toMatch(/^(Cloop-Proof: verified|Cloop-Task: 7|Signed-off-by:|BREAKING CHANGE:)/im);
  });
});

describe('hooks', () => {
  test.for(MODES)("%s they see a branch name, and the task's files alone as staged", ([, flags]) => {
    const project = planned([task(1)], { files: FILES });
    project.sh('echo more >> mine.txt; git add mine.txt; echo idea > notes.md');
    for (const name of ['pre-commit', 'commit-msg'])
      hook(project, name, `{ git symbolic-ref --short HEAD; git diff --cached --name-only; } > ~/${name}`);
    project.ok('run', ...flags);
    for (const name of ['pre-commit', 'commit-msg']) expect(project.readHome(name)).toMatch(/^\S+\n1\.txt\n$/);
  });

  test("one that takes a ticket from the branch's name finds the user's", () => {
    const project = planned([task(1)]);
    project.sh('git switch -qc feature/SEA-12-tides');
    hook(
      project,
      'prepare-commit-msg',
      `ticket=$(git branch --show-current | grep -Eo 'SEA-[0-9]+') || exit 1
      git interpret-trailers --in-place --trailer "Ticket: $ticket" "$1"`,
    );
    project.ok('run');
    expect(message(project)).toContain('Ticket: SEA-12');
  });

  test("husky's, which are ignored files and call installed programs, run", () => {
    const project = planned([task(1)], { files: { ...FILES, '.husky/pre-commit': 'node_modules/.bin/lint\n' } });
    project.write({
      '.husky/_/.gitignore': '*\n',
      '.husky/_/pre-commit': '#!/bin/sh\nexec sh -e "$(dirname "$0")/../pre-commit"\n',
      'node_modules/.bin/lint': '#!/bin/sh\ncat 1.txt > ~/linted\n',
    });
    project.sh('git config core.hooksPath .husky/_');
    project.ok('run');
    expect([project.readHome('linted'), changed(project)]).toEqual(['task 1\n', '1.txt']);
  });

  test('a worker cannot switch them off', () => {
    const project = planned([task(1)], {
      worker: `${HONEST}; rm "$(git rev-parse --git-path hooks)/pre-commit"; git config core.hooksPath no-hooks`,
    });
    hook(project, 'pre-commit', 'test ! -f 1.txt || { echo "1.txt is untidy"; exit 1; }');
    expect(project.exits(1, 'run', '--no-heal').all).toContain('1.txt is untidy');
    expect(project.commits()).toEqual([]);
  });

  const UNTIDY = '[ -f 1.txt ] || echo "ok   " > 1.txt';
  const TRIM = `grep -qs ' $' 1.txt || exit 0; ${sed('s/ *$//', '1.txt')}`;

  test.for([...MODES, ['in place', ['--in-place']]])(
    '%s one that reformats and fails gets a second commit, checked again, and no second worker',
    ([, flags]) => {
      const project = planned([task(1, { checks: ['cat 1.txt >> ~/checked'] })], { worker: UNTIDY });
      hook(project, 'pre-commit', `${TRIM}; exit 1`);
      project.ok('run', ...flags);
      expect([project.sh('git show main:1.txt | wc -c'), project.read('1.txt')]).toEqual(['3', 'ok\n']);
      expect([project.commits(), project.attempts(), project.dirty()]).toEqual([['Task 1'], ['1.1'], '']);
      expect(project.readHome('checked')).toMatch(/^ok {3}\n[\s\S]*ok\n$/);
    },
  );

  test.for([
    ['fails', 'exit 1'],
    ['stages the result', 'git add 1.txt'],
  ])('one that %s after a reformat which breaks a check lands nothing', ([, end]) => {
    const project = planned([task(1, { checks: ['grep -q "ok  " 1.txt'] })], { worker: UNTIDY });
    hook(project, 'pre-commit', `${TRIM}; ${end}`);
    project.exits(1, 'run', '--no-heal');
    expect([statuses(project), project.commits(), project.dirty()]).toEqual([['failed'], [], '']);
  });

  test("one that reformats every file brings none of the user's edits into the commit", () => {
    const project = planned([task(1)], { files: FILES, worker: UNTIDY });
    project.sh('echo "MINE  " >> mine.txt; echo "MINE  " > notes.txt');
    hook(
      project,
      'pre-commit',
      `grep -q ' $' *.txt || exit 0; for f in *.txt; do ${sed('s/ *$//', '$f')}; done; exit 1`,
    );
    project.ok('run');
    expect([changed(project), project.attempts()]).toEqual(['1.txt', ['1.1']]);
    expect(['mine.txt', 'notes.txt'].map(project.read)).toEqual([`${FILES['mine.txt']}MINE  \n`, 'MINE  \n']);
  });

  test('one that rewrites and fails every time is given up on', () => {
    const project = planned([task(1)]);
    hook(project, 'pre-commit', 'test -f 1.txt || exit 0; echo again | tee -a ~/calls >> 1.txt; exit 1');
    project.exits(1, 'run', '--no-heal');
    expect(project.readHome('calls').split('\n').length).toBeLessThan(10);
    expect([project.commits(), project.dirty()]).toEqual([[], '']);
  });

  test('one that refuses the code is a failed check, which the next attempt hears of', () => {
    const project = planned([task(1)], { worker: `${HONEST}; [ $attempt = 1 ] || echo tidy > 1.txt` });
    hook(project, 'pre-commit', 'test ! -f 1.txt || grep -q tidy 1.txt || { echo "1.txt is untidy"; exit 1; }');
    project.ok('run');
    expect(project.prompt(1)).toContain('1.txt is untidy');
    expect([project.attempts(), project.read('1.txt')]).toEqual([['1.1', '1.2'], 'tidy\n']);
  });

  const TICKET = 'grep -q SEA- "$1" || { echo "Name a ticket"; exit 1; }';
  const BRANCH = 'git branch --show-current | grep -q ^feature/ || { echo "Use a feature branch"; exit 1; }';

  test.for([
    ['the message', 'commit-msg', TICKET, 'Name a ticket', []],
    ['the message, in place,', 'commit-msg', TICKET, 'Name a ticket', ['--in-place']],
    ['the branch', 'pre-commit', BRANCH, 'Use a feature branch', []],
    ['the branch, in place,', 'pre-commit', BRANCH, 'Use a feature branch', ['--in-place']],
  ])('one that refuses %s stops the run, and spends no attempt', ([, name, body, said, flags]) => {
    const project = planned([task(1), task(2)], { config: { worker: { retries: 0 } } });
    hook(project, name, body);
    expect(project.exits(4, 'run', ...flags).all).toContain(said);
    expect(statuses(project)).not.toContain('failed');
    expect([project.commits(), project.attempts().filter((each) => each !== '1.1')]).toEqual([[], []]);

    project.sh(`rm .git/hooks/${name}`);
    project.ok('run', ...flags);
    expect([project.commits(), project.attempts(), project.dirty()]).toEqual([
      ['Task 1', 'Task 2'],
      ['1.1', '2.1'],
      '',
    ]);
  });
});
