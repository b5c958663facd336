/** Shells in which the user tries a task's change. A viewer who may only read gets none of this. */
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { PaneInfo } from '../../../machine/protocol.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import { type Desk, useDesk } from '../app-context.ts';
import { send } from '../http.ts';
import { Pane } from './pane.tsx';

function shellsOf({ view, viewer }: Desk, { id }: Task): PaneInfo[] {
  return viewer.scope === 'control' ? view.panes.filter(({ kind, task_id }) => kind === 'shell' && task_id === id) : [];
}

export function ShellButton({ task }: { task: Task }): VNode | null {
  const desk = useDesk();
  const [busy, setBusy] = useState(false);
  const [opened, setOpened] = useState<{ notice?: string } | null>(null);
  if (desk.viewer.scope !== 'control') return null;
  if (shellsOf(desk, task).length > 0) return opened?.notice ? <p class="quiet">{opened.notice}</p> : null;
  const open = async (): Promise<void> => {
    setBusy(true);
    await send({ type: 'pane.shell', task_id: task.id }).then(setOpened, desk.complain);
    setBusy(false);
  };
  return (
    <button type="button" class="try" disabled={busy || !desk.online} onClick={open}>
      {busy ? 'Preparing a copy…' : 'Try it in a shell'}
    </button>
  );
}

export function Shells({ task }: { task: Task }): VNode {
  const shells = shellsOf(useDesk(), task);
  const box = useRef<HTMLDivElement>(null);
  const known = useRef(shells.length);
  useEffect(() => {
    if (shells.length > known.current) box.current?.scrollIntoView();
    known.current = shells.length;
  }, [shells.length]);
  return (
    <div class="shells" ref={box}>
      {shells.map((pane) => (
        <Pane key={pane.id} pane={pane} />
      ))}
    </div>
  );
}
