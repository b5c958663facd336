import * as z from 'zod';
import { defineTool } from './tool.ts';

export const shell = defineTool({
  name: 'shell',
  description:
    'Runs a command with bash (or sh, where there is no bash) in the working directory, and gives its output and exit code. Long output loses its middle.',
  schema: z.object({
    command: z.string().min(1),
    timeout_seconds: z.number().positive().max(3600).default(300),
  }),
  subject: ({ command }) => command,
  proposal: ({ command }) => command,
  live: true,
  async run({ command, timeout_seconds }, { exec, env, pane, signal }) {
    const argv = [(await exec.which('bash')) ?? 'sh', '-c', command];
    const { exit_code, problem, output } = await exec.run(
      {
        argv,
        cwd: exec.dir,
        // As for checks, set CI so that test runners run once instead of watching for changes.
        env: { CI: process.env.CI || 'true', ...env },
        timeout_ms: timeout_seconds * 1000,
        pane,
      },
      signal,
    );
    const ending = exit_code === null ? `[Did not finish: ${problem}]` : `[Exit code ${exit_code}]`;
    return { text: `${output.trimEnd()}\n${ending}`.trimStart(), failed: exit_code !== 0 };
  },
});
