import * as z from 'zod';
import { oneLine, parseDuration } from '../common/text.ts';
import { REDACTED } from '../config/redact.ts';
import { testCountsSchema } from '../proof/test-results.ts';

export const durationSchema = z
  .union([z.string(), z.number()])
  .refine((value) => parseDuration(value) !== null, 'expected a duration such as 90s, 5m or 1h');

const command = z.string().trim().min(1, 'expected a shell command');

const checkWithOptions = z.strictObject({
  run: command,
  /** A folder inside the workspace. */
  cwd: z.string().optional(),
  /** Globs. The check gates only a change that touches one of them. */
  paths: z.array(z.string().min(1)).optional(),
  timeout: durationSchema.optional(),
  /** `final` keeps a slow check for the last phase. */
  when: z.enum(['task', 'final']).optional(),
  /** A glob for the JUnit XML or TAP files that it writes, from its own folder. */
  report: z.string().min(1).optional(),
  /** Neither its command nor its output reaches a worker. */
  hidden: z.boolean().optional(),
});
export type Check = z.infer<typeof checkWithOptions>;

/** A check of the whole project: one that the user set, or one that was detected. */
export const projectCheckSchema = checkWithOptions.extend({
  /** A guessed check counts only if, on the base, it changes no file and either passes or reports its tests. */
  guess: z.boolean().optional(),
  /** The command of a guessed check that replaces this one, if that guess works. */
  unless: z.string().optional(),
});
export type ProjectCheck = z.infer<typeof projectCheckSchema>;

/** A check as people write it: a command, or a command with options. */
export const checkSpecSchema = z.union([command, checkWithOptions], {
  error: 'expected a shell command in quotes, or {run, cwd, paths, timeout, when, report, hidden}',
});
export type CheckSpec = z.infer<typeof checkSpecSchema>;

export function checkOf(spec: CheckSpec): Check {
  return typeof spec === 'string' ? { run: spec } : spec;
}

export function isHidden(spec: CheckSpec): boolean {
  return checkOf(spec).hidden === true;
}

/** What a check is called on screen. Two checks with the same name do the same thing. */
export function checkName(spec: CheckSpec): string {
  const { run, cwd } = checkOf(spec);
  return cwd ? `(cd ${cwd} && ${run})` : run;
}

/** A command that is listed twice runs once, wherever either entry would have it run. */
export function uniqueChecks(specs: readonly CheckSpec[]): ProjectCheck[] {
  const checks = new Map<string, Check>();
  for (const check of specs.map(checkOf)) {
    const twin = checks.get(checkName(check));
    const gating = twin ? [twin, check].filter(({ when }) => when !== 'final') : [];
    const paths = gating.every((each) => each.paths) ? gating.flatMap((each) => each.paths ?? []) : undefined;
    checks.set(checkName(check), gating.length > 0 ? { ...twin, ...check, when: undefined, paths } : check);
  }
  return [...checks.values()];
}

/**
 * Reports a secret in a check. With the secret redacted, the check would test something else, and might wrongly pass.
 */
export function secretInChecks(specs: readonly CheckSpec[]): string | null {
  const spoilt = specs.map(checkName).find((name) => name.includes(REDACTED));
  return spoilt
    ? `A check cannot hold a secret: \`${spoilt}\`. Name the variable that has it instead, as in $API_TOKEN.`
    : null;
}

export const verdictSchema = z.object({
  status: z.enum(['passed', 'failed', 'could_not_run']),
  command: z.string(),
  exit_code: z.number().nullable(),
  /** Plain text, trimmed in the middle. For `could_not_run` it ends with the cause. */
  output: z.string(),
  duration_ms: z.number(),
  /** The git tree it ran on. */
  tree: z.string(),
  /** That tree with its files as the check left them, if it changed any. */
  left: z.string().optional(),
  /** Set if its runner reported test by test. */
  tests: testCountsSchema.optional(),
  hidden: z.boolean().optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** Why a check could not run, from the end of its output. */
export function causeIn({ output }: Pick<Verdict, 'output'>): string {
  const lines = output
    .trim()
    .split('\n')
    .slice(-2)
    .map((line) => line.replace('Could not run: ', '').replace(/\.?\s*$/, ''));
  return oneLine(lines.filter(Boolean).join('; '), 200);
}

/** How a check is named to a worker or a judge. A hidden check's command is withheld. */
export function mention({ command, hidden }: Pick<Verdict, 'command' | 'hidden'>): string {
  return hidden ? 'a hidden check' : `\`${command}\``;
}

export function passed(verdict: Verdict | null | undefined): boolean {
  return verdict?.status === 'passed';
}

/** Drops the guessed checks that are not known to work, and the checks that a working guess replaces. */
export function withSoundGuesses(checks: readonly ProjectCheck[], works: (name: string) => boolean): Check[] {
  return checks.flatMap(({ guess, unless, ...check }) =>
    (guess && !works(checkName(check))) || (unless !== undefined && works(unless)) ? [] : check,
  );
}
