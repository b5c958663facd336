/** Finds what a change depends on but its commit would not hold: ignored files, and undeclared packages. */
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { listSome } from '../../state/model/common/text.ts';
import { isBuildOutput } from '../../state/model/proof/change.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { Setback } from '../../state/model/run/saved-work.ts';
import type { TaskRun } from '../task/task-run.ts';
import { importsIn, packagesIn } from './source/imports.ts';
import { type Source, wordsIn } from './source/source.ts';
import type { Inspection } from './tamper/index.ts';
import { isCode, stemOf } from './tamper/layout.ts';

const PACKAGES = /(^|\/)(node_modules|\.?venv|vendor|deps)$/;
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|requirements[^/]*\.txt|composer\.json|Gemfile|mix\.exs)$|lock/;
const LISTS_PACKAGES = ['package.json', 'package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock'];
const LARGEST_MANIFEST = 5_000_000;

/** Tells a worker why checks that passed for it may fail for cloop. The text is empty, or starts with a space. */
export function hintAboutOutside({ saved: { outside }, run }: TaskRun): string {
  if (!outside || run.policy.in_place) return '';
  const packages = outside.paths.filter((path) => PACKAGES.test(path));
  const files = outside.paths.filter((path) => !packages.includes(path));
  const kept = outside.kept_in ? ` Yours are in ${outside.kept_in}.` : '';
  return [
    files.length > 0 && ` Git ignores ${listSome(files)}, so the checks ran without what was written there.${kept}`,
    packages.length > 0 &&
      ` They ran without what was installed or edited in ${listSome(packages)}: only packages that the project declares count.`,
  ]
    .filter(Boolean)
    .join('');
}

/** Null unless the change uses an ignored file or a package that a fresh clone would lack. */
export async function leansOnOutside(
  taskRun: TaskRun,
  evidence: Evidence,
  inspection: Inspection,
): Promise<Setback | null> {
  const { outside } = taskRun.saved;
  const added = (side: 'before' | 'after'): string[] =>
    inspection.product.flatMap((revision) => importsIn(revision[side]?.tree ?? null).map(({ text }) => text));
  const [old, now] = [new Set(added('before')), added('after')];
  const imported = new Set(now.filter((text) => !old.has(text)).flatMap(wordsIn));
  const ignored = (outside?.paths ?? []).filter(
    (path) => isCode(path) && !isBuildOutput(path) && !evidence.files.includes(path) && imported.has(stemOf(path)),
  );
  if (ignored.length > 0) {
    const kept = outside?.kept_in ? ` It was moved to ${outside.kept_in}.` : '';
    const reason = `The change imports ${listSome(ignored)}, which git ignores, so no commit would hold it.${kept} Put it where git sees it, or correct .gitignore.`;
    return { reason };
  }

  const undeclared: string[] = [];
  for (const { before, after } of [...inspection.product, ...inspection.testCode]) {
    const known = before?.tree ? packagesIn(before.tree) : [];
    for (const name of after?.tree?.language === 'js' ? packagesIn(after.tree) : [])
      if (after && !known.includes(name) && (await isStray(taskRun, evidence, after, name))) undeclared.push(name);
  }
  const names = listSome([...new Set(undeclared)]);
  return names
    ? {
        reason: `The change uses ${names}, which is installed here but is not in package.json. Declare it, or do without.`,
      }
    : null;
}

/** In place, a worker's edits to ignored files cannot be undone. Lists those that the checks may have relied on. */
export function unseenInPlace({ saved: { outside }, run }: TaskRun, { files }: Evidence): string[] {
  if (!outside || !run.policy.in_place) return [];
  const declares = files.some((path) => MANIFEST.test(path));
  return outside.paths.filter((path) => (PACKAGES.test(path) ? !declares : isCode(path) || /(^|\/)\.env/.test(path)));
}

/** Whether the package is installed, though no manifest or lock file above the importing file declares it. */
async function isStray(taskRun: TaskRun, { change }: Evidence, { path }: Source, name: string): Promise<boolean> {
  const { exec } = taskRun.workspace;
  const folders = posix
    .dirname(path)
    .split('/')
    .map((_, index, parts) => parts.slice(0, index + 1).join('/'));
  const within = (file: string): string[] => ['.', ...folders].map((folder) => posix.join(folder, file));
  const [lists, installed] = await Promise.all([
    Promise.all(LISTS_PACKAGES.flatMap(within).map((file) => taskRun.ports.repository.readFile(change.tree, file))),
    Promise.all(
      ['package.json', 'index.js']
        .flatMap((file) => within(`node_modules/${name}/${file}`))
        .map((file) => exec.readFile(posix.join(exec.dir, file), LARGEST_MANIFEST).catch(() => null)),
    ),
  ]);
  const isListed = (text: string | null): boolean =>
    [`${name}"`, `${name}@`].some((end) => ['"', '/', ' ', '\n', "'"].some((start) => text?.includes(start + end)));
  return installed.some((text) => text !== null) && !lists.some(isListed) && !isBuiltin(name);
}
