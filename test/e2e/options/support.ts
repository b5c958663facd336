import { expect } from 'vitest';
import { DIALECTS } from '../../providers/dialects.ts';
import { writeFiles } from '../../support/scratch.ts';

export const scored = (score: number) => ({ metrics: [{ metric_name: 'met', score, justification: 'Fine' }] });

/** As `exits`, but this process goes on serving its mocks meanwhile. Gives all the output. */
export async function serving(project, code: number, ...args: string[]) {
  const command = project.start(...args);
  expect(await command.exited, command.output()).toBe(code);
  return command.output();
}

/** Puts scripts first on the project's PATH. */
export function install(project, programs: Record<string, string>) {
  writeFiles(`${project.home}/bin`, programs);
  project.env.PATH = `${project.home}/bin:${project.env.PATH}`;
}

/**
 * Installs a stand-in for Claude Code and one for Cursor. As a worker each adds to a file, and as a supervisor it gives
 * `reply`. If `~/limited-NAME` exists, its next call reports a usage limit of the seconds in that file.
 * Returns a way to take the calls made since it was last asked, such as `cursor worker my-model`.
 */
export function installAgents(project, reply: object) {
  const script = (name: string) => {
    const { open, say, finish, fail, readOnly } = DIALECTS[name];
    const print = (events) =>
      `cat <<END\n${[...open, ...events].map((each) => (each.type ? JSON.stringify(each) : each)).join('\n')}\nEND`;
    const turn = (text: string) => print([...say(text), ...finish(text)]);
    return `#!/bin/sh
case "$1" in auth | status | --version) exit 1 ;; esac
case "$*" in *${readOnly}*) side=supervisor ;; *) side=worker ;; esac
[ -t 0 ] || cat > /dev/null
echo ${name} $side $(printf '%s\\n' "$@" | sed -n 's/^--model=//p') >> ~/calls
if [ -e ~/limited-${name} ]; then
reset=$(($(date +%s) + $(cat ~/limited-${name}))); rm ~/limited-${name}
${print(fail('You have hit your usage limit|$reset', 429))}
exit 1
elif [ $side = worker ]; then
echo more >> work.txt
${turn('TASK_DONE')}
else
${turn(JSON.stringify(reply))}
fi
`;
  };
  install(project, { claude: script('claudecode'), 'cursor-agent': script('cursor') });
  return () => project.sh('touch ~/calls; cat ~/calls; rm ~/calls').split('\n').filter(Boolean);
}
