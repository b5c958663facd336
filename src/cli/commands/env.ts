import { editEnv } from '../../host/services/setup/edit.ts';
import { loadEnv } from '../../host/services/setup/settings.ts';
import { printListing } from '../../screens/text/listing.ts';
import { print } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { readSecret } from '../io.ts';
import type { JsonFlag } from '../project.ts';
import { currentLayout } from '../project.ts';

export function list({ json }: JsonFlag): void {
  printListing(Object.keys(loadEnv(currentLayout())), {
    json,
    row: (name) => [name],
    none: 'There are none. Add one with: cloop env set NAME',
  });
}

export async function set(word: string, given: string | undefined): Promise<void> {
  const [, name, inline] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(word) ?? [];
  if (!name)
    throw invalid('A name has letters, digits and _, and starts with no digit. For example: cloop env set DB_URL');
  if (inline !== undefined && given !== undefined)
    throw invalid(`Give one value for ${name}, in quotes if it has spaces.`);
  await editEnv(currentLayout(), { [name]: inline ?? given ?? (await readSecret(`Value of ${name}`)) });
  print(`Set ${name} in .cloop/env.yaml`);
}

export async function unset(name: string): Promise<void> {
  const layout = currentLayout();
  if (!Object.hasOwn(loadEnv(layout), name)) throw invalid(`${oneLine(name, 60)} is not set. See: cloop env list`);
  await editEnv(layout, { [name]: null });
  print(`Removed ${name} from .cloop/env.yaml`);
}
