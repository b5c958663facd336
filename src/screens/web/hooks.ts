import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Command, ResultOf } from '../../machine/protocol.ts';
import { messageOf } from '../../state/model/common/errors.ts';
import { useApp } from './app-context.ts';
import { send } from './http.ts';

/** The same width as in the style sheets. */
const NARROW = matchMedia('(max-width: 820px)');

/** The value of `read()`, refreshed whenever the event fires. */
export function useExternalValue<T>(target: EventTarget, event: string, read: () => T): T {
  const [value, setValue] = useState(read);
  useLayoutEffect(() => {
    const update = (): void => setValue(read());
    update();
    target.addEventListener(event, update);
    return () => target.removeEventListener(event, update);
  }, [target, event]);
  return value;
}

export function useNarrow(): boolean {
  return useExternalValue(NARROW, 'change', () => NARROW.matches);
}

export function useVisible(): boolean {
  return useExternalValue(document, 'visibilitychange', () => !document.hidden);
}

/** The current time, updated every second. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

export interface Answer<T> {
  value?: T;
  problem?: string;
}

/** Sends a query, and again when `stamp` changes or `everyMs` after each answer. The last answer is kept meanwhile. */
export function useQuery<C extends Command>(query: C, stamp: unknown, everyMs?: number): Answer<ResultOf<C['type']>> {
  const [answer, setAnswer] = useState<Answer<ResultOf<C['type']>>>({});
  const [visible, { online }] = [useVisible(), useApp()];
  useEffect(() => {
    if (!visible || !online) return undefined;
    let wanted = true;
    let timer = 0;
    const ask = async (): Promise<void> => {
      const next = await send(query).then(
        (value) => ({ value }),
        (error) => ({ problem: messageOf(error) }),
      );
      if (!wanted) return;
      setAnswer(next);
      if (everyMs) timer = window.setTimeout(ask, everyMs);
    };
    void ask();
    return () => {
      wanted = false;
      window.clearTimeout(timer);
    };
  }, [JSON.stringify(query), stamp, everyMs, visible, online]);
  return answer;
}
