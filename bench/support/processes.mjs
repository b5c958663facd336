import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

/** /proc counts in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;
const PATIENCE_MS = 900_000;

const sum = (values) => values.reduce((total, value) => total + value, 0);

function statFields(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** User and system time of these processes themselves, in ms. */
export function cpuTime(pids) {
  return sum(pids.flatMap((pid) => statFields(pid).slice(11, 13).map(Number))) * TICK_MS;
}

/** The sum of their peaks of resident memory, in bytes. */
export function peakMemory(pids) {
  return sum(pids.map((pid) => Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1]))) * 1024;
}

export async function until(condition, what, patience = PATIENCE_MS) {
  const deadline = Date.now() + patience;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await delay(20);
  }
}

function isAlive(pid) {
  try {
    return statFields(pid)[0] !== 'Z';
  } catch {
    return false;
  }
}

export async function end(pid, signal = 'SIGTERM') {
  try {
    if (isAlive(pid)) process.kill(pid, signal);
    await until(() => !isAlive(pid), `process ${pid} to end`, 5000);
  } catch (error) {
    if (!isAlive(pid)) return;
    if (signal === 'SIGKILL') throw error;
    await end(pid, 'SIGKILL');
  }
}
