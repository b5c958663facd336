import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { CloopProject, plainTasks } from '../support/cloop.mjs';
import { median, megabytes, ms, seconds, timed, times } from '../support/figures.mjs';
import { PeerProject, says } from '../support/peer.mjs';
import { cleanUp, onCleanUp, Place, PRELUDE } from '../support/place.mjs';
import { cpuTime, end, peakMemory } from '../support/processes.mjs';

const PANES = [1, 2, 3, 4, 5];
const FLOODING = PANES.slice(1);
const KEY_GAP_MS = 40;
/** Each key is another CJK character, which nothing else on the screen can be taken for. */
const FIRST_KEY = 0x4e00;
const MEMORY_LIMIT = 250e6;
/** Garbage collection alone moves the peak by about this much. */
const MEMORY_NOISE = 1.05;

/** Pane 1 echoes keys. Each of the others prints the megabyte in `log` so many times, and later nine times that. */
const pane = (size) => `mark $id
if [ $id = 1 ]; then stty raw -echo; exec cat; fi
flood() {
  until [ -e "$HOME/$1" ]; do sleep 0.05; done
  cat $(yes "$HOME/log" | head -$2)
  mark $1-$id
}
flood first ${size}; flood rest ${size * 9}; stay`;

const over = (part) => FLOODING.map((id) => `${part}-${id}`);

function megabyteOf(wrap) {
  let text = '';
  for (let n = 0; text.length < 1e6; n++) {
    const level = `\x1b[${31 + (n % 6)}m${['INFO', 'WARN', 'PASS'][n % 3]}\x1b[0m`;
    const file = `\x1b[1;38;5;${n % 256}msrc/module-${n % 97}/file-${n}.ts\x1b[0m`;
    text += `${wrap(`${level} ${file} compiled in \x1b[2m${n % 1000} ms\x1b[0m with no warnings`)}\n`;
  }
  return text;
}

/** Lets the flood go, and types until it is over. */
async function watchFlood(place, terminal, pids, wrap) {
  let typed = 0;
  const echo = () => {
    const key = String.fromCodePoint(FIRST_KEY + typed++);
    return timed(() => Promise.all([terminal.shows(key), terminal.type(key)]));
  };
  await echo();
  place.write('../home/log', megabyteOf(wrap));
  const before = cpuTime(pids);
  const echoes = [];
  place.write('../home/first', '');
  const wall = await timed(async () => {
    while (!place.hasMarks(...over('first'))) {
      await delay(KEY_GAP_MS);
      echoes.push(await echo());
    }
  });
  return { wall, cpu: cpuTime(pids) - before, echo: median(echoes), memory: peakMemory(pids) };
}

async function inCloop(setting, size, wrap) {
  const project = new CloopProject(setting, plainTasks(PANES.length), pane(size));
  const tui = project.tui('--start', '-j', String(PANES.length));
  await project.untilMarked(...PANES);
  const pids = [tui.pid, project.hostPid()];
  await Promise.all([tui.shows('Typing to #1'), tui.type('\r')]);
  const memoryTenfold = async () => {
    project.write('../home/rest', '');
    await project.untilMarked(...over('rest'));
    return peakMemory(pids);
  };
  return { ...(await watchFlood(project, tui, pids, wrap)), memoryTenfold };
}

async function inTmux(size, wrap) {
  const place = new Place();
  const script = place.write('../home/pane', `${PRELUDE}id=$1\n${pane(size)}\n`);
  const tmux = ['tmux', '-u', '-f', '/dev/null', '-S', join(place.home, 'tmux')];
  place.run(...tmux, 'new-session', '-d', '-x', '200', '-y', '50', script, '1');
  const server = Number(place.run(...tmux, 'display-message', '-p', '#{pid}'));
  onCleanUp(() => end(server));
  for (const id of FLOODING)
    place.run(...tmux, 'split-window', '-d', script, String(id), ';', 'select-layout', 'tiled');
  await place.untilMarked(...PANES);
  const client = place.open(...tmux, 'attach');
  await client.shows('[0]');
  return watchFlood(place, client, [server, client.pid], wrap);
}

/** The peer reads its agent's JSON through a pipe, and runs one worker here. */
async function peerMemory(setting, size) {
  const work = `mark $id; cat $(yes "$HOME/log" | head -${size}); mark done; stay`;
  const peer = new PeerProject(setting, plainTasks(1), work);
  peer.write('../home/log', megabyteOf(says));
  const tui = await peer.working();
  await peer.untilMarked('done');
  return peakMemory([tui.pid]);
}

const cpuOf = (cloop, tmux) => ({
  cloop: `${times(cloop.cpu / tmux.cpu)} (${seconds(cloop.cpu)} in ${seconds(cloop.wall)})`,
  beside: `tmux: ${seconds(tmux.cpu)} in ${seconds(tmux.wall)}`,
});
const echoOf = (cloop, tmux) => ({
  cloop: `${times(cloop.echo / tmux.echo)} (${ms(cloop.echo)})`,
  beside: `tmux: ${ms(tmux.echo)}`,
});

export async function flood(setting) {
  const size = setting.quick ? 5 : 50;
  const tmux = await inTmux(size, String);
  await cleanUp();
  const cloop = await inCloop(setting, size, String);
  const tenfold = await cloop.memoryTenfold();
  await cleanUp();
  const peer = setting.peer && (await peerMemory(setting, size));
  return [
    {
      measure: `Four panes, ${size} MB of coloured output each: CPU`,
      ...cpuOf(cloop, tmux),
      target: '1.25 x tmux',
      met: cloop.cpu / tmux.cpu <= 1.25,
    },
    {
      measure: 'Key to echo in a fifth pane during that flood, median',
      ...echoOf(cloop, tmux),
      target: '2 x tmux',
      met: cloop.echo / tmux.echo <= 2,
    },
    {
      measure: 'Peak memory in that flood, host and TUI together',
      cloop: megabytes(cloop.memory),
      beside: `tmux: ${megabytes(tmux.memory)}${peer ? `; ralph-tui with one worker: ${megabytes(peer)}` : ''}`,
      target: megabytes(MEMORY_LIMIT),
      met: cloop.memory <= MEMORY_LIMIT,
    },
    {
      measure: 'The same at ten times the output',
      cloop: megabytes(tenfold),
      target: 'no more, within 5%',
      met: tenfold <= cloop.memory * MEMORY_NOISE,
    },
  ];
}

/** cloop skips plain lines that would scroll away unseen. A flood that moves the cursor has to be emulated in full. */
export async function redraw(setting) {
  const size = setting.quick ? 5 : 50;
  const moving = (line) => `\x1b[2G${line}`;
  const tmux = await inTmux(size, moving);
  await cleanUp();
  const cloop = await inCloop(setting, size, moving);
  return [
    { measure: 'A flood that moves the cursor in every line: CPU', ...cpuOf(cloop, tmux) },
    { measure: 'Key to echo in that flood, median', ...echoOf(cloop, tmux) },
    { measure: 'Peak memory in that flood', cloop: megabytes(cloop.memory), beside: `tmux: ${megabytes(tmux.memory)}` },
  ];
}
