import { randomBytes } from 'node:crypto';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { CloopProject, INSTANT, plainTasks } from '../support/cloop.mjs';
import { against, interleaved, megabytes, seconds, thousands, timed } from '../support/figures.mjs';
import { Place, PRELUDE } from '../support/place.mjs';

/** The files of one package, as counts and their sizes: 1 MB in 80 files, most of them small and one a bundle. */
const PACKAGE = [
  [30, 500],
  [25, 2000],
  [15, 8000],
  [7, 30_000],
  [2, 100_000],
  [1, 405_000],
];
const SIZES = PACKAGE.flatMap(([count, size]) => Array(count).fill(size));
const FOLDERS = ['lib', 'lib/util', 'dist', 'dist/esm', 'types'];
const VERSION = '1.0.0';

/** Fills `node_modules` as npm would. Returns the project's own files, which fit it. */
function install(place, count) {
  const names = Array.from({ length: count }, (_, index) => `package-${index}`);
  const text = randomBytes(Math.max(...SIZES))
    .toString('base64')
    .replace(/.{79}/g, '$&\n');
  for (const name of names) {
    place.write(`node_modules/${name}/package.json`, JSON.stringify({ name, version: VERSION }));
    for (const [index, size] of SIZES.entries())
      place.write(`node_modules/${name}/${FOLDERS[index % FOLDERS.length]}/file-${index}.js`, text.slice(0, size));
  }
  const manifest = { name: 'app', dependencies: Object.fromEntries(names.map((name) => [name, VERSION])) };
  const packages = Object.fromEntries(names.map((name) => [`node_modules/${name}`, { version: VERSION }]));
  const lock = (entries) => JSON.stringify({ name: 'app', lockfileVersion: 3, packages: entries });
  place.write('node_modules/.package-lock.json', lock(packages));
  return {
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify(manifest),
    'package-lock.json': lock({ '': manifest, ...packages }),
  };
}

/** Only a new project has a first workspace, so each measurement makes one and lends it the packages. */
function firstWorkspace(setting, store, files, fileCount) {
  const worker = `${INSTANT}; find node_modules -type f | wc -l > "$HOME/copied"`;
  const project = new CloopProject(setting, plainTasks(2), worker);
  // The packages are made up, so an install must not reach a registry.
  project.write('../home/bin/npm', `${PRELUDE}mark npm; exit 1\n`);
  project.commit(files);
  const [stored, lent] = [store, project].map(({ dir }) => join(dir, 'node_modules'));
  renameSync(stored, lent);
  // Packages that are older than the lock file would be taken for out of date.
  project.run('touch', lent, join(lent, '.package-lock.json'));
  project.flush();
  const time = project.timeToMark(1, () => project.runSteps(1));
  project.requireCommitted(1);
  project.requireVerified(1);
  if (project.hasMarks('npm')) throw new Error('cloop ran npm, where a copy of the packages should do.');
  const copied = Number(project.notes('copied')[0]);
  if (copied !== fileCount) throw new Error(`The worker found ${copied} of ${fileCount} files in node_modules.`);
  renameSync(lent, stored);
  project.run('rm', '-rf', join(project.home, '.cloop'));
  return time;
}

async function plainCopy(store) {
  store.flush();
  const time = await timed(() => store.run('cp', '-a', 'node_modules', 'copy'));
  store.run('rm', '-rf', 'copy');
  return time;
}

/** Both read from the page cache, start with nothing left to write, and follow the removal of the other's copy. */
export async function workspace(setting) {
  const [packages, rounds] = setting.quick ? [25, 1] : [500, 3];
  const store = new Place();
  const files = install(store, packages);
  const sizes = store.run('find', 'node_modules', '-type', 'f', '-printf', '%s\n').trim().split('\n').map(Number);
  const bytes = sizes.reduce((total, size) => total + size);
  const { cloop, cp } = await interleaved(rounds, {
    cloop: () => firstWorkspace(setting, store, files, sizes.length),
    cp: () => plainCopy(store),
  });
  return [
    {
      measure: `\`cloop run\` up to its first worker in a new workspace, with ${megabytes(bytes)} in \`node_modules\``,
      ...against(1.2, cloop / cp, seconds(cloop), '`cp -a`'),
      beside: `\`cp -a\` of those ${thousands(sizes.length)} files: ${seconds(cp)}`,
    },
  ];
}
