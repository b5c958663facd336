import type { VNode } from 'preact';
import { oneLine } from '../../../state/model/common/text.ts';
import type { ProjectEntry } from '../../../state/model/views/project-entry.ts';
import { useQuery } from '../hooks.ts';
import { lookOfStatus } from '../looks.ts';
import { Badge, Empty } from './parts.tsx';

/** The list is polled, since other projects send this page no events. */
const REFRESH_MS = 4000;

/** All of the owner's projects, starting with those that need attention. The server refuses the list to anyone else. */
export function Projects(): VNode {
  const { value, problem } = useQuery({ type: 'projects.list' }, null, REFRESH_MS);
  const inOrder = value?.toSorted(
    (a, b) => Math.sign(b.needs_you) - Math.sign(a.needs_you) || a.name.localeCompare(b.name),
  );
  return (
    <section class="card padded">
      <header>
        <h2>Your projects</h2>
      </header>
      {inOrder ? (
        <>
          <ul class="projects">
            {inOrder.map((entry) => (
              <Entry key={entry.dir} entry={entry} />
            ))}
          </ul>
          <small>
            Each has a dashboard of its own. While this one has the port, add <code>--port 0</code> to the command.
          </small>
        </>
      ) : (
        <Empty>{problem ?? 'Loading…'}</Empty>
      )}
    </section>
  );
}

function Entry({ entry: { name, dir, beside, goal, status, done, total, needs } }: { entry: ProjectEntry }): VNode {
  return (
    <li>
      <header>
        <b>{name}</b>
        <Badge {...lookOfStatus(status)} />
        <span class="quiet">
          {done} of {total} done
        </span>
      </header>
      <p>{oneLine(goal, 300)}</p>
      <small>{oneLine(beside ? `Beside ${beside}` : dir)}</small>
      {needs.length > 0 && (
        <ul class="items warning" aria-label="Needs you">
          {needs.map((need, index) => (
            <li key={index}>{need}</li>
          ))}
        </ul>
      )}
      <code>cloop --project {name} ui</code>
    </li>
  );
}
