import { basename } from 'node:path';
import { runsSuiteOf, type Script, type Trace, trace } from './scripts.ts';

/** Matched against script names with separators removed, so `typecheck` also covers `type-check` and `type:check`. */
const NAMES = [
  /^(lint|lintcheck|checklint|eslint|clippy|vet)$/,
  /^(types?check|checktypes?|types|testtypes|tsc|tscheck|mypy|phpstan|psalm|analyse)$/,
  /^((format|fmt|prettier|style|cs)check|check(format|formatting|fmt|style|cs)|format|fmt)$/,
  /^checks?$/,
];

/**
 * The lint, type and format scripts that are worth trying, in that order.
 * `tests` are the test scripts in use, and `inferred` the other test commands.
 */
export function linters(all: Script[], tests: Script[], inferred: string[]): Script[] {
  const own = all.filter(({ member, takesArguments }) => !member && !takesArguments);
  const candidates = NAMES.flatMap((pattern) =>
    own.filter(({ name }) => pattern.test(name.replace(/[:_-]/g, '').toLowerCase())),
  );
  const usable = candidates
    .map((script) => ({ script, ...trace(script, all) }))
    .filter((each) => !hasEffects(each))
    .filter(({ scripts }) => !tests.some((test) => scripts.has(test)))
    .filter(({ commands }) => !inferred.some((run) => runsSuiteOf(commands, run)))
    // Smallest first, so that a script which only calls others finds its commands already taken.
    .sort((a, b) => a.commands.length - b.commands.length || a.scripts.size - b.scripts.size);

  const taken = new Set(tests.flatMap((test) => trace(test, all).commands));
  const chosen = new Set<Script>();
  for (const { script, commands } of usable) {
    if (commands.some((command) => !taken.has(command))) chosen.add(script);
    for (const command of commands) taken.add(command);
  }
  return candidates.filter((script) => chosen.has(script));
}

const WRITE_OR_WATCH_FLAG =
  /^--(write|fix|fix-only|apply|apply-unsafe|in-place|auto-?correct(-all)?|watch(All)?)(=true)?$/;
/** Programs whose `-w` means something else. */
const OTHER_W = / (npm|pnpm|grep|docker|podman|wc|diff|ruby|perl) /;
const ALWAYS_WRITES =
  / (go fmt|(cargo|go) fix|phpcbf|spotless(Apply|:apply)|rubocop( .*)? -[aAx]|(sed|clang-format|yapf|autopep8)( .*)? -i) /;
const FORMATTER =
  / (black|isort|rustfmt|gofmt|gofumpt|goimports|pint|rector|php-cs-fixer fix|(ruff|mix|dotnet) format|(cargo( \+\S+)?|deno|dprint|terraform|zig) fmt) /;
const CHECK_FLAG = / (--?check(-only|-formatted)?|--diff|--dry-run|--test|--verify-no-changes|-[cld]) /;
const WATCHES_OR_SHIPS =
  / (watch|watchexec|nodemon|(deploy|publish|release)(:\S+|\.\w+)?|semantic-release|gh-pages|(git|docker|gem) push|twine upload) /;

/** Whether a script visibly writes files, watches them, or publishes something. */
function hasEffects({ scripts, commands }: Trace): boolean {
  if ([...scripts].some(({ name }) => WATCHES_OR_SHIPS.test(` ${name} `))) return true;
  return commands.some((command) => {
    const words = command.split(/\s+/).map((word) => (word.endsWith('/') ? word : basename(word)));
    const text = ` ${words.join(' ')} `;
    return (
      words.some((word) => WRITE_OR_WATCH_FLAG.test(word)) ||
      (words.includes('-w') && (!OTHER_W.test(text) || / (tsc|prettier|gofmt) /.test(text))) ||
      ALWAYS_WRITES.test(text) ||
      (FORMATTER.test(text) && !CHECK_FLAG.test(text.slice(text.search(FORMATTER)))) ||
      WATCHES_OR_SHIPS.test(text)
    );
  });
}
