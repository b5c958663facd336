import { resolve } from 'node:path';
import build from '../support/build.ts';

/** Builds the command, unless another build is to be tried or only the cases are being checked. */
export default function setup(project) {
  const { TRUTH_CLOOP, TRUTH_VALIDATE } = process.env;
  if (TRUTH_CLOOP) project.provide('cloop', resolve(TRUTH_CLOOP));
  else if (!TRUTH_VALIDATE) return build(project);
}
