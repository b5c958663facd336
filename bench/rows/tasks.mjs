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
function cloopPerTask(setting, count, ...args) {
  const project = new CloopProject(setting, plainTasks(count + 1));
  project.runSteps(count, ...args);
  return perTask(project, count);
}

function peerPerTask(setting, count) {
  const peer = new PeerProject(setting, plainTasks(count), INSTANT);
  peer.runHeadless();
  return perTask(peer, count);
}

export function tasks(setting) {
  const [count, isolated] = setting.quick ? [30, 15] : [200, 50];
  const cloop = cloopPerTask(setting, count);
  const peer = setting.peer && peerPerTask(setting, count);
  return [
    {
      measure: `Per task with an instant worker, checked and committed, ${count} tasks`,
      cloop: peer ? `${times(cloop / peer)} (${ms(cloop)})` : ms(cloop),
      target: '1.5 x the peer',
      ...(peer && { beside: `ralph-tui, unchecked: ${ms(peer)}`, met: cloop / peer <= 1.5 }),
    },
    { measure: `The same in a worktree, ${isolated} tasks`, cloop: ms(cloopPerTask(setting, isolated, '--isolate')) },
  ];
}

export function scale(setting) {
  const [few, many] = setting.quick ? [15, 150] : [100, 1000];
  const [small, large] = [few, many].map((count) => cloopPerTask(setting, count));
  return [
    {
      measure: `Per task at ${many} tasks`,
      cloop: `${times(large / small)} (${ms(large)})`,
      beside: `at ${few} tasks: ${ms(small)}`,
      target: `1.5 x that at ${few}`,
      met: large / small <= 1.5,
    },
  ];
}
