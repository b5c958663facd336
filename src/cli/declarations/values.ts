/** Readers for the values of arguments and flags. */
import { Argument, InvalidArgumentError, Option } from 'commander';
import { MAX_PARALLEL } from '../../state/model/limits.ts';

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  return (text) => {
    if (/^\d+$/.test(text.trim()) && +text >= least && +text <= most) return +text;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

export function amount(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text.trim())) return +text;
  throw new InvalidArgumentError('Give a number, such as 20 or 0.5.');
}

export function taskId(text: string): number {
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

export function parallelOption(): Option {
  return new Option('-j, --max-parallel <n>', 'run up to this many workers at once, each in a worktree').argParser(
    wholeNumber(1, MAX_PARALLEL),
  );
}
