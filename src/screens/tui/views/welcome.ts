import type { Question } from '../../../state/model/run/question.ts';
import { elapsed } from '../../words.ts';
import { centred, type Rect } from '../draw/geometry.ts';
import { hanging, paragraphs, prose, type Row, seg, space } from '../draw/row.ts';
import type { Panel } from '../draw/scene.ts';
import { STYLE } from '../draw/style.ts';
import { billingOf } from '../selectors.ts';
import type { Model } from '../state.ts';
import { alertsOf } from './inbox.ts';

/** The screen before there is a plan: the goal, the answers so far, and what happens next. */
export function welcomePanel(model: Model, area: Rect): Panel {
  const { goal, questions } = model.view.project;
  const width = Math.min(72, area.width - 6);
  const answers = questions
    .filter(({ status }) => status !== 'open')
    .flatMap((question) => answerRows(question, width));
  const next = nextRows(model, width);
  const billing = model.view.run && billingOf(model);
  const known = goal
    ? paragraphs(
        [[seg('Goal', STYLE.muted)], ...prose(goal, width, STYLE.strong)],
        answers,
        billing ? prose(billing, width, STYLE.muted) : [],
      )
    : [];
  const rows = paragraphs(known.slice(0, Math.max(0, area.height - next.length - 1)), next);
  return { rect: centred(area, { width, height: rows.length }), rows };
}

export function answerRows({ text, answer }: Question, width: number): Row[] {
  return [
    ...hanging([seg(answer ? '✓ ' : '- ', answer ? STYLE.good : STYLE.muted)], text, width, STYLE.muted),
    ...hanging([space(2)], answer || 'skipped', width, answer ? STYLE.plain : STYLE.muted),
  ];
}

function nextRows(model: Model, width: number): Row[] {
  const { view, keymap, link, now } = model;
  const { run, project } = view;
  if (link === 'connecting' || (model.ui.starting && !run)) return [[seg('Starting…', STYLE.muted)]];
  if (run && alertsOf(model).length > 0) {
    return hanging(
      [seg('? ', STYLE.attention)],
      `The supervisor has questions. Press ${keymap.label('run.inbox')} to answer.`,
      width,
    );
  }
  if (run) {
    const planning = project.phase === 'clarify' ? 'looking for what is unclear' : 'making a plan';
    const doing = model.supervised ? 'choosing its first action' : planning;
    return [
      [seg('● ', STYLE.accent), seg(`The supervisor is ${doing}… `), seg(elapsed(run.started_at, now), STYLE.muted)],
    ];
  }
  const failure = project.last_end && project.last_end.kind !== 'paused' && project.last_end.kind !== 'planned';
  const options = `Press ${keymap.label('run.toggle')} to ${model.supervised ? 'set the supervisor to work' : 'have a plan made'}, ${keymap.label('plan.add')} to add a task yourself, or ${keymap.label('run.goal')} to change the goal.`;
  return paragraphs(failure ? prose(project.last_end?.message ?? '', width, STYLE.bad) : [], prose(options, width));
}
