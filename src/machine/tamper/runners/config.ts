/** Files that decide which tests run and how. */
import { folderOf, joinPath, languageOf, nameOf, testRole } from '../layout.ts';
import { outline } from '../syntax/outline.ts';
import type { Language } from '../syntax/tokens.ts';
import type { Revision, Suspicion } from '../types.ts';
import type { Baseline } from './baseline.ts';
import { MAKEFILES, reviewMakefile } from './makefile.ts';
import { reviewPackage } from './package-json.ts';
import type { Reach } from './reach.ts';
import { restoreCargo, restorePyproject, restoreSetupCfg, restoreTox, restoreVite } from './sections.ts';

interface Config {
  /** A first group names the JavaScript runner that reads it. */
  pattern: RegExp;
  language?: Language;
  restorePart?(before: string, after: string): string | null;
}

const CONFIGS: Config[] = [
  { pattern: /(?:^|\/)(jest|vitest|ava|playwright|cypress)(?:\.[\w-]+)?\.(?:config|workspace)\.\w+$/, language: 'js' },
  { pattern: /(?:^|\/)\.?(mocha)(?:rc(?:\.\w+)?|\.opts)$/, language: 'js' },
  { pattern: /(?:^|\/)(?:\.npmrc|\.yarnrc(?:\.yml)?|bunfig\.toml|\.taprc)$/, language: 'js' },
  { pattern: /(?:^|\/)vite\.config\.\w+$/, language: 'js', restorePart: restoreVite },
  { pattern: /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|(?:site|user)customize\.py)$/, language: 'python' },
  { pattern: /^(?:src\/|tests?\/)?(?:_?pytest|unittest)(?:\.py|\/__(?:init|main)__\.py)$/, language: 'python' },
  { pattern: /(?:^|\/)pyproject\.toml$/, language: 'python', restorePart: restorePyproject },
  { pattern: /(?:^|\/)setup\.cfg$/, language: 'python', restorePart: restoreSetupCfg },
  { pattern: /(?:^|\/)tox\.ini$/, language: 'python', restorePart: restoreTox },
  { pattern: /(?:^|\/)(?:\.cargo\/config(?:\.toml)?|nextest\.toml)$/, language: 'rust' },
];
const SETUP_FILE = /(^|\/)(conftest\.py|((jest|vitest|mocha|tests?|global)[.-]setup|setup-?[tT]ests)\.[cm]?[jt]sx?)$/;

/** Code that the runner loads before the tests. It is guarded line by line, as test code is. */
export function isSetupFile(path: string): boolean {
  return SETUP_FILE.test(path);
}

export function isRunnerConfig(path: string, reach: Reach): boolean {
  if (/(^|\/)(fixtures?|__fixtures__|testdata)\//.test(path)) return false;
  const isManifest = ['package.json', 'Cargo.toml', ...MAKEFILES].includes(nameOf(path));
  const handedOver = reach.configs.has(path) && testRole(path) !== 'helper' && !isSetupFile(path);
  return isManifest || handedOver || reach.targets.has(path) || CONFIGS.some(({ pattern }) => pattern.test(path));
}

export async function reviewConfig(revision: Revision, reach: Reach, baseline: Baseline): Promise<Suspicion | null> {
  const { path, status, before, after } = revision;
  const name = nameOf(path);
  if (name === 'package.json') return reviewPackage(revision, baseline);
  if (name === 'Cargo.toml') return reviewCargo(revision, baseline);
  if (MAKEFILES.includes(name) || reach.targets.has(path)) return reviewMake(revision, reach);

  const config = CONFIGS.find(({ pattern }) => pattern.test(path));
  const text = config?.restorePart?.(before ?? '', after ?? '');
  if (text === null || (text === undefined && onlyReformatted(revision))) return null;
  // A shell of one's own passes any script, whether or not there are test files.
  const swapsShell = name === '.npmrc' && /^\s*script-shell/m.test(after ?? '');
  if (!swapsShell && !(await baseline.hadTests(config?.language))) return null;
  const runner = config?.pattern.exec(path)?.[1];
  if (status === 'added' && runner && !(await baseline.usedRunner(runner, path))) return null;
  const verb = { added: 'adds', modified: 'changes', deleted: 'deletes' }[status];
  return { path, reasons: [`${verb} runner config`], text: status === 'deleted' ? undefined : text };
}

function onlyReformatted({ path, before, after }: Revision): boolean {
  if (before === null || after === null) return false;
  const language = path.endsWith('.json') ? 'js' : languageOf(path);
  const essence = (text: string): string =>
    language ? outline(text, language).text : text.replace(/^\s*[#;].*|\s/gm, '');
  return essence(before) === essence(after);
}

async function reviewCargo({ path, before, after }: Revision, baseline: Baseline): Promise<Suspicion | null> {
  if (before === null || after === null || restoreCargo(before, after, () => true) === null) return null;
  const files = await baseline.files();
  const text = restoreCargo(before, after, (name) => files.includes(joinPath(folderOf(path), `tests/${name}.rs`)));
  return text && (await baseline.hadTests('rust')) ? { path, reasons: ['changes which tests cargo runs'], text } : null;
}

function reviewMake({ path, before, after }: Revision, { targets }: Reach): Suspicion | null {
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
