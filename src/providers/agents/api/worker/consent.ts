import { plainText } from '../../../../state/model/common/text.ts';
import type { AttemptContext } from '../../attempt.ts';
import { waitForExit } from '../../exit.ts';
import type { Consent } from './types.ts';

const ONCE = 10;
const ALWAYS = 11;
/** A script that asks the question, since keys reach a pane only through a program in it. Any other exit means no. */
const QUESTION = `printf '%s' "$0"; read -r reply; case $reply in [yY]|[yY]es) exit ${ONCE};; [aA]|[aA]lways) exit ${ALWAYS};; esac`;

/** Shows each proposed action in the pane and waits for the user to allow or deny it. */
export function askInPane({ terminal, request, exec, signal }: AttemptContext): Consent {
  const trusted = new Set<string>();
  return async (tool, proposal) => {
    if (trusted.has(tool)) return true;
    terminal.print(`${plainText(proposal)}\n`);
    const question = `Allow this? y: yes, n: no, a: every ${tool} in this attempt. Then Enter: `;
    const asking = exec.spawnTerminal(request.pane, { argv: ['/bin/sh', '-c', QUESTION, question], cwd: exec.dir });
    request.onWaiting('dialog');
    const { exit_code } = await waitForExit(asking, signal).finally(() => request.onWaiting(null));
    signal.throwIfAborted();
    if (exit_code === ALWAYS) trusted.add(tool);
    return exit_code === ONCE || exit_code === ALWAYS;
  };
}

/** For unattended runs: denies every action and adds the tool's name to `denied`. */
export function denyAll(denied: string[]): Consent {
  return async (tool) => {
    denied.push(tool);
    return false;
  };
}
