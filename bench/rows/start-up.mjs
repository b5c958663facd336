import { CloopProject, INSTANT, plainTasks } from '../support/cloop.mjs';
import { interleaved, ms, timed, times } from '../support/figures.mjs';
import { PeerProject } from '../support/peer.mjs';

const TASKS = plainTasks(100);

const bareNode = (project) => () => timed(() => project.run(process.execPath, '-e', '0'));

function line(measure, { node, cloop, peer }, limit) {
  const shown = (time) => `${times(time / node)} (${ms(time)})`;
  return {
    measure,
    cloop: shown(cloop),
    beside: [`\`node -e 0\`: ${ms(node)}`, peer && `ralph-tui: ${shown(peer)}`].filter(Boolean).join('; '),
    ...(limit && { target: `${limit} x Node`, met: cloop / node <= limit }),
  };
}

export async function status(setting) {
  const project = new CloopProject(setting, TASKS);
  const peer = setting.peer && new PeerProject(setting, TASKS, INSTANT);
  // Without a session, the peer would have no status to read.
  peer?.runHeadless('--iterations', '1');
  const medians = await interleaved(setting.quick ? 5 : 11, {
    node: bareNode(project),
    cloop: () => timed(() => project.cloop('status')),
    // Its exit code says how far the work is.
    peer: peer && (() => timed(() => peer.run('sh', '-c', 'ralph-tui status; [ $? -le 1 ]'))),
  });
  return [line('`cloop status`, 100 tasks', medians, 2.5)];
}

export async function frame(setting) {
  const project = new CloopProject(setting, TASKS);
  const peer = setting.peer && new PeerProject(setting, TASKS, INSTANT);
  const firstFrame = (place) => async () => {
    const started = performance.now();
    const tui = place.tui();
    await tui.shows('Chore-1');
    const time = performance.now() - started;
    await tui.close();
    await place.endHost?.();
    return time;
  };
  const medians = await interleaved(setting.quick ? 3 : 7, {
    node: bareNode(project),
    cloop: firstFrame(project),
    peer: peer && firstFrame(peer),
  });
  return [line('First TUI frame with the plan on it, 100 tasks', medians, 5)];
}

export async function start(setting) {
  const worker = `${INSTANT}; mark latest`;
  const project = new CloopProject(setting, TASKS, worker);
  const peer = setting.peer && new PeerProject(setting, TASKS, worker);
  const untilWorker = (place, run) => () => {
    const started = Date.now();
    run();
    return place.markedAt('latest') - started;
  };
  const medians = await interleaved(setting.quick ? 3 : 5, {
    node: bareNode(project),
    cloop: untilWorker(project, () => project.runSteps(1)),
    peer: peer && untilWorker(peer, () => peer.runHeadless('--iterations', '1', '--force')),
  });
  return [line('`cloop run` up to its first worker, 100 tasks', medians)];
}
