import { requireLanded } from '../../machine/landing/delivery.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { listSome } from '../../state/model/common/text.ts';
import { CHECKPOINT_FORMAT } from '../../state/model/plan/checkpoint.ts';
import { returnToCheckpoint } from '../../state/model/transitions/goal.ts';
import type { Host } from '../host.ts';
import type { Wiring } from '../wiring/providers.ts';

/** A checkpoint's name becomes a file name and part of a git ref. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]*(\.[\p{L}\p{N}_-]+)*$/u;

export async function saveCheckpoint({ store }: Host, { git, ports }: Wiring, wanted?: string): Promise<string> {
  const time = new Date().toISOString();
  const taken = new Set(store.checkpoints().map((checkpoint) => checkpoint.name.toLowerCase()));
  const name = wanted ?? unused('checkpoint', taken);
  if (!NAME.test(name) || name.length > 60 || name.endsWith('.lock')) {
    throw invalid(`"${name}" cannot name a checkpoint. Use up to 60 letters, digits, dots, dashes and underscores.`);
  }
  if (taken.has(name.toLowerCase()))
    throw invalid(`There is already a checkpoint called ${name}. Choose another name.`);
  await requireLanded(ports);
  const project = store.project();
  const code = await git.saveCheckpoint(`refs/cloop/${project.id}/checkpoints/${name}`);
  store.saveCheckpoint({ format: CHECKPOINT_FORMAT, name, time, code, project });
  return name;
}

export function saveWayBack(host: Host, wiring: Wiring, stem: string): Promise<string> {
  return saveCheckpoint(host, wiring, unused(stem, new Set(host.store.checkpoints().map(({ name }) => name))));
}

/** Saves the present state as a checkpoint first, so that a restore can itself be undone. */
export async function restoreCheckpoint(host: Host, wiring: Wiring, name: string): Promise<string> {
  const { store } = host;
  const all = store.checkpoints();
  const checkpoint = all.find((each) => each.name === name);
  if (!checkpoint) {
    const names = all.map((each) => each.name).reverse();
    throw invalid(
      `There is no checkpoint called ${name}. ${names.length > 0 ? `There are: ${listSome(names)}` : 'Make one with: cloop checkpoint save'}`,
    );
  }
  const present = await saveWayBack(host, wiring, 'before-restore');
  const subject = (await wiring.git.usesConventionalCommits()) ? 'chore: restore' : 'Restore';
  await wiring.git.restoreCheckpoint(checkpoint.code, `${subject} checkpoint ${name}\n\nCloop-Checkpoint: ${name}\n`);

  store.update(returnToCheckpoint, host.editor, checkpoint);
  return `Restored the plan and the code of checkpoint ${name}. To go back: cloop checkpoint restore ${present}`;
}

function unused(stem: string, taken: ReadonlySet<string>): string {
  let number = 1;
  while (taken.has(`${stem}-${number}`)) number++;
  return `${stem}-${number}`;
}
