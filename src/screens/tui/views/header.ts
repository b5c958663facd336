import { phaseSchema } from '../../../state/model/project.ts';
import { isSettled } from '../../../state/model/task.ts';
import { oneLine, plural } from '../../../state/model/text.ts';
import { elapsed } from '../../words.ts';
import { join, type Row, seg, space, spread } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import { hasPlan, worksInPlace } from '../selectors.ts';
import type { Model } from '../state.ts';
import { knownCost } from './words.ts';

const PHASES_FROM_WIDTH = 110;

export function headerRow(model: Model): Row {
  const { width } = model.size;
  const name = [seg(' cloop  ', STYLE.heading), seg(oneLine(model.view.project.goal), STYLE.strong)];
  if (model.view.project.goal === '') return name;
  const state = model.view.run ? phases(model, width >= PHASES_FROM_WIDTH) : resting(model);
  const mark = worksInPlace(model) ? [seg('IN PLACE', STYLE.warning)] : [];
  return spread(name, [space(1), ...join([mark, state, figures(model)], space(3)), space(1)], width);
}

export function progressOf({ view }: Model): string {
  const { tasks } = view.project.plan;
  return tasks.length === 0 ? '' : `${tasks.filter(isSettled).length}/${tasks.length}`;
}

function phases({ view }: Model, all: boolean): Row {
  const { loop, phase } = view.project;
  if (loop) {
    const iteration = loop.log.at(-1)?.number;
    const stage = seg((phase === 'verify' ? phase : loop.phase).toUpperCase(), STYLE.heading);
    return iteration ? [stage, seg(`  iteration ${iteration}`, STYLE.muted)] : [stage];
  }
  const current = phaseSchema.options.indexOf(view.project.phase);
  const shown = phaseSchema.options.map((phase, index): Row => {
    if (index === current) return [seg(phase.toUpperCase(), STYLE.heading)];
    if (!all) return [];
    return index < current ? [seg(phase, STYLE.muted), seg(' ✓', STYLE.good)] : [seg(phase, STYLE.muted)];
  });
  return join(shown, space(2));
}

function resting(model: Model): Row {
  const { status, last_end, totals } = model.view.project;
  if (model.link === 'lost') return [seg('HOST STOPPED', STYLE.bad)];
  if (status === 'complete') return [seg('COMPLETE', STYLE.good)];
  if (status === 'failed') return [seg('FAILED', STYLE.bad)];
  if (last_end?.kind === 'needs_user') return [seg('NEEDS YOU', STYLE.attention)];
  const fresh = last_end?.kind === 'planned' || (!last_end && totals.steps === 0);
  if (fresh && hasPlan(model) && !model.supervised) return [seg('PLAN READY', STYLE.heading)];
  return last_end || hasPlan(model) ? [seg('PAUSED', STYLE.warning)] : [];
}

function figures(model: Model): Row {
  const { view, now } = model;
  const parts = [
    progressOf(model),
    view.max_parallel > 1 ? plural(view.max_parallel, 'worker') : '',
    knownCost(view.project.totals.usage),
    view.run ? elapsed(view.run.started_at, now) : '',
  ].filter(Boolean);
  return parts.length > 0 ? [seg(parts.join('  '))] : [];
}
