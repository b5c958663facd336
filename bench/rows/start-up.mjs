import { CloopProject, INSTANT, plainTasks } from '../support/cloop.mjs';
import { interleaved, ms, timed, times } from '../support/figures.mjs';
import { againstPeer, PeerProject } from '../support/peer.mjs';

const TASKS = plainTasks(100);

const bareNode = (project) => () => timed(() => project.run(process.execPath, '-e', '0'));

function line(measure, { node, cloop, peer }, limit) {
  const shown = (time) => `${times(time / node)} (${ms(time)})`;
  return {
    measure,
    cloop: shown(cloop),
    beside: [`\`node -e 0\`: ${ms(node)}`, peer && `ralph-tui: ${shown(peer)}`].filter(Boolean).join('; '),
    target: `${limit} x Node`,
    met: cloop / node <= limit,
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
  const rounds = setting.quick ? 3 : 7;
  // The round that is not counted makes the workspace.
  const medians = await interleaved(rounds, {
    cloop: () => project.timeToMark('latest', () => project.runSteps(1)),
    peer: peer && (() => peer.timeToMark('latest', () => peer.runHeadless('--iterations', '1', '--force'))),
  });
  project.requireCommitted(rounds + 1);
  project.requireVerified(rounds + 1);
  peer?.requireCommitted(rounds + 1);
  return [
    {
      measure: '`cloop run` up to its first worker, with a workspace that exists, 100 tasks',
      ...againstPeer(1.2, medians.cloop, medians.peer),
    },
  ];
}
