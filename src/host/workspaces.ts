import type { Checkout, Repository, Site, Workspace } from '../machine/ports.ts';
import { runCheck } from '../providers/checks/run-check.ts';
import type { RunProgram } from '../providers/process/types.ts';
import type { Sandbox } from '../providers/sandbox/index.ts';

export interface Launching {
  run: RunProgram;
  secrets: Record<string, string>;
  check_timeout_ms: number;
  sandbox: Sandbox | null;
}

/** The repository, with checkouts that can also run workers and checks. Both kinds run them on this machine. */
export function withWorkspaces(repository: Repository, launching: Launching): Repository<Workspace> {
  return extend(repository, {
    inPlace: () => workspaceOf(repository.inPlace(), launching),
    worktree: (slot: number, branch: string) => workspaceOf(repository.worktree(slot, branch), launching),
  });
}

function workspaceOf(checkout: Checkout, { run, secrets, check_timeout_ms, sandbox }: Launching): Workspace {
  const place = { dir: checkout.dir, ...(sandbox && { confine: sandbox.around(checkout.dir) }) };
  const site: Site = { ...place, env: { ...secrets, ...checkout.env } };
  // A check may make commits of its own, so it gets none of the variables that mark a worker's.
  const checkSite: Site = { ...place, env: { ...secrets, CLOOP_PORT: checkout.env.CLOOP_PORT ?? '' } };
  return extend<Checkout, Pick<Workspace, 'runWorker' | 'runCheck'>>(checkout, {
    runWorker: (worker, job, signal) => worker.run(job, site, signal),
    runCheck: (check, pane, signal, env) =>
      runCheck(
        run,
        check,
        { ...checkSite, env: { ...checkSite.env, ...env } },
        { pane, default_timeout_ms: check_timeout_ms },
        signal,
      ),
  });
}

/** An object with some members added or replaced. The rest are still the original's, private fields and all. */
function extend<Base extends object, Extra extends object>(base: Base, extra: Extra): Omit<Base, keyof Extra> & Extra {
  const get = (_: Extra, key: PropertyKey): unknown => {
    if (Object.hasOwn(extra, key)) return Reflect.get(extra, key);
    const member = Reflect.get(base, key);
    return typeof member === 'function' ? member.bind(base) : member;
  };
  return new Proxy(extra, { get }) as Omit<Base, keyof Extra> & Extra;
}
