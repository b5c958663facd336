/** What the campaign has done so far. */
export function tally() {
  const kills = new Map<string, number>();
  const tried = new Map<string, number>();
  const hit = new Set<string>();
  const add = (counts: Map<string, number>, key: string) => counts.set(key, (counts.get(key) ?? 0) + 1);
  const total = () => [...kills.values()].reduce((sum, count) => sum + count, 0);

  return {
    total,
    count: (kind: string) => add(kills, kind),
    hit: (mode: string, point: string) => hit.add(`${mode}: ${point}`),
    /** Before or after one of these git calls: a point at which a kill has been tried least often. */
    leastTried(mode: string, calls: string[], dice) {
      const points = [...new Set(calls)].sort().flatMap((call) => [`before ${call}`, `after ${call}`]);
      const tries = (point: string) => tried.get(`${mode}: ${point}`) ?? 0;
      const fewest = Math.min(...points.map(tries));
      const point = dice.pick(points.filter((each) => tries(each) === fewest));
      if (point) add(tried, `${mode}: ${point}`);
      return point;
    },
    report() {
      const ofLandings = (points) => [...points].filter((point) => !point.includes(' work '));
      const missed = ofLandings(tried.keys()).filter((point) => !hit.has(point));
      return [
        ...[...kills, ['kills in all', total()]].map(([kind, count]) => `${String(count).padStart(5)}  ${kind}`),
        `Different points of a landing that were hit: ${ofLandings(hit).length}`,
        ...(missed.length > 0 ? [`Tried, but not reached in time: ${missed.join(', ')}`] : []),
      ].join('\n');
    },
  };
}
