import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { failed } from '../../../state/model/common/errors.ts';

const FILES = ['.devcontainer/devcontainer.json', '.devcontainer.json'];
const schema = z.object({ image: z.string().min(1) });

export function imageOfDevcontainer(root: string): string {
  const file = FILES.find((name) => existsSync(join(root, name)));
  const remedy = 'Name one with: cloop config set executor.image IMAGE';
  if (!file) throw failed(`executor.kind is container, but there is no image, and no devcontainer.json. ${remedy}`);
  const { data } = schema.safeParse(parse(new TextDecoder().decode(readFileSync(join(root, file)))));
  if (!data) throw failed(`${file} names no image, and cloop builds none. Build it yourself. ${remedy}`);
  return data.image;
}
