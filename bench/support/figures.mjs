export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export const ms = (value) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;
export const seconds = (value) => `${(value / 1000).toFixed(1)} s`;
export const times = (ratio) => `${ratio.toFixed(2)} x`;
export const thousands = (count) => count.toLocaleString('en-US');
export const kilobytes = (bytes) => `${thousands(Math.round(bytes / 1e3))} KB`;
export const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;

/** The cells of a line whose ratio has a target. `shown` is cloop's own figure, and `of` names what it is divided by. */
export function against(limit, ratio, shown, of = '') {
  return { cloop: `${times(ratio)} (${shown})`, target: `${limit} x ${of}`.trim(), met: ratio <= limit };
}

export async function timed(action) {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

/** The median of each measurement. They take turns, so that all meet the same load, after a round that warms caches. */
export async function interleaved(rounds, measurements) {
  const entries = Object.entries(measurements).filter(([, measure]) => measure);
  const samples = entries.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, [, measure]] of entries.entries()) samples[index].push(await measure());
  }
  return Object.fromEntries(entries.map(([name], index) => [name, median(samples[index].slice(1))]));
}
