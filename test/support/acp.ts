import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchDir, writeFiles } from './scratch.ts';

const AGENT = fileURLToPath(new URL('acp-agent.mjs', import.meta.url));

/** An ACP agent that plays these steps for each method. Steps under `when` are for a prompt that holds those words. */
export function scriptedAcp(script: object) {
  const dir = scratchDir();
  const file = join(dir, 'script.json');
  const rewrite = (next: object) => writeFiles(dir, { 'script.json': JSON.stringify(next) });
  rewrite(script);
  const heard = (method?: string) =>
    (existsSync(`${file}.log`) ? readFileSync(`${file}.log`, 'utf8').split('\n').slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter((entry) => !method || entry.method === method);
  const command = [process.execPath, AGENT, file];
  return {
    command,
    /** The same, as the text of an executable. */
    program: `#!/bin/sh\nexec ${command.map((word) => `'${word}'`).join(' ')}\n`,
    rewrite,
    heard,
    /** The option chosen at each request for permission. */
    answers: () => heard('answer').map(({ option }) => option),
  };
}

export const shell = (command: string, more = {}) => ({
  tool: { kind: 'execute', rawInput: { command } },
  ask: true,
  sh: command,
  ...more,
});

export const MODELS = {
  configOptions: [
    {
      id: 'm',
      category: 'model',
      type: 'select',
      currentValue: 'small',
      options: [{ group: 'all', options: [{ value: 'small' }, { value: 'large' }] }],
    },
  ],
};
