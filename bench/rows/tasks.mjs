import { CloopProject, INSTANT, plainTasks } from '../support/cloop.mjs';
import { ms, times } from '../support/figures.mjs';
import { againstPeer, PeerProject } from '../support/peer.mjs';

/** The mean gap between one worker's start and the next. */
function perTask(place, count) {
  place.requireCommitted(count);
  const starts = plainTasks(count).map(({ id }) => place.markedAt(id));
  return (Math.max(...starts) - Math.min(...starts)) / (count - 1);
}

/** The project needs one more task than is run, which spares the final checks. */
export function runPerTask(project, count, ...args) {
  project.runSteps(count, ...args);
  project.requireVerified(count);
  return perTask(project, count);
}

function cloopPerTask(setting, count, planned, ...args) {
  return runPerTask(new CloopProject(setting, plainTasks(planned + 1)), count, ...args);
}

function peerPerTask(setting, count) {
  const peer = new PeerProject(setting, plainTasks(count), INSTANT);
  peer.runHeadless();
  return perTask(peer, count);
}

export function tasks(setting) {
  const count = setting.quick ? 15 : 200;
  const cloop = cloopPerTask(setting, count, count);
  const peer = setting.peer && peerPerTask(setting, count);
  const inPlace = cloopPerTask(setting, count, count, '--in-place');
  return [
    {
      measure: `Per task with an instant worker, checked and committed, ${count} tasks`,
      ...againstPeer(2.5, cloop, peer, 'ralph-tui, unchecked'),
    },
    { measure: 'The same with `--in-place`', cloop: peer ? `${times(inPlace / peer)} (${ms(inPlace)})` : ms(inPlace) },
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
