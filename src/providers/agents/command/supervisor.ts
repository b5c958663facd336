import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SupervisorReply, SupervisorRequest } from '../../../machine/ports.ts';
import { trimMiddle } from '../../../state/model/common/text.ts';
import { locateCommand } from '../clis/executable.ts';
import { withFolder } from '../clis/scratch.ts';
import { UNKNOWN_SPEND } from '../clis/spend.ts';
import { refuse, type SupervisorOptions, timeLimit, tooSlow } from '../supervisor-options.ts';

/** Sends a supervisor request to the user's own program: the prompt on stdin, the reply on stdout. */
export async function askCommand(
  { config, root, run, scratch }: SupervisorOptions,
  request: SupervisorRequest,
  signal: AbortSignal,
): Promise<SupervisorReply> {
  const located = locateCommand(config, 'model', root);
  if ('problem' in located) return refuse('setup', located.problem);
  const timeout_ms = timeLimit(config);

  const result = await withFolder(scratch, async (folder) => {
    const env = { CLOOP_PURPOSE: request.purpose, CLOOP_SCHEMA_FILE: join(folder, 'schema.json') };
    await writeFile(env.CLOOP_SCHEMA_FILE, JSON.stringify(request.schema));
    return run(
      {
        argv: located.argv,
        cwd: request.dir ?? root,
        env: { ...located.env, ...env },
        input: request.prompt,
        timeout_ms,
      },
      signal,
    );
  });

  if (result.exit_code === 0) return { text: result.stdout, ...UNKNOWN_SPEND };
  if (result.exit_code === null && result.duration_ms >= timeout_ms) return tooSlow(config, UNKNOWN_SPEND);
  const cause = result.problem ?? `exit code ${result.exit_code}`;
  const message = `The program in command.model failed (${cause}). Fix it and run again.`;
  return refuse('unavailable', `${message}\n${trimMiddle(result.output, 2000)}`.trim(), UNKNOWN_SPEND);
}
