import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { View } from '../../../machine/protocol.ts';
import { CloopError, messageOf } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { findTask, openQuestions } from '../../../state/model/project.ts';
import { SIGNED_OUT_PATH, type Viewer } from '../../../state/model/views/dashboard.ts';
import { taskStates } from '../../../state/model/views/status.ts';
import { type AppContext, AppProvider, type Dialog } from '../app-context.ts';
import { useOutside } from '../hooks.ts';
import { send } from '../http.ts';
import { Keyboard } from '../keyboard.ts';
import type { Known, Link } from '../link.ts';
import { routeOf } from '../route.ts';
import { Dialogs, Unconfirmed } from './dialogs.tsx';
import { Header } from './header.tsx';
import { Workspace } from './workspace.tsx';

const NEWS_MS = 3000;
const BAD_NEWS_MS = 12_000;

export function App({ link }: { link: Link }): VNode {
  const [known, setKnown] = useState(link.known);
  useEffect(() => link.start(() => setKnown(link.known)), [link]);
  const { view, viewer, signedOut, trouble } = known;
  if (view && viewer && !signedOut) return <Dashboard {...known} link={link} view={view} viewer={viewer} />;
  return (
    <main class="splash">
      <h1>cloop</h1>
      <p>{signedOut ? 'You are signed out.' : trouble}</p>
      {signedOut && <a href={SIGNED_OUT_PATH}>Sign in again</a>}
    </main>
  );
}

function Dashboard({
  link,
  view,
  viewer,
  journal,
  trouble,
}: Known & { link: Link; view: View; viewer: Viewer }): VNode {
  const { project } = view;
  const route = routeOf(useOutside(window, 'hashchange', () => location.hash));
  const [dialog, open] = useState<Dialog | null>(null);
  const [news, setNews] = useState<{ text: string; bad: boolean } | null>(null);
  const [hint, setHint] = useState('');
  const keyboard = useMemo(() => new Keyboard(setHint), []);
  const [unconfirmed, setUnconfirmed] = useState('');
  const say = (text: string): void => setNews({ text, bad: false });
  const complain = (error: unknown): void => {
    if (error instanceof CloopError && error.kind === 'unconfirmed') setUnconfirmed(error.message);
    else setNews({ text: messageOf(error), bad: true });
  };
  const app: AppContext = {
    ...{ link, view, viewer, journal, route, open, say, complain },
    states: useMemo(() => taskStates(project), [project]),
    task: route.page === 'task' ? findTask(project, route.id) : undefined,
    online: trouble === null,
    async order(command) {
      try {
        const result = await send(command);
        if ('message' in result) say(result.message);
        return true;
      } catch (error) {
        complain(error);
        return false;
      }
    },
  };
  const calls = openQuestions(project).length + (view.run?.lanes.filter((lane) => lane.needs_you).length ?? 0);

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
    if (view.run) say(`The next goal has begun: ${oneLine(project.goal, 80)}`);
  }, [project.id]);
  useEffect(() => {
    document.title = `${calls > 0 ? `(${calls}) ` : ''}${oneLine(project.goal, 60)} · cloop`;
  }, [calls, project.goal]);
  useEffect(() => {
    const timer = news ? setTimeout(() => setNews(null), news.bad ? BAD_NEWS_MS : NEWS_MS) : undefined;
    return () => clearTimeout(timer);
  }, [news]);

  return (
    <AppProvider.Provider value={app}>
      <div class="trouble" role="alert">
        {trouble}
      </div>
      <Header />
      <Workspace calls={calls} />
      {dialog && <Dialogs dialog={dialog} />}
      {unconfirmed && <Unconfirmed text={unconfirmed} onClose={() => setUnconfirmed('')} />}
      <div class={`toast ${news?.bad && !hint ? 'refused' : ''}`} role="status">
        {hint || news?.text}
      </div>
    </AppProvider.Provider>
  );
}
