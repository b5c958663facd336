import type { SupervisorReply, SupervisorRequest } from '../../machine/ports.ts';
import { modelOf } from '../../state/model/config.ts';
import { trimMiddle } from '../../state/model/text.ts';
import { CLIS, type CliName, locateCli } from '../clis/index.ts';
import { eventOn } from '../clis/json-lines.ts';
import { refuse, type SupervisorOptions, timeLimit, tooSlow } from './options.ts';

/** Asks an agent CLI, which may read the project and cannot change it. */
export async function askCli(
  name: CliName,
  { config, root, run }: SupervisorOptions,
  { prompt, schema }: SupervisorRequest,
  signal: AbortSignal,
): Promise<SupervisorReply> {
  const located = locateCli(config, name, root);
  if ('problem' in located) return refuse('setup', located.problem);
  const cli = CLIS[name];
  const { args, env } = cli.supervisor({ model: modelOf(config, 'supervisor', name), schema, env: process.env });
  const timeout_ms = timeLimit(config);
  const result = await run({ argv: [...located.argv, ...args], cwd: root, env, input: prompt, timeout_ms }, signal);

  const reader = cli.reader();
  const events = result.stdout.split('\n').flatMap((line) => eventOn(line) ?? []);
  for (const event of events) reader.read(event);
  const outcome = reader.outcome();
  const usage = reader.usage();
  if (outcome?.kind === 'message') return { text: outcome.text, usage };
  if (outcome?.kind === 'refused') return { refusal: outcome.refusal, usage };
  if (outcome) return refuse('unavailable', outcome.message, usage);
  if (result.exit_code === null && result.duration_ms >= timeout_ms) return tooSlow(config, usage);

  const cause = `${cli.title} gave no reply (${result.problem ?? `exit code ${result.exit_code}`}).`;
  if (events.length > 0) return refuse('unavailable', `${cause} Run again.`, usage);
  const next = 'Check that it runs in this folder, and its settings, then run again.';
  return refuse('setup', [cause, trimMiddle(result.output.trim(), 2000), next].filter(Boolean).join('\n'));
}
