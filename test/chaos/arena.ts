/** The project of one round: a graph of twelve tasks, in a checkout that holds every kind of uncommitted work. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { lockHolder } from '../../src/host/transport/lock.ts';
import { layoutOf } from '../../src/state/store/layout.ts';
import { planned, task } from '../support/project.ts';
import { writeFiles } from '../support/scratch.ts';

const GRAPH = [[], [], [], [1], [1, 2], [3], [], [4, 5], [6], [7], [8, 9], [10, 11]];
export const TASK_IDS = GRAPH.map((_, index) => index + 1);

/** Every task changes its own line of this file, so that landings have something to merge. */
export const sharedText = (state: string) => TASK_IDS.map((id) => `${state} ${id}\n-\n-\n-\n`).join('');

const script = (name: string) => readFileSync(new URL(name, import.meta.url), 'utf8');
export const lines = (text: string | null) => text?.split('\n').filter(Boolean) ?? [];

export const WAYS = { 'in place': ['--in-place'], 'in one workspace': [], 'in three workspaces': ['-j', '3'] };

export function arena({ way, hooks }) {
  const project = planned(
    GRAPH.map((depends_on, index) => task(index + 1, { depends_on })),
    {
      worker: script('worker.sh'),
      files: {
        '.gitignore': '*.local\n',
        'shared.txt': sharedText('open'),
        'diary.txt': '',
        'staged.txt': 'committed\n',
        'unstaged.txt': 'committed\n',
      },
    },
  );
  const { dir, home, env } = project;
  project.sh(`echo stashed > unstaged.txt; git stash -q
    echo staged >> staged.txt; git add staged.txt; echo 'and then edited' >> staged.txt
    echo unstaged >> unstaged.txt; echo untracked > untracked.txt; echo ignored > notes.local`);
  project.sh(`echo "the user's line" >> shared.txt`);
  if (hooks) project.write({ '.git/hooks/pre-commit': '#!/bin/sh\nsleep 0.05\n' });

  mkdirSync(join(home, 'workers'));
  writeFiles(home, { 'bin/git': script('git.sh') });
  Object.assign(env, { PATH: `${home}/bin:${env.PATH}` });
  const layout = layoutOf(dir, join(home, '.cloop'));
  const sh = (line: string) => project.sh(`PATH=\${PATH#*:}; ${line}`);

  return {
    ...project,
    sh,
    way,
    flags: WAYS[way],
    saved: () => JSON.parse(project.read('.cloop/project.json')),
    journal: () => project.read('.cloop/events.jsonl'),
    gitCalls: () => lines(project.readHome('calls')),
    /** A command that holds the lock for one edit has no socket, and is no host. */
    host() {
      const holder = lockHolder(layout);
      return holder?.socket ? holder.pid : null;
    },
    /** All that is the user's and uncommitted, in a form that the tasks' commits leave the same. */
    usersWork: () =>
      sh(`git status --porcelain --branch -- . ':!.cloop'; git stash list --format=%H; cat untracked.txt notes.local
        for side in --cached ''; do echo "diff $side"; git diff -U0 $side | grep '^[-+]'; done; ls .git | grep lock; :`),
    /** The live processes whose arguments or variables name this round's HOME, which only the round can have started. */
    processes: () =>
      lines(execFileSync('ps', ['axeww', '-o', 'pid=,ppid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 }))
        .filter((line) => line.includes(home))
        .map((line) => /(\d+) +(\d+) (.*)/.exec(line))
        .map(([, pid, parent, command]) => ({ pid: Number(pid), parent: Number(parent), command })),
  };
}
