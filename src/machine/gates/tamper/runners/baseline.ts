import type { Check } from '../../../../state/model/plan/check.ts';
import { type Language, languageOf } from '../../../../state/model/proof/syntax.ts';
import { folderOf, joinPath, testRole } from '../layout.ts';
import type { Read } from '../types.ts';

/** Facts about the project before the change. Runner settings are guarded only if there were tests to run. */
export interface Baseline {
  files(): Promise<string[]>;
  hadTests(language?: Language): Promise<boolean>;
  /** Whether a check, the root package.json or the one beside `path` mentioned this JavaScript runner. */
  usedRunner(runner: string, path: string): Promise<boolean>;
  gainsTests: boolean;
}

interface Sources {
  listFiles(): Promise<string[]>;
  read: Read;
  checks: readonly Check[];
  /** The scripts that a check calls as its test. */
  testScripts: ReadonlySet<string>;
  gainsTests: boolean;
}

/** With more Rust files than this, assume that one has a test instead of reading them all. */
const RUST_FILES_TO_READ = 30;

export function baselineOf({ listFiles, read, checks, testScripts, gainsTests }: Sources): Baseline {
  let listing: Promise<string[]> | undefined;
  const files = (): Promise<string[]> => {
    listing ??= listFiles();
    return listing;
  };
  return {
    files,
    gainsTests,
    async hadTests(language) {
      const paths = (await files()).filter(
        (path) => !language || languageOf(path) === language || testScripts.has(path),
      );
      const isTest = (path: string): boolean =>
        testScripts.has(path) || (/test|helper/.test(testRole(path) ?? '') && !/(__init__|conftest)\.py$/.test(path));
      if (paths.some(isTest)) return true;
      const rust = paths.filter((path) => languageOf(path) === 'rust');
      if (rust.length > RUST_FILES_TO_READ) return true;
      return (await Promise.all(rust.map(read))).some((text) => /#\[(\w+::)*test\b/.test(text ?? ''));
    },
    async usedRunner(runner, path) {
      const manifests = await Promise.all(['', folderOf(path)].map((dir) => read(joinPath(dir, 'package.json'))));
      const mentions = [...manifests, ...checks.map(({ run }) => run)];
      return mentions.some((text) => new RegExp(`\\b${runner}\\b`).test(text ?? ''));
    },
  };
}
