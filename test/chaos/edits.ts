/** Edits the plan from other processes, one at a time, whatever is happening to the host. */
import { TASK_IDS } from './arena.ts';

export function editor(arena, dice) {
  const made: { mark: string; code: number; output: string }[] = [];
  let running: Promise<void> | null = null;

  function start() {
    if (running) return;
    const mark = `edit-${made.length}-x`;
    const id = String(dice.pick(TASK_IDS));
    const args = dice.pick([
      ['annotate', id, mark],
      ['tag', id, mark],
      ['add', '--no-ai', mark, '--depends-on', id, '--check', `grep -q ${mark} added-*.txt`],
    ]);
    const command = arena.start('task', ...args);
    running = command.exited.then((code) => {
      made.push({ mark, code, output: command.output() });
      running = null;
    });
  }

  return { start, made, settled: () => running };
}
