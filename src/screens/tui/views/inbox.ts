import { oneLine } from '../../../state/model/common/text.ts';
import { openQuestions } from '../../../state/model/project.ts';
import { kindOf, type Question } from '../../../state/model/run/question.ts';
import type { ProjectEntry } from '../../../state/model/views/project-entry.ts';
import { waitWords } from '../../../state/model/views/status.ts';
import type { Rect } from '../draw/geometry.ts';
import { clip, paragraphs, prose, seg } from '../draw/row.ts';
import { type Panel, textArea } from '../draw/scene.ts';
import { STYLE } from '../draw/style.ts';
import { waitingLanes } from '../selectors.ts';
import type { Model } from '../state.ts';

/** Something that needs the user: an open question, or a worker waiting in its pane. */
export interface Alert {
  /** Stable, so that each alert is announced only once. */
  id: string;
  who: string;
  text: string;
}

export function alertsOf({ view }: Pick<Model, 'view'>): Alert[] {
  return [
    ...openQuestions(view.project).map((question) => ({
      id: question.id,
      who: askerOf(question),
      text: oneLine(question.text),
    })),
    ...waitingLanes(view).map(({ pane, task_id, held }) => ({
      id: pane,
      who: `#${task_id} needs you`,
      text: waitWords(held),
    })),
  ];
}

export function alertsElsewhere({ others }: Pick<Model, 'others'>): (Alert & { project: ProjectEntry })[] {
  return others.flatMap((project) =>
    project.needs.map((text) => ({ id: `${project.dir} ${text}`, who: `${project.name} needs you`, text, project })),
  );
}

export function askerOf(question: Question): string {
  if (question.topic === 'tool') return 'A tool needs approval';
  const who = question.task_id === null ? 'The supervisor' : `#${question.task_id}`;
  return `${who} ${kindOf(question) === 'approval' ? 'needs approval' : 'asks'}`;
}

/** Lists the alerts without taking the keyboard. */
export function inboxPanel(model: Model, rect: Rect): Panel {
  const { width } = textArea(rect);
  const alerts = [...alertsOf(model), ...alertsElsewhere(model)];
  const most = alerts.length === 1 ? 3 : 2;
  const blocks = alerts.map(({ who, text }) => {
    const rows = prose(text, width);
    const last = clip(
      rows
        .slice(most - 1)
        .flatMap((row) => [...row, seg(' ')])
        .slice(0, -1),
      width,
    );
    return [[seg(who, STYLE.attention)], ...rows.slice(0, most - 1), ...(last.length > 0 ? [last] : [])];
  });
  return {
    rect,
    frame: {
      tone: 'attention',
      title: [seg(`Inbox (${alerts.length})`, STYLE.attention)],
      footAside: [seg(model.keymap.label('run.inbox'), STYLE.heading), seg(' open')],
    },
    padded: true,
    rows: paragraphs(blocks.flat()),
    target: { kind: 'action', id: 'run.inbox' },
  };
}
