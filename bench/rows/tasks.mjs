import { CloopProject, INSTANT, plainTasks } from '../support/cloop.mjs';
import { ms, times } from '../support/figures.mjs';
import { PeerProject } from '../support/peer.mjs';

/** The mean gap between one worker's start and the next. */
function perTask(place, count) {
  place.requireCommitted(count);
  const starts = plainTasks(count).map(({ id }) => place.markedAt(id));
  return (Math.max(...starts) - Math.min(...starts)) / (count - 1);
}

/** One more task is planned than run, which spares the final checks. */
function cloopPerTask(setting, count, planned, ...args) {
  const project = new CloopProject(setting, plainTasks(planned + 1));
  project.runSteps(count, ...args);
  return perTask(project, count);
}

function peerPerTask(setting, count) {
  const peer = new PeerProject(setting, plainTasks(count), INSTANT);
  peer.runHeadless();
  return perTask(peer, count);
}

export function tasks(setting) {
  const [count, inPlace] = setting.quick ? [30, 15] : [200, 50];
  const cloop = cloopPerTask(setting, count, count);
  const peer = setting.peer && peerPerTask(setting, count);
  return [
    {
      measure: `Per task with an instant worker, checked and committed, ${count} tasks`,
      cloop: peer ? `${times(cloop / peer)} (${ms(cloop)})` : ms(cloop),
      target: '1.5 x the peer',
      ...(peer && { beside: `ralph-tui, unchecked: ${ms(peer)}`, met: cloop / peer <= 1.5 }),
    },
    {
      measure: `The same in place, ${inPlace} tasks`,
      cloop: ms(cloopPerTask(setting, inPlace, inPlace, '--in-place')),
    },
  ];
}

/** Runs `count` tasks of a large plan, and compares them with all of a plan a tenth its size, run before and after. */
function growth(setting, count, planned) {
  const few = planned / 10;
  const before = cloopPerTask(setting, few, few);
  const large = cloopPerTask(setting, count, planned);
  const small = (before + cloopPerTask(setting, few, few)) / 2;
  return [
    {
      measure: `Per task in a plan of ${planned}, over ${count < planned ? `its first ${count}` : 'all of it'}`,
      cloop: `${times(large / small)} (${ms(large)})`,
      beside: `in a plan of ${few}: ${ms(small)}`,
      target: `1.5 x that at ${few}`,
      met: large / small <= 1.5,
    },
  ];
}

export const scale = (setting) => (setting.quick ? growth(setting, 15, 150) : growth(setting, 100, 1000));
export const marathon = (setting) => (setting.quick ? growth(setting, 150, 150) : growth(setting, 1000, 1000));
