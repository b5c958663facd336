/** Polls the user's other projects for anything that needs attention, and switches between projects. */

import { invalid } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { ProjectEntry } from '../../../state/model/views/project-entry.ts';
import type { Choice } from '../dialog.ts';
import { digitKey } from '../dialog.ts';
import { alertsElsewhere } from '../views/inbox.ts';
import type { App } from './app.ts';

const POLL_MS = 5000;

/** Starts polling. Alerts that already exist are shown, but only new ones ring the bell. */
export function watchProjects(app: App): void {
  const { projects } = app.options;
  if (!projects || app.poll) return;
  app.others = projects.others();
  app.poll = setInterval(() => refreshProjects(app), POLL_MS).unref();
  app.invalidate();
}

export function refreshProjects(app: App): void {
  const others = app.options.projects?.others();
  if (!others || others === app.others) return;
  const known = new Set(alertsElsewhere(app).map(({ id }) => id));
  app.others = others;
  const alert = alertsElsewhere(app).find(({ id }) => !known.has(id));
  if (alert) app.announce(`${alert.who}: ${alert.text}`);
  app.invalidate();
}

export function showProjects(app: App): void {
  const { projects } = app.options;
  if (!projects) throw invalid('This workbench is tied to one project, so it has no others to switch to.');
  const choices = projectChoices(app, projects.all());
  app.menu({ title: 'Projects', text: 'Switching stops no run.', choices, wide: true, anyGoal: true });
}

/** Lists the open project last, so that Enter switches to another one. */
export function projectChoices(app: App, all: ProjectEntry[]): Choice[] {
  const isHere = ({ dir }: ProjectEntry): boolean => dir === app.options.projects?.current;
  const entries = [...all.filter((entry) => !isHere(entry)), ...all.filter(isHere)];
  const labels = projectLabels(entries);
  return entries.map((entry, index) => ({
    key: digitKey(index),
    label: labels[index] ?? entry.name,
    aside: isHere(entry) ? 'open here' : entry.needs_you > 0 ? `needs you (${entry.needs_you})` : undefined,
    pick: () => isHere(entry) || switchTo(app, entry, 'project'),
  }));
}

/** Shows the alerts of the user's other projects. */
export function showAlertsElsewhere(app: App): void {
  app.menu({
    title: 'Other projects need you',
    text: "Choose one to go to that project's inbox. Switching stops no run.",
    choices: alertsElsewhere(app).map(({ project, text }, index) => ({
      key: digitKey(index),
      label: `${project.name}: ${text}`,
      pick: () => switchTo(app, project, 'inbox'),
    })),
    wide: true,
    anyGoal: true,
  });
}

function switchTo(app: App, { dir }: ProjectEntry, at: 'project' | 'inbox'): void {
  const { modelCall, answer, reviews } = app.ui;
  const leave = (): void => app.finish({ next: { dir, arrival: { at, reviews } } });
  if (!modelCall && !answer?.offer) leave();
  else app.confirm('Switch projects?', "The supervisor's answer to your last request will be lost.", 'Switch', leave);
}

const MAX_NAME_LENGTH = 22;

/** A line for each project, in columns: its name, its status, its tasks done and its goal. */
function projectLabels(entries: ProjectEntry[]): string[] {
  const rows = entries.map(({ name, status, done, total }) => [
    oneLine(name, MAX_NAME_LENGTH),
    status === 'initialized' ? 'new' : status,
    `${done}/${total}`,
  ]);
  const widest = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row, index) =>
    [...row.map((cell, column) => cell.padEnd(widest(column))), oneLine(entries[index]?.goal ?? '')].join('  '),
  );
}
