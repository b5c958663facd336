import { relative } from 'node:path';
import { learningsIn, pull, push, soundPattern, teamFileOf } from '../../host/services/learnings.ts';
import type { Layout } from '../../host/services/project.ts';
import { requireConsent } from '../../screens/text/ask.ts';
import { printListing } from '../../screens/text/listing.ts';
import { print, warn } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { oneLine, plural } from '../../state/model/common/text.ts';
import { flagOf, successRate } from '../../state/model/run/learning.ts';
import { type JsonFlag, projectToChange, readCurrent, sendSlow } from '../project.ts';

interface Flags extends JsonFlag {
  global?: boolean;
  path?: string[];
  yes?: boolean;
}

const scopeOf = ({ global }: Flags): Layout | null => (global ? null : projectToChange());
const teamFile = (): string => relative(process.cwd(), teamFileOf(projectToChange()));

export function list({ global, json }: Flags): void {
  const learnings = learningsIn(global ? null : readCurrent().layout)
    .all()
    .map(({ format: _, ...each }) => ({ ...each, success_rate: successRate(each), flag: flagOf(each) }));
  printListing(learnings, {
    json,
    row: ({ id, text, paths, passed, carried, flag }) => [
      id,
      carried > 0 ? `${passed}/${carried} passed` : '',
      flag ?? '',
      oneLine(paths.length > 0 ? `${text} (${paths.join(', ')})` : text),
    ],
    none: 'Nothing has been learned yet. A task that heals teaches something, and so does: cloop learn add "…"',
  });
}

export async function add(words: string[], flags: Flags): Promise<void> {
  const layout = scopeOf(flags);
  const folder = learningsIn(layout);
  const { id, seen } = folder.add(await soundPattern(layout, { text: words.join(' '), paths: flags.path ?? [] }));
  print(seen > 1 ? `That is known already, as ${id}` : `Added ${id}`);
  for (const dropped of folder.prune()) warn(`Dropped ${dropped.id} to stay within the cap: ${dropped.text}`);
}

export function remove(id: string, flags: Flags): void {
  const folder = learningsIn(scopeOf(flags));
  const learning = folder.all().find((each) => each.id.toLowerCase() === id.toLowerCase());
  if (!learning)
    throw invalid(`There is no learning ${id}. See them with: cloop learn list${flags.global ? ' --global' : ''}`);
  folder.remove(learning);
  print(`Removed ${learning.id}: ${oneLine(learning.text)}`);
}

export async function processLessons(flags: Flags): Promise<void> {
  if (!flags.global) print((await sendSlow({ type: 'learn.process' })).message);
  const dropped = learningsIn(scopeOf(flags)).prune();
  print(...dropped.map(({ id, text }) => `Dropped ${id}: ${oneLine(text)}`));
  if (flags.global && dropped.length === 0) print('Nothing had to be dropped');
}

export async function reset(flags: Flags): Promise<void> {
  const folder = learningsIn(scopeOf(flags));
  const all = folder.all();
  if (all.length > 0) await requireConsent(`Remove ${plural(all.length, 'learning')} for good?`, flags.yes);
  for (const learning of all) folder.remove(learning);
  print(`Removed ${plural(all.length, 'learning')}`);
}

export function pushAll(file: string | undefined, flags: Flags): void {
  const target = file ?? teamFile();
  const count = push(learningsIn(scopeOf(flags)), target);
  print(
    count > 0
      ? `Added ${plural(count, 'learning')} to ${target}. Commit it to share them.`
      : 'There is nothing new to share',
  );
}

export async function pullAll(file: string | undefined, flags: Flags): Promise<void> {
  const { added, refused } = await pull(learningsIn(scopeOf(flags)), file ?? teamFile());
  warn(...refused);
  print(`Imported ${plural(added, 'learning')}`);
}
