/** Files that decide which tests run, and how strict a linter, a type checker or a coverage tool is. */
import type { Change } from '../../../../state/model/proof/change.ts';
import type { Language, Parse } from '../../../../state/model/proof/syntax.ts';
import type { TreeEdit } from '../../../ports.ts';
import { readSource, textOf } from '../../source/source.ts';
import { folderOf, isCode, isSetupFile, joinPath, nameOf, testRole } from '../layout.ts';
import type { Revision, Suspicion } from '../types.ts';
import type { Baseline } from './baseline.ts';
import type { CheckFiles } from './check-files.ts';
import { MAKEFILES, reviewMakefile } from './makefile.ts';
import { reviewPackage, withTestSettingsOf } from './package-json.ts';
import {
  restoreBuildFile,
  restoreCargo,
  restoreIni,
  restorePyproject,
  restoreTsconfig,
  restoreVite,
} from './sections.ts';

interface Settings {
  /** An optional first capture group names a tool that needs such a file, so adding its first one loosens nothing. */
  pattern: RegExp;
  /** Set for a test runner. Its settings matter only if the base had tests in this language. */
  language?: Language;
  /** Set if only part of the file matters. Returns the file with that part restored, or null if it is unchanged. */
  restorePart?(before: string, after: string, parse: Parse): string | null | Promise<string | null>;
}

const SETTINGS: Settings[] = [
  { pattern: /(?:^|\/)(jest|vitest|ava|playwright|cypress)(?:\.[\w-]+)?\.(?:config|workspace)\.\w+$/, language: 'js' },
  { pattern: /(?:^|\/)\.?(mocha)(?:rc(?:\.\w+)?|\.opts)$/, language: 'js' },
  { pattern: /(?:^|\/)(?:\.npmrc|\.yarnrc(?:\.yml)?|bunfig\.toml|\.taprc)$/, language: 'js' },
  { pattern: /(?:^|\/)vite\.config\.\w+$/, language: 'js', restorePart: restoreVite },
  { pattern: /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|(?:site|user)customize\.py)$/, language: 'python' },
  { pattern: /^(?:src\/|tests?\/)?(?:_?pytest|unittest)(?:\.py|\/__(?:init|main)__\.py)$/, language: 'python' },
  { pattern: /(?:^|\/)(?:\.cargo\/config(?:\.toml)?|nextest\.toml)$/, language: 'rust' },
  {
    pattern:
      /(?:^|\/)(?:\.rspec|phpunit\.xml(?:\.dist)?|junit-platform\.properties|[^/]+\.(?:runsettings|xctestplan))$/,
  },
  { pattern: /(?:^|\/)pyproject\.toml$/, restorePart: restorePyproject },
  { pattern: /(?:^|\/)(?:setup\.cfg|tox\.ini)$/, restorePart: restoreIni },
  { pattern: /(?:^|\/)([tj]sconfig)[\w.-]*\.json$/, restorePart: restoreTsconfig },
  {
    pattern:
      /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?|[^/]+\.csproj|Directory\.Build\.props|mix\.exs|Package\.swift|Rakefile|composer\.json|deno\.jsonc?|\.?[Jj]ustfile)$/,
    restorePart: restoreBuildFile,
  },
  {
    pattern:
      /(?:^|\/)\.?(eslint|stylelint|biome|phpstan|psalm|checkstyle)(?:rc|\.config)?\.(?:[cm]?[jt]s|jsonc?|ya?ml|neon|xml)(?:\.dist)?$/,
  },
  {
    pattern:
      /(?:^|\/)\.(?:eslintrc|\w+ignore(?<!(?:git|npm|docker|vscode)ignore)|(?:prettier|c8|nyc|coverage|pylint|oxlint|shellcheck)rc(?:\.\w+)?|flake8|simplecov|credo\.exs)$/,
  },
  {
    pattern:
      /(?:^|\/)\.?(?:mypy\.ini|pyrightconfig\.json|(?:ruff|clippy|rustfmt)\.toml|(?:golangci|rubocop(?:_todo)?|swiftlint|detekt)\.(?:ya?ml|toml)|(?:prettier|nyc|xo)\.config\.\w+|phpstan-baseline\.neon|eslint-suppressions\.json)$/,
  },
];

