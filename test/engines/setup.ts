import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { NOMAD_ADDR, startNomad } from './nomad.ts';
import { startPodman } from './podman.ts';

/** The engines end with the namespaces that the tests run in. */
export default async function setup({ provide }) {
  if (!process.env.CLOOP_TEST_SEALED) throw new Error('These tests run only sealed off, with: npm run test:engines');
  const [podman, nomad, files] = ['podman', 'nomad', 'files'].map((name) => join(homedir(), name));
  for (const dir of [podman, nomad, files]) mkdirSync(dir);
  const starting = startNomad(nomad, files);
  const env = { ...startPodman(podman), NOMAD_ADDR };
  await starting;
  Object.assign(process.env, env, { TMPDIR: files });
  provide('engines', { env, nomad, files });
}
