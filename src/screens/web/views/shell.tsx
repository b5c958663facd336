/** Shells in which the user tries a task's change. A viewer who may only read gets none of this. */
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { PaneInfo } from '../../../machine/protocol.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import { type AppContext, useApp } from '../app-context.ts';
import { send } from '../http.ts';
import { Pane } from './pane.tsx';

function shellsOf({ view, viewer }: AppContext, { id }: Task): PaneInfo[] {
  return viewer.scope === 'control' ? view.panes.filter(({ kind, task_id }) => kind === 'shell' && task_id === id) : [];
}

export function ShellButton({ task }: { task: Task }): VNode | null {
  const app = useApp();
  const [busy, setBusy] = useState(false);
  const [opened, setOpened] = useState<{ notice?: string } | null>(null);
  if (app.viewer.scope !== 'control') return null;
  if (shellsOf(app, task).length > 0) return opened?.notice ? <p class="quiet">{opened.notice}</p> : null;
  const open = async (): Promise<void> => {
    setBusy(true);
    await send({ type: 'pane.shell', task_id: task.id }).then(setOpened, app.showError);
    setBusy(false);
  };
  return (
    <button type="button" class="try" disabled={busy || !app.online} onClick={open}>
      {busy ? 'Preparing a copy…' : 'Try it in a shell'}
    </button>
  );
}

export function Shells({ task }: { task: Task }): VNode {
  const shells = shellsOf(useApp(), task);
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
