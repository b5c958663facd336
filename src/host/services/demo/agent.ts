/** The demo's supervisor and workers: a program for the `command` provider that follows a script. */
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { failed } from '../../../state/model/common/errors.ts';
import { type Action, PLAN, SCRIPTS } from './scenario.ts';

const FREE = { input_tokens: 0, output_tokens: 0, cost_usd: 0 };

export async function playDemoAgent(): Promise<void> {
  const { CLOOP_PURPOSE, CLOOP_TASK_ID, CLOOP_ATTEMPT, CLOOP_DEMO_PACE_MS } = process.env;
  if (CLOOP_PURPOSE) {
    await text(process.stdin);
    return void process.stdout.write(JSON.stringify(CLOOP_PURPOSE === 'plan' ? PLAN : { questions: [] }));
  }
  const attempts = SCRIPTS[Number(CLOOP_TASK_ID)];
  const actions = attempts?.[Number(CLOOP_ATTEMPT) - 1] ?? attempts?.at(-1);
  if (!actions) throw failed('This worker is scripted, and knows only the four tasks of the demo.');
  show(2, 'scripted worker');
  for (const action of actions) {
    // Slow task 3 down so that it finishes after task 1 and gets the merge conflict.
    await sleep(Number(CLOOP_DEMO_PACE_MS) * (CLOOP_TASK_ID === '3' && CLOOP_ATTEMPT === '1' ? 1.6 : 1));
    play(action);
  }
}

function play(action: Action): void {
  if ('say' in action) {
    show(0, action.say);
  } else if ('write' in action) {
    writeFileSync(action.write, action.text);
    show(36, `Write ${action.write}`);
  } else if ('append' in action) {
    if (!readFileSync(action.append, 'utf8').includes(action.text)) appendFileSync(action.append, action.text);
    show(36, `Edit ${action.append}`);
  } else if ('run' in action) {
    show(36, `$ ${action.run}`);
    show(2, spawnSync(action.run, { shell: true }).status === 0 ? '  passed' : '  failed');
  } else {
    const result = { status: 'done', summary: action.claim, usage: FREE };
    writeFileSync(process.env.CLOOP_RESULT_FILE ?? '', JSON.stringify(result));
    show(1, action.claim);
  }
}

function show(style: number, line: string): void {
  const width = process.stdout.columns || 80;
  const wrapped = line.replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, 'g'), '$1\n');
  process.stdout.write(`\u001b[${style}m${wrapped}\u001b[0m\n`);
}
