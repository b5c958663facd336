import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { View } from '../../../machine/protocol.ts';
import { CloopError, messageOf } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { findTask, openQuestions } from '../../../state/model/project.ts';
import { SIGNED_OUT_PATH, type Viewer } from '../../../state/model/views/dashboard.ts';
import { taskStates } from '../../../state/model/views/status.ts';
import { type AppContext, AppProvider, type Dialog } from '../app-context.ts';
import type { Connection, ConnectionState } from '../connection.ts';
import { useExternalValue } from '../hooks.ts';
import { send } from '../http.ts';
import { Keyboard } from '../keyboard.ts';
import { routeOf } from '../route.ts';
import { Dialogs, Unconfirmed } from './dialogs.tsx';
import { Header } from './header.tsx';
import { MainLayout } from './main-layout.tsx';

const TOAST_MS = 3000;
const ERROR_TOAST_MS = 12_000;

export function App({ connection }: { connection: Connection }): VNode {
  const [state, setState] = useState(connection.state);
  useEffect(() => connection.start(() => setState(connection.state)), [connection]);
  const { view, viewer, signedOut, connectionProblem } = state;
  if (view && viewer && !signedOut) return <Dashboard {...state} connection={connection} view={view} viewer={viewer} />;
  return (
    <main class="splash">
      <h1>cloop</h1>
      <p>{signedOut ? 'You are signed out.' : connectionProblem}</p>
      {signedOut && <a href={SIGNED_OUT_PATH}>Sign in again</a>}
    </main>
  );
}

function Dashboard({
  connection,
  view,
  viewer,
  journal,
  connectionProblem,
}: ConnectionState & { connection: Connection; view: View; viewer: Viewer }): VNode {
  const { project } = view;
  const route = routeOf(useExternalValue(window, 'hashchange', () => location.hash));
  const [dialog, open] = useState<Dialog | null>(null);
  const [toast, setToast] = useState<{ text: string; bad: boolean } | null>(null);
  const [hint, setHint] = useState('');
  const keyboard = useMemo(() => new Keyboard(setHint), []);
  const [unconfirmed, setUnconfirmed] = useState('');
  const showMessage = (text: string): void => setToast({ text, bad: false });
  const showError = (error: unknown): void => {
    if (error instanceof CloopError && error.kind === 'unconfirmed') setUnconfirmed(error.message);
    else setToast({ text: messageOf(error), bad: true });
  };
  const app: AppContext = {
    ...{ connection, view, viewer, journal, route, open, showMessage, showError },
    states: useMemo(() => taskStates(project), [project]),
    task: route.page === 'task' ? findTask(project, route.id) : undefined,
    online: connectionProblem === null,
    async sendCommand(command) {
      try {
        const result = await send(command);
        if ('message' in result) showMessage(result.message);
        return true;
      } catch (error) {
        showError(error);
        return false;
      }
    },
  };
  const waitingCount = openQuestions(project).length + (view.run?.lanes.filter((lane) => lane.needs_you).length ?? 0);

  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => keyboard.press(event, app);
    const onPointer = (): void => keyboard.reset();
    window.addEventListener('keydown', onKey, true);
    window.addEventListener('pointerdown', onPointer, true);
    return () => {
      window.removeEventListener('keydown', onKey, true);
      window.removeEventListener('pointerdown', onPointer, true);
    };
  });
  // Leave a task's page when the goal changes. Task ids restart from 1, so the URL would name a different task.
  const shownGoal = useRef(project.id);
  useLayoutEffect(() => {
    if (shownGoal.current === project.id) return;
    shownGoal.current = project.id;
    if (route.page === 'task') location.replace('#live');
    if (view.run) showMessage(`The next goal has begun: ${oneLine(project.goal, 80)}`);
  }, [project.id]);
  useEffect(() => {
    document.title = `${waitingCount > 0 ? `(${waitingCount}) ` : ''}${oneLine(project.goal, 60)} · cloop`;
  }, [waitingCount, project.goal]);
  useEffect(() => {
    const timer = toast ? setTimeout(() => setToast(null), toast.bad ? ERROR_TOAST_MS : TOAST_MS) : undefined;
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <AppProvider.Provider value={app}>
      <div class="trouble" role="alert">
        {connectionProblem}
      </div>
      <Header />
      <MainLayout waitingCount={waitingCount} />
      {dialog && <Dialogs dialog={dialog} />}
      {unconfirmed && <Unconfirmed text={unconfirmed} onClose={() => setUnconfirmed('')} />}
      <div class={`toast ${toast?.bad && !hint ? 'refused' : ''}`} role="status">
        {hint || toast?.text}
      </div>
    </AppProvider.Provider>
  );
}
