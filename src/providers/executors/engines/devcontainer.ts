import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { failed } from '../../../state/model/common/errors.ts';
import { readJson } from '../../runners/detect/files.ts';

const FILES = ['.devcontainer/devcontainer.json', '.devcontainer.json'];
const schema = z.object({ image: z.string().min(1) });

export function imageOfDevcontainer(root: string): string {
  const file = FILES.find((name) => existsSync(join(root, name)));
  const remedy = 'Name one with: cloop config set executor.image IMAGE';
  if (!file) throw failed(`executor.kind is container, but there is no image, and no devcontainer.json. ${remedy}`);
  const data = readJson(root, file, schema);
  if (!data)
    throw failed(`${file} is not valid, or names no image. cloop builds none, so build it yourself. ${remedy}`);
  return data.image;
}
