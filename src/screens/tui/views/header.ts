import { oneLine } from '../../../state/model/common/text.ts';
import { phaseSchema } from '../../../state/model/project.ts';
import { currentEnd, tally } from '../../../state/model/views/status.ts';
import { elapsed, workersAtOnce } from '../../words.ts';
import { join, type Row, seg, space, spread } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import { hasPlan, hasTasks, isAnswered, pendingCalls, worksInPlace } from '../selectors.ts';
import type { Model } from '../state.ts';
import { knownCost } from './badges.ts';

const PHASES_FROM_WIDTH = 110;

export function headerRow(model: Model): Row {
  const { width } = model.size;
  const name = [seg(' cloop  ', STYLE.heading), seg(oneLine(model.view.project.goal), STYLE.strong)];
  if (model.view.project.goal === '') return name;
  const wide = width >= PHASES_FROM_WIDTH;
  const call = pendingCallRow(model);
  // In a narrow window, a model call replaces the phase (which it implies) and the run's clock.
  const crowded = !wide && call.length > 0;
  const state = crowded ? [] : model.view.run ? phaseRow(model, wide && call.length === 0) : idleState(model);
  const place = model.view.project.beside ? 'BESIDE' : worksInPlace(model) && 'IN PLACE';
  const mark = place ? [seg(place, STYLE.warning)] : [];
  const right = join([mark, state, call, statsRow(model, crowded)], space(3));
  return spread(name, [space(1), ...right, space(1)], width);
}

/** The oldest model call in progress, and how many more there are. */
function pendingCallRow(model: Model): Row {
  const [call, ...more] = pendingCalls(model);
  if (!call) return [];
  const others = more.length > 0 ? ` +${more.length}` : '';
  return [
    seg(`● ${call.purpose}`, STYLE.heading),
    seg(` · ${call.provider} ${elapsed(call.since, model.now)}${others}`, STYLE.muted),
  ];
}

export function progressOf({ view }: Model): string {
  const { done, skipped, total } = tally(view.project.plan.tasks);
  return total === 0 ? '' : `${done}/${total}${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}

function phaseRow({ view }: Model, all: boolean): Row {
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

function idleState(model: Model): Row {
  const { status, totals } = model.view.project;
  const last_end = currentEnd(model.view.project);
  if (model.link === 'lost') return [seg('HOST STOPPED', STYLE.bad)];
  if (status === 'complete') return [seg(isAnswered(model.view.project) ? 'ANSWERED' : 'COMPLETE', STYLE.good)];
  if (status === 'failed') return [seg('FAILED', STYLE.bad)];
  if (last_end?.kind === 'needs_user') return [seg('NEEDS YOU', STYLE.attention)];
  const fresh = last_end?.kind === 'planned' || (!last_end && totals.steps === 0);
  if (fresh && hasPlan(model) && !model.supervised) return [seg('PLAN READY', STYLE.heading)];
  return last_end || hasTasks(model) ? [seg('PAUSED', STYLE.warning)] : [];
}

function statsRow(model: Model, crowded: boolean): Row {
  const { view, now } = model;
  const parts = [
    progressOf(model),
    view.project.queue?.length ? `${view.project.queue.length} queued` : '',
    view.max_parallel > 1 && !crowded ? workersAtOnce(view) : '',
    knownCost(view.project.totals.usage),
    view.run && !crowded ? elapsed(view.run.started_at, now) : '',
  ].filter(Boolean);
  return parts.length > 0 ? [seg(parts.join('  '))] : [];
}
