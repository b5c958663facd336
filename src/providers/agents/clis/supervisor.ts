import type { SupervisorReply, SupervisorRequest } from '../../../machine/ports.ts';
import { trimMiddle } from '../../../state/model/common/text.ts';
import { modelOf } from '../../../state/model/config/config.ts';
import type { ProgramRequest, ProgramResult, RunProgram } from '../../process/types.ts';
import { refuse, type SupervisorOptions, timeLimit, tooSlow, withSchema } from '../supervisor-options.ts';
import { CLIS, type CliName, locateCli } from './index.ts';
import { Lines } from './json-lines.ts';
import { Meter } from './meter.ts';
import { Output } from './output.ts';
import { withFolder } from './scratch.ts';
import type { AgentCli } from './types.ts';

/** Sends a supervisor request to an agent CLI in read-only mode. */
export async function askCli(
  name: CliName,
  { config, root, run, scratch }: SupervisorOptions,
  { prompt, schema, dir, onSpend }: SupervisorRequest,
  signal: AbortSignal,
): Promise<SupervisorReply> {
  const located = locateCli(config, name, root);
  if ('problem' in located) return refuse('setup', located.problem);
  const cli: AgentCli = CLIS[name];
  const model = modelOf(config, 'supervisor', name);
  const input = cli.takesSchema ? prompt : withSchema(prompt, schema);
  const timeout_ms = timeLimit(config);
  const inherited = { ...process.env, ...located.env };
  const output = new Output(cli);
  const record = cli.noRecordAsSupervisor ? undefined : cli.record;
  const meter = new Meter({ record, env: inherited, model, onSpend });
  meter.addStream(output.reader);

  const result = await withFolder(scratch, (folder) => {
    const { args, env, conversation } = cli.supervisor({ model, schema, folder, env: inherited });
    const request = {
      argv: [...located.argv, ...args],
      cwd: dir ?? root,
      env: { ...located.env, ...env },
      input,
      timeout_ms,
    };
    const onEvents = (): void => {
      const id = output.reader.conversation ?? conversation;
      if (id) meter.addConversation(id);
      meter.report();
    };
    return meter.during(() => runInto(output, onEvents, run, request, signal));
  }).catch((error: unknown) => {
    // Report the final usage here, since a call that throws returns no reply.
    meter.final();
    meter.report();
    throw error;
  });

  const spend = meter.final();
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

/** Runs the CLI into `output`. On a refusal, kills it so that it cannot wait or retry, and returns null. */
async function runInto(
  output: Output,
  onEvents: () => void,
  run: RunProgram,
  request: ProgramRequest,
  signal: AbortSignal,
): Promise<ProgramResult | null> {
  const refused = new AbortController();
  const reading = (readLine: (line: string) => void): ((text: string) => void) => {
    const lines = new Lines();
    return (text) => {
      for (const line of lines.push(text)) readLine(line);
      onEvents();
      if (output.reader.outcome?.kind === 'refused') refused.abort();
    };
  };
  const onStdout = reading((line) => output.readLine(line));
  const onStderr = reading((line) => output.readStray(line));
  try {
    const result = await run({ ...request, onStdout, onStderr }, AbortSignal.any([signal, refused.signal]));
    onStderr('\n');
    onStdout('\n');
    return result;
  } catch (error) {
    if (signal.aborted || !refused.signal.aborted) throw error;
    return null;
  }
}
