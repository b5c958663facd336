import type { VNode } from 'preact';
import { formatDuration, plural } from '../../../state/model/common/text.ts';
import { formatCost } from '../../../state/model/run/usage.ts';
import { timeOfDay } from '../../words.ts';
import { useApp } from '../app-context.ts';
import { type Measure, measureOf, spending, TOKENS } from '../spending.ts';
import { Empty, Figures, RunTime, Section, TaskLink } from './parts.tsx';

export function Cost(): VNode {
  const { project } = useApp().view;
  const { usage, steps } = project.totals;
  const measure = measureOf(project);
  return (
    <section class="card padded" aria-label="Cost and time">
      <Figures
        figures={[
          ['Cost', formatCost(usage)],
          ['Tokens', TOKENS.show(TOKENS.of(usage))],
          ['Time', <RunTime key="time" />],
          ['Attempts', steps],
        ]}
      />
      {usage.unpriced > 0 && (
        <p class="quiet">The cost leaves out {plural(usage.unpriced, 'call')} that came with no price.</p>
      )}
      {measure.of(usage) > 0 && <Curve measure={measure} />}
      <ByTask measure={measure} />
    </section>
  );
}

function Curve({ measure }: { measure: Measure }): VNode | null {
  const { view, journal } = useApp();
  const points = spending(view.project, journal, measure);
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last?.total) return null;
  const x = (time: number): number => (98 * (time - first.time)) / (last.time - first.time || 1);
  const y = (total: number): number => 100 - (100 * total) / last.total;
  const line = `M0 ${y(first.total)}${points.map(({ time, total }) => `H${x(time)}V${y(total)}`).join('')}H100`;
  return (
    <Section title={`${measure.name} over time`}>
      <div class="curve">
        <div class="y">
          {[1, 0.5, 0].map((share) => (
            <span key={share}>{measure.show(last.total * share)}</span>
          ))}
        </div>
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={`Rises to ${measure.show(last.total)}`}
        >
          <path class="rules" d="M0 0H100M0 50H100M0 100H100" />
          <path class="area" d={`${line}V100H0Z`} />
          <path class="line" d={line} />
        </svg>
        <div class="x">
          <span>{timeOfDay(first.time)}</span>
          <span>{timeOfDay(last.time)}</span>
        </div>
      </div>
    </Section>
  );
}

function ByTask({ measure }: { measure: Measure }): VNode {
  const tasks = useApp().view.project.plan.tasks.filter(({ duration_ms }) => duration_ms > 0);
  if (tasks.length === 0) return <Empty>No attempt has ended yet.</Empty>;
  const costliest = Math.max(...tasks.map(({ usage }) => measure.of(usage)));
  const longest = Math.max(...tasks.map(({ duration_ms }) => duration_ms));
  return (
    <table class="bars">
      <thead>
        <tr>
          <th>Task</th>
          <th>{measure.name}</th>
          <th>Time</th>
        </tr>
      </thead>
      <tbody>
        {tasks.map((task) => (
          <tr key={task.serial}>
            <td>
              <TaskLink task={task} />
            </td>
            <Bar
              tone="accent"
              share={measure.of(task.usage) / (costliest || 1)}
              label={measure === TOKENS ? TOKENS.show(TOKENS.of(task.usage)) : formatCost(task.usage)}
            />
            <Bar tone="good" share={task.duration_ms / longest} label={formatDuration(task.duration_ms)} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Bar({ share, label, tone }: { share: number; label: string; tone: string }): VNode {
  return (
    <td>
      <div class="bar">
        <i class={tone} style={{ width: `calc((100% - 3.75rem) * ${share})` }} />
        {label}
      </div>
    </td>
  );
}
