import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';

/** Builds the command for this test run alone, so that a rebuild elsewhere cannot pull it away. */
export default function setup(project) {
  const outdir = resolve('.build', `test-${process.pid}`);
  execFileSync(process.execPath, ['scripts/build.mjs', outdir], { stdio: 'inherit' });
  project.provide('cloop', resolve(outdir, 'cloop.js'));
  return () => rmSync(outdir, { recursive: true, force: true });
}
