import type { Spend, SupervisorReply, SupervisorRequest } from '../../machine/ports.ts';
import { modelOf } from '../../state/model/config.ts';
import { trimMiddle } from '../../state/model/text.ts';
import { CLIS, type CliName, locateCli } from '../clis/index.ts';
import { Lines } from '../clis/json-lines.ts';
import { Output } from '../clis/output.ts';
import type { StreamReader } from '../clis/reader.ts';
import { withFolder } from '../clis/scratch.ts';
import type { AgentCli } from '../clis/types.ts';
import type { ProgramRequest, ProgramResult, RunProgram } from '../process/types.ts';
import { refuse, type SupervisorOptions, timeLimit, tooSlow } from './options.ts';

/** Asks an agent CLI, which may read the project and cannot change it. */
export async function askCli(
  name: CliName,
  { config, root, run, scratch }: SupervisorOptions,
  { prompt, schema, dir }: SupervisorRequest,
  signal: AbortSignal,
): Promise<SupervisorReply> {
  const located = locateCli(config, name, root);
  if ('problem' in located) return refuse('setup', located.problem);
  const cli: AgentCli = CLIS[name];
  const model = modelOf(config, 'supervisor', name);
  const input = cli.takesSchema
    ? prompt
    : `${prompt}\n\nReply with JSON alone, in this schema:\n${JSON.stringify(schema)}`;
  const timeout_ms = timeLimit(config);
  const since = new Date();
  const output = new Output(cli);

  const result = await withFolder(scratch, (folder) => {
    const { args, env } = cli.supervisor({ model, schema, folder, env: process.env });
    const request = {
      argv: [...located.argv, ...args],
      cwd: dir ?? root,
      env: { ...located.env, ...env },
      input,
      timeout_ms,
    };
    return runInto(output, run, request, signal);
  });

  const spent = await spendOf(cli, output.reader, since);
  const spend = { ...spent, model: spent.model ?? (model || undefined) };
  const outcome = output.outcome(result?.exit_code ?? null);
  if (outcome?.kind === 'message') return { text: outcome.text, ...spend };
  if (outcome?.kind === 'refused') return { refusal: outcome.refusal, ...spend };
  if (outcome) return refuse('unavailable', outcome.message, spend);
  if (!result || (result.exit_code === null && result.duration_ms >= timeout_ms)) return tooSlow(config, spend);

  const cause = `${cli.title} gave no reply (${result.problem ?? `exit code ${result.exit_code}`}).`;
  if (output.reader.started) return refuse('unavailable', `${cause} Run again.`, spend);
  const next = 'Check that it runs in this folder, and its settings, then run again.';
  return refuse('setup', [cause, trimMiddle(result.output.trim(), 2000), next].filter(Boolean).join('\n'));
}

/** Null if it was ended early, because its stderr told of a refusal that it would have slept through. */
async function runInto(
  output: Output,
  run: RunProgram,
  request: ProgramRequest,
  signal: AbortSignal,
): Promise<ProgramResult | null> {
  const hopeless = new AbortController();
  const lines = new Lines();
  const onStderr = (text: string): void => {
    for (const line of lines.push(text)) output.readStray(line);
    if (output.reader.outcome) hopeless.abort();
  };
  try {
    const result = await run({ ...request, onStderr }, AbortSignal.any([signal, hopeless.signal]));
    onStderr('\n');
    for (const line of result.stdout.split('\n')) output.readLine(line);
    return result;
  } catch (error) {
    if (signal.aborted || !hopeless.signal.aborted) throw error;
    return null;
  }
}

async function spendOf(cli: AgentCli, reader: StreamReader, since: Date): Promise<Spend> {
  const streamed = reader.spend();
  if (streamed.usage.input_tokens > 0 || !cli.spent || !reader.conversation) return streamed;
  return cli.spent(reader.conversation, process.env, since).catch(() => streamed);
}
