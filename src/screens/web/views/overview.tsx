import type { VNode } from 'preact';
import { useApp } from '../app-context.ts';
import { Goals } from './goals.tsx';
import { Entries } from './log.tsx';
import { Iterations } from './loop.tsx';
import { Summary } from './summary.tsx';
import { Tiles } from './tiles.tsx';

/** The live terminals or, between runs, a summary of the last run. */
export function Overview(): VNode {
  const { view, journal } = useApp();
  return (
    <>
      <Tiles />
      {!view.run && <Summary />}
      <Goals />
      {view.project.loop && <Iterations loop={view.project.loop} />}
      <section class="card">
        <header>
          <h2>Latest</h2>
          <a href="#log">The whole log</a>
        </header>
        <Entries entries={journal.slice(-8)} />
      </section>
    </>
  );
}
