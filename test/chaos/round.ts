/** Runs one plan to its end, killing something again and again on the way. */
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { waitFor } from '../support/wait.ts';

const PATIENCE_MS = 240_000;
/** A third death would rightly fail the task. */
const DEATHS_PER_TASK = 2;

function kill(pid: number) {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
    return false;
  }
}

/** `tally` is shared by all rounds, so that each git call gets its turn before any has a second. */
export function round(arena, dice, edits, tally) {
  const { flags } = arena;
  const deaths: number[] = [];
  const gone = new Set<number>();
  const story: string[] = [];
  /** The last `cloop run`, until it has exited. */
  let foreground = null;
  let surprise = null;

  const until = (probe, what: string) => waitFor(probe, what, PATIENCE_MS);
  const starts = () => arena.journal().split('"run.started"').length;
  const going = () => Boolean(foreground || arena.host());
  const allDone = () => arena.saved().plan.tasks.every(({ status }) => status === 'done');

  function resume() {
    if (going()) return;
    const run = arena.start('run', ...flags);
    foreground = run;
    run.exited.then((code) => {
      foreground = null;
      // The user may get in first with an edit of the plan or a commit, and the next run takes that in.
      const overtaken = /The plan changed as the run ended|with your latest commits|at the same moment/.test(
        run.output(),
      );
      if (code && !overtaken) surprise = `cloop run exited with ${code}:\n${run.output()}`;
    });
  }

  /** Measured in git calls, so that the instants are spread alike on a fast machine and a slow one. */
  async function randomInstant() {
    const calls = arena.gitCalls().length + dice.below(25);
    await until(() => arena.gitCalls().length >= calls || !going(), 'the run to get on');
    await sleep(dice.below(150));
  }

  async function killHost(...others: number[]) {
    const host = foreground?.pid ?? arena.host();
    if (!host) return false;
    for (const pid of others) kill(pid);
    const hit = kill(host);
    await until(() => !going(), 'the host to die');
    return hit;
  }

  async function openWorkbench() {
    const [before, attaching] = [starts(), going()];
    if (attaching) await until(() => arena.host() || !going(), 'the host to listen');
    const app = arena.terminal(attaching ? ['tui'] : ['tui', '--start', ...flags]);
    await app.waitFor(/Task \d/, PATIENCE_MS);
    // With no run to attach to, an open workbench keeps an idle host alive.
    await until(() => attaching || starts() > before || allDone(), 'the workbench to start the run');
    await sleep(dice.below(1000));
    return () => {
      app.kill('SIGKILL');
      return app.exited;
    };
  }

  async function atGitCall(phases: RegExp) {
    resume();
    const mode = arena.way;
    const seen = await until(() => {
      const calls = arena.gitCalls().filter((call) => phases.test(call));
      return (calls.length > 0 || !going()) && calls;
    }, 'a git call');
    const point = tally.leastTried(mode, seen, dice);
    if (!point) return false;

    const [trap, sprung] = ['trap', 'trap.sprung'].map((name) => join(arena.home, name));
    writeFiles(arena.home, { 'trap.new': `${point}\n` });
    renameSync(`${trap}.new`, trap);
    // Some calls are made only in a recovery, or by only one of the tasks.
    const giveUp = arena.saved().counters.landing + (point.includes(' follow ') ? 2 : 1);
    await until(() => !existsSync(trap) || !going() || arena.saved().counters.landing >= giveUp, point);
    try {
      rmSync(trap);
      return false;
    } catch {
      await until(() => existsSync(sprung) && !going(), `the host to die ${point}`);
    }
    rmSync(sprung);
    story.push(`(${point})`);
    tally.hit(mode, point);
    return true;
  }

  /** Each says whether it killed anything. */
  const KILLS = {
    async 'host, at a random instant'() {
      resume();
      await randomInstant();
      return killHost();
    },
    async 'host and its guard'() {
      resume();
      await until(() => liveWorkers().length > 0 || !going(), 'a worker');
      const host = arena.host();
      const guards = arena.processes().filter(({ parent, command }) => parent === host && /cloop-guard/.test(command));
      return guards.length > 0 && killHost(...guards.map(({ pid }) => pid));
    },
    'host, between two steps of a landing': () => atGitCall(/^(commit|follow) /),
    'host, at another git call': () => atGitCall(/^work /),
    async worker() {
      resume();
      const spare = ({ id }) => deaths.filter((each) => each === id).length < DEATHS_PER_TASK;
      await until(() => liveWorkers().some(spare) || !going(), 'a worker');
      await sleep(dice.below(300));
      const worker = liveWorkers().find(spare);
      if (worker) deaths.push(worker.id);
      return Boolean(worker) && kill(worker.pid);
    },
    async workbench() {
      const killWorkbench = await openWorkbench();
      const host = arena.host();
      await killWorkbench();
      if (arena.host() !== host) expect(arena.saved().status, 'the run outlives the workbench').not.toBe('running');
      return true;
    },
    async 'workbench and host'() {
      const killWorkbench = await openWorkbench();
      return (await Promise.all([killWorkbench(), killHost()]))[1];
    },
  };

  function liveWorkers() {
    const started = readdirSync(join(arena.home, 'workers')).map((name) => name.split('.').map(Number));
    const fresh = started.filter(([, pid]) => !gone.has(pid));
    if (fresh.length === 0) return [];
    const live = new Set(arena.processes().map(({ pid }) => pid));
    for (const [, pid] of fresh) if (!live.has(pid)) gone.add(pid);
    return fresh.filter(([, pid]) => live.has(pid)).map(([id, pid]) => ({ id, pid }));
  }

  async function play(wanted: number, user) {
    const landing = 'host, between two steps of a landing';
    const anyInstant = 'host, at a random instant';
    const kinds = [...Object.keys(KILLS), 'worker', ...Array(6).fill(landing)];
    for (let kills = 0; kills < wanted && !allDone() && !surprise; ) {
      if (dice.below(3) === 0) edits.start();
      let kind = dice.pick(kinds);
      if (!(await KILLS[kind]())) {
        kind = anyInstant;
        if (!(await killHost())) continue;
      }
      kills++;
      story.push(kind);
      tally.count(kind);
    }
    await edits.settled();
    await until(() => !going(), 'the run to end');
    await user?.stop();
    if (!surprise && !(allDone() && arena.saved().status === 'complete')) resume();
    await until(() => !going(), 'the last run to end');
    expect(surprise).toBeNull();
  }

  return { play, story };
}