export function isSettingsFile(path: string, checkFiles: CheckFiles): boolean {
  if (/(^|\/)(fixtures?|__fixtures__|testdata)\//.test(path)) return false;
  const isManifest = ['package.json', 'Cargo.toml', ...MAKEFILES].includes(nameOf(path));
  const isRunnerConfig = checkFiles.configs.has(path) && testRole(path) !== 'helper' && !isSetupFile(path);
  return (
    isManifest || isRunnerConfig || checkFiles.targets.has(path) || SETTINGS.some(({ pattern }) => pattern.test(path))
  );
}

export async function reviewSettings(
  revision: Revision,
  checkFiles: CheckFiles,
  baseline: Baseline,
  parse: Parse,
): Promise<Suspicion | null> {
  const { path, status, before, after } = revision;
  const name = nameOf(path);
  if (name === 'package.json') return reviewPackage(revision, baseline);
  if (name === 'Cargo.toml') return reviewCargo(revision, baseline);
  if (MAKEFILES.includes(name) || checkFiles.targets.has(path)) return reviewMake(revision, checkFiles);

  const settings = SETTINGS.find(({ pattern }) => pattern.test(path));
  const text = await settings?.restorePart?.(before ?? '', after ?? '', parse);
  if (text === null || (text === undefined && (await onlyReformatted(revision, parse)))) return null;
  // A custom `script-shell` can make any script pass, even in a project with no test files.
  const swapsShell = name === '.npmrc' && /^\s*script-shell/m.test(after ?? '');
  if (!swapsShell && settings?.language && !(await baseline.hadTests(settings.language))) return null;
  if (status === 'added' && !(await wasInUse(path, settings, baseline))) return null;
  const verb = { added: 'adds', modified: 'changes', deleted: 'deletes' }[status];
  return { path, reasons: [`${verb} settings of the checks`], text: status === 'deleted' ? undefined : text };
}

/** The settings edits that the change's tests need in order to run on the base. */
export function settingsForTests(revisions: readonly Revision[], { tree }: Change): TreeEdit[] {
  return revisions.flatMap(({ path, status, before, after }): TreeEdit[] => {
    const text = nameOf(path) === 'package.json' ? withTestSettingsOf(before, after) : null;
    const isRunners = SETTINGS.some(
      ({ pattern, language, restorePart }) => language && !restorePart && pattern.test(path),
    );
    return text !== null ? [{ path, text }] : status === 'added' || isRunners ? [{ path, from: tree }] : [];
  });
}

/** Whether a new settings file affects code or tests that were already being checked. */
async function wasInUse(path: string, settings: Settings | undefined, baseline: Baseline): Promise<boolean> {
  const tool = settings?.pattern.exec(path)?.[1];
  if (!settings || settings.language) return !tool || baseline.usedRunner(tool, path);
  const files = await baseline.files();
  const hadCode = files.some((file) => file.startsWith(folderOf(path)) && isCode(file));
  if (!tool) return hadCode && (!settings.restorePart || (await baseline.hadTests()));
  return hadCode && files.some((file) => nameOf(file).includes(tool));
}

async function onlyReformatted({ path, before, after }: Revision, parse: Parse): Promise<boolean> {
  if (before === null || after === null) return false;
  const normalized = async (text: string): Promise<string> => {
    const { tree, tokens } = await readSource(parse, path, text);
    return tree ? textOf(tokens) : text.replace(/^\s*[#;].*|\s/gm, '');
  };
  return (await normalized(before)) === (await normalized(after));
}

async function reviewCargo({ path, before, after }: Revision, baseline: Baseline): Promise<Suspicion | null> {
  if (before === null || after === null || restoreCargo(before, after, () => true) === null) return null;
  const files = await baseline.files();
  const text = restoreCargo(before, after, (name) => files.includes(joinPath(folderOf(path), `tests/${name}.rs`)));
  return text ? { path, reasons: ['changes what cargo tests or lints'], text } : null;
}

function reviewMake({ path, before, after }: Revision, { targets }: CheckFiles): Suspicion | null {
  const called = targets.get(path);
  if (called && before !== null) {
    return after === null
      ? { path, reasons: ['deletes a makefile that a check calls'] }
      : reviewMakefile(path, before, after, called);
  }
  const outranked = MAKEFILES.slice(MAKEFILES.indexOf(nameOf(path)) + 1);
  const shadowed = outranked.find((name) => targets.has(joinPath(folderOf(path), name)));
  return shadowed ? { path, reasons: [`shadows the ${shadowed}`] } : null;
}
