/** What the workspaces of a run start from. This is the one moment at which a run reads the user's checkout. */

import type { Executor, Workspace, Workspaces, WorkspacesRequest } from '../../../machine/ports.ts';
import { listSome } from '../../../state/model/common/text.ts';
import type { Config } from '../../../state/model/config/config.ts';
import { TOO_LARGE } from '../../dependencies/index.ts';
import { copyOf, takeInventory } from '../../dependencies/inventory.ts';
import { projectPaths } from '../context.ts';
import type { GitDelivery } from '../delivery/delivery.ts';
import type { UserCheckout } from '../delivery/user-checkout.ts';
import { requireNoOperation } from '../plumbing/operations.ts';
import { readSubmodules } from '../plumbing/submodules.ts';
import type { RunStart } from './checkout.ts';
import { Worktree } from './checkout.ts';
import type { Slot } from './slot.ts';
import { fitForWorkspaces, UsersChanges } from './users-changes.ts';

export interface Sources {
  user: UserCheckout;
  /** Runs in the user's checkout. */
  exec: Executor;
  delivery: GitDelivery;
  config: Config['worktree'];
  slot(number: number): Slot;
}

export async function openWorkspaces(
  sources: Sources,
  request: WorkspacesRequest,
  signal: AbortSignal,
): Promise<Workspaces> {
  const { context } = sources.user;
  const start = await readStart(sources, request, signal);
  const { tooLarge } = start.inventory;
  if (tooLarge.length > 0)
    context.warn(
      `Workspaces get your ignored files, but not ${listSome(projectPaths(context, tooLarge))} (${TOO_LARGE}). If the work needs one, add it to worktree.copy or worktree.link.`,
    );
  const opened = new Map<number, Workspace>();
  return {
    uncommitted: projectPaths(context, [...start.uncommitted, ...start.inNoTree]),
    fromFiles: start.fromFiles,
    get(number) {
      const slot = sources.slot(number);
      const workspace = opened.get(number) ?? { files: new Worktree(slot, start), exec: slot.exec };
      opened.set(number, workspace);
      return workspace;
    },
  };
}

/** A workspace that belongs to no run, so nothing can land from it. */
export async function openSpare(
  { user, exec, config }: Pick<Sources, 'user' | 'exec' | 'config'>,
  slot: Slot,
  tree: string,
  pane: string,
  signal: AbortSignal,
): Promise<Workspace> {
  const { context } = user;
  const [head, inventory] = await Promise.all([context.refs.head(), takeInventory(context, config, exec, signal)]);
  const never = async (): Promise<boolean> => false;
  const tip = { ...head, committed: head.tree, isCombined: false, isCurrent: never, add: never };
  const files = new Worktree(slot, {
    line: { makesCommits: false, tip: async () => tip },
    recordsCommits: false,
    fromFiles: true,
    usersChanges: new UsersChanges(context.trees, { base: head.tree, tree }),
    uncommitted: [],
    inNoTree: [],
    inventory,
    setup: config.setup,
    leftOut: () => user.index.leftOut(),
  });
  await files.latest(pane, signal);
  return { files, exec: slot.exec };
}

async function readStart(
  { user, exec, delivery, config }: Sources,
  request: WorkspacesRequest,
  signal: AbortSignal,
): Promise<RunStart> {
  const { context } = user;
  const { trees, refs } = context;
  const wantsFiles = !request.isolated || !request.commit || context.withoutGit;
  // In the middle of a merge or a rebase, the files cannot be used as a base.
  if (wantsFiles) requireNoOperation(context.gitDir);
  const head = await refs.head();
  const [{ tree: snapshot, large }, found, submodules, { target, waiting }] = await Promise.all([
    user.lightSnapshot(head.tree),
    takeInventory(context, config, exec, signal),
    readSubmodules(context.git),
    delivery.branch.read(),
  ]);
  // Do not add to the private history while work waits, since the user could not merge the two by hand.
  if (request.commit && !waiting) await user.recordEdits(head, snapshot);
  const { files, links } = await fitForWorkspaces(context, head.tree, snapshot);

  const fromFiles = wantsFiles && target.isHead;
  const copies = fromFiles ? large.map((path) => copyOf(context.top, path)) : [];
  const inventory = { ...found, files: [...found.files, ...links, ...copies] };
  const carried = fromFiles && request.commit && !context.withoutGit;
  return {
    line: request.commit ? delivery.branch : await delivery.uncommitted.open(head, files),
    recordsCommits: request.commit,
    fromFiles,
    usersChanges: new UsersChanges(trees, { base: head.tree, tree: carried ? files : head.tree }),
    uncommitted: context.withoutGit ? [] : user.ownWork(await trees.diff(head.tree, files)),
    inNoTree: [
      ...(context.withoutGit ? [] : large),
      ...Object.entries(submodules).flatMap(([path, { edits }]) => (edits ? path : [])),
    ],
    inventory,
    setup: config.setup,
    leftOut: () => user.index.leftOut(),
  };
}
