import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { oneLine, plainText } from '../../../state/model/common/text.ts';
import { useApp } from '../app-context.ts';
import { Section } from './parts.tsx';

/** The queued goals, and the earlier ones that ran from the same queue. */
export function Goals(): VNode | null {
  const { view, viewer, online, sendCommand } = useApp();
  const { queue = [], goals_before = [] } = view.project;
  // Allow one removal at a time: a goal is identified by its position, which each removal changes.
  const [busy, setBusy] = useState(false);
  if (queue.length + goals_before.length === 0) return null;
  const remove = async (place: number): Promise<void> => {
    setBusy(true);
    await sendCommand({ type: 'goal.unqueue', place, goal: queue[place - 1] });
    setBusy(false);
  };
  return (
    <section class="card padded goals" aria-label="Other goals">
      {queue.length > 0 && (
        <Section title={`Queued goals (${queue.length})`}>
          <ol class="rows">
            {queue.map((goal, index) => (
              <li key={`${index} ${goal}`}>
                <span class="quiet">{index + 1}</span>
                <p class="prose">{plainText(goal)}</p>
                {viewer.scope === 'control' && (
                  <button type="button" class="subtle" disabled={busy || !online} onClick={() => remove(index + 1)}>
                    Remove
                  </button>
                )}
              </li>
            ))}
          </ol>
        </Section>
      )}
      {goals_before.length > 0 && (
        <Section title={`Earlier goals (${goals_before.length})`}>
          <ol class="rows">
            {goals_before.map(({ goal, outcome, cost }, index) => (
              <li key={index}>
                <p>
                  <b>{oneLine(goal, 300)}</b>
                  <br />
                  {plainText(outcome)} <span class="quiet">{cost}</span>
                </p>
              </li>
            ))}
          </ol>
        </Section>
      )}
    </section>
  );
}
