/** The arguments and flags that commands share, and the parsers of their values. */

import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { MAX_PARALLEL } from '../../state/model/common/limits.ts';
import { parseDeadline, parseDuration } from '../../state/model/common/text.ts';

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  return (text) => {
    if (/^\d+$/.test(text.trim()) && +text >= least && +text <= most) return +text;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

function amount(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text.trim())) return +text;
  throw new InvalidArgumentError('Give a number, such as 20 or 0.5.');
}

export function dollars(text: string): number {
  const sum = amount(text.replace(/^\$/, ''));
  if (sum > 0) return sum;
  throw new InvalidArgumentError('Give a number above 0.');
}

/** Returns 0, meaning no limit, for an empty value. */
export function minutes(text: string): number {
  return text.trim() ? amount(text) : 0;
}

/** Returns milliseconds. */
export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms !== null) return Math.ceil(ms);
  throw new InvalidArgumentError('Give a duration such as 90s, 30m or 1h30m.');
}

/** Returns an empty string for no deadline. */
export function deadline(text: string): string {
  const time = /^(none)?$/i.test(text.trim()) ? '' : parseDeadline(text, new Date());
  if (time !== null) return time;
  throw new InvalidArgumentError('Give 30m, 2h, 3d, 1w, a date such as 2027-01-05, a full time, or none.');
}

export function planVersion(text: string): number {
  if (/^v?\d{1,9}$/i.test(text.trim())) return +text.replace(/v/i, '');
  throw new InvalidArgumentError('A version is a number. See them with: cloop plan history');
}

function taskId(text: string): number {
  if (/^#?[1-9]\d{0,14}$/.test(text.trim())) return +text.replace('#', '');
  throw new InvalidArgumentError('A task is named by its number. See them with: cloop task list');
}

/** `a,b`. An empty value is an empty list. */
export function commaList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

export function taskIds(text: string): number[] {
  return commaList(text).map(taskId);
}

/** For a flag that may be given many times. An empty value adds nothing, and so clears a list. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return text.trim() ? [...earlier, text] : earlier;
}

export function taskArgument(syntax = '<id>'): Argument {
  return new Argument(syntax, 'the number of a task').argParser(taskId);
}

export function jsonOption(): Option {
  return new Option('--json', 'print JSON');
}

/** The flags that `run` and `tui` share. */
export function withRunFlags(command: Command): Command {
  return command
    .option(
      '-j, --max-parallel <n>',
      `run up to this many workers at once, at most ${MAX_PARALLEL}; more than one implies --isolate`,
      wholeNumber(1, MAX_PARALLEL),
    )
    .option('--isolate', 'start from your commits alone, without your uncommitted changes')
    .option('--in-place', 'have one worker edit your own files, instead of a workspace')
    .option('--no-in-place', 'use workspaces, whatever the config says')
    .option('--review', 'hold each checked task until you approve its diff')
    .option('--supervise', 'make no plan: the supervisor chooses one action at a time')
    .option('--iters, --max-iterations <n>', 'pause after this many such actions (default: 50)', wholeNumber(1))
    .option('--fallback <a,b>', 'who stands in for a provider that is limited or down', commaList)
    .option('--no-judges', 'leave out the judges');
}
