/** A scripted `gh`, and a bare repository that stands for the one on GitHub. */
import { mkdirSync } from 'node:fs';
import { writeFiles } from './scratch.ts';

export const PULL_URL = 'https://github.example/acme/thing/pull/7';

/** Keeps each call's arguments and input, and prints what the test has prepared. */
const GH = `#!/bin/sh
cd "$HOME/gh" && n=1
until mkdir "call-$n" 2>/dev/null; do n=$((n + 1)); done
printf '%s\\n' "$@" > "call-$n/args"; cat > "call-$n/input"
case "$1 $2 $*" in
  "repo view"*) echo '{"url":"https://github.example/acme/thing"}' ;;
  "pr list"*) cat pulls 2>/dev/null || echo '[]' ;;
  "pr create"*) echo ${PULL_URL} ;;
  "api graphql"*) if grep -q '"after":null' "call-$n/input"; then cat threads-1; else cat threads-2; fi ;;
  *--paginate*) cat reviews 2>/dev/null || true ;;
  api*--method*) echo '{}' ;;
  *) exit 1 ;;
esac
`;

export function withGitHub(project) {
  const { home, sh, readHome } = project;
  mkdirSync(`${home}/gh`);
  writeFiles(home, { 'bin/gh': GH });
  project.env.PATH = `${home}/bin:${project.env.PATH}`;
  sh(`git init -q --bare "$HOME/hub/acme/thing.git" && git config url."$HOME/hub/".insteadOf https://github.example/
    git remote add origin https://github.example/acme/thing.git && git push -qu origin main`);
  const calls = (n = 1) => {
    const args = readHome(`gh/call-${n}/args`)?.trimEnd().split('\n');
    return args ? [{ args, input: readHome(`gh/call-${n}/input`) }, ...calls(n + 1)] : [];
  };
  const prepare = (name: string, value) => writeFiles(home, { [`gh/${name}`]: JSON.stringify(value) });
  return {
    calls,
    prepare,
    /** The calls with this argument. */
    callsWith: (word: string) => calls().filter(({ args }) => args.includes(word)),
    git: (line: string) => sh(`git -C "$HOME/hub/acme/thing.git" ${line}`),
    pull: (fields = {}) =>
      prepare('pulls', [
        {
          ...{ number: 7, url: PULL_URL, state: 'OPEN', body: '', baseRefName: 'main', headRefOid: '' },
          ...{ headRepositoryOwner: { login: 'acme' }, ...fields },
        },
      ]),
    /** Two pages of review threads. */
    threads: (...pages) =>
      pages.forEach((nodes, index) => {
        const pageInfo = { hasNextPage: index < pages.length - 1, endCursor: 'next' };
        const wire = nodes.map((each) => ({ ...each, comments: { nodes: each.comments } }));
        prepare(`threads-${index + 1}`, {
          data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes: wire } } } },
        });
      }),
  };
}

export const comment = (id: number, body: string, more = {}) => ({
  ...{ url: `${PULL_URL}#discussion_r${id}`, body, viewerDidAuthor: false },
  ...{ authorAssociation: 'MEMBER', author: { login: 'reviewer' }, ...more },
});

export const thread = (comments, more = {}) => ({
  ...{ isResolved: false, isOutdated: false, path: '1.txt', line: 1, originalLine: 1, comments },
  ...more,
});
