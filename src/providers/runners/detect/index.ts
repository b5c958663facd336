import type { Config } from '../../../state/model/config/config.ts';
import type { ProjectCheck } from '../../../state/model/plan/check.ts';
import { uniqueChecks } from '../../../state/model/plan/check.ts';
import { cargo, dotnet, go, jvm, mix, swift } from './compiled.ts';
import { deno, node } from './javascript.ts';
import { linters } from './linters.ts';
import { just, make } from './make-just.ts';
import { python } from './python.ts';
import { composer, ruby } from './ruby-php.ts';
import { runsSuiteOf, type Script, trace } from './scripts.ts';

const DETECTORS = [node, deno, python, cargo, go, jvm, dotnet, swift, mix, ruby, composer, make, just];

/**
 * Detects a folder's checks from its files: the tests first, then the lint, type and format scripts, marked as guesses.
 */
export function detectChecks(dir: string): ProjectCheck[] {
  const found = DETECTORS.map((detect) => detect(dir));
  const all = found.flatMap(({ scripts }) => scripts ?? []);
  const declared = withoutRepeats(
    found.flatMap((each) => each.declared ?? []),
    all,
  );
  const commands = declared.flatMap((script) => trace(script, all).commands);
  const inferred = found.flatMap((each) => each.inferred ?? []).filter(({ run }) => !runsSuiteOf(commands, run));

  const alone = declared.length === 0 && inferred.length === 0;
  const target = alone ? soleTarget(all) : furtherTarget(all, declared);
  const tests: ProjectCheck[] = declared.map(({ run }) => ({ run }));
  if (target) {
    // `unless` can name only one guess. The target replaces an inferred guess, and the other inferred checks become its
    // fallbacks.
    const fallbacks = inferred.filter(({ guess }) => !guess).map((check) => ({ ...check, unless: target.run }));
    tests.push(alone ? { run: target.run } : { run: target.run, guess: true }, ...fallbacks);
  } else {
    tests.push(...inferred);
  }

  const others = linters(
    all,
    target ? [...declared, target] : declared,
    inferred.map(({ run }) => run),
  );
  return [...tests, ...others.map(({ run }) => ({ run, guess: true }))];
}

/** Drops a test script that another one covers, as when `npm test` is `deno task test`. */
function withoutRepeats(tests: Script[], all: Script[]): Script[] {
  const covers = (a: Script, b: Script) => {
    const [outer, inner] = [trace(a, all), trace(b, all)];
    return outer.scripts.has(b) || (inner.commands.length > 0 && inner.commands.join() === outer.commands.join());
  };
  return tests.reduce<Script[]>(
    (kept, test) =>
      kept.some((each) => covers(each, test)) ? kept : [...kept.filter((each) => !covers(test, each)), test],
    [],
  );
}

function targets(all: Script[], commands: string[]): Script[] {
  return commands.flatMap((run) => all.filter((script) => script.run === run && !script.takesArguments));
}

/**
 * The test target of a project with no other tests. `make check` is the GNU name for the tests, but next to other tests
 * it often only lints, so it counts only here.
 */
function soleTarget(all: Script[]): Script | undefined {
  return targets(all, ['make test', 'just test', 'make check'])[0];
}

/** A test target to run besides the declared test scripts, if it does more than print or repeat them. */
function furtherTarget(all: Script[], declared: Script[]): Script | undefined {
  const traces = declared.map((script) => trace(script, all));
  const taken = traces.flatMap(({ commands }) => commands);
  return targets(all, ['make test', 'just test']).find((target) => {
    if (traces.some(({ scripts }) => scripts.has(target))) return false;
    // Ignore build prerequisites: `test: build` with the recipe `npm test` is still the same suite.
    const testing = trace({ ...target, needs: target.needs.filter((name) => /test|spec/.test(name)) }, all);
    const { commands } = testing.commands.length > 0 ? testing : trace(target, all);
    return commands.some((command) => !taken.includes(command) && !declared.some(({ run }) => run === command));
  });
}

/** The configured checks, or else those detected from the folder's current files. */
export function projectChecks({ verify }: Config, dir: string): ProjectCheck[] {
  return verify.commands ? uniqueChecks(verify.commands) : detectChecks(dir);
}
