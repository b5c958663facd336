const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** Reads `30m`, `2h`, `3d`, `1w`, a date (its last second, in UTC) or an RFC 3339 time. Null if it is none of these. */
export function parseDeadline(text: string, now: Date): string | null {
  const [, count, unit = ''] = /^(\d{1,5})\s*([mhdw])$/i.exec(text.trim()) ?? [];
  if (count) return new Date(now.getTime() + Number(count) * (UNIT_MS[unit.toLowerCase()] ?? 0)).toISOString();
  const [, date, time = 'T23:59:59Z'] = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d.*)?$/.exec(text.trim()) ?? [];
  const parsed = new Date(`${date}${time}`);
  // Date would take 30 February for a day in March.
  const exists = !Number.isNaN(parsed.getTime()) && new Date(`${date}`).toISOString().startsWith(`${date}`);
  return exists ? parsed.toISOString() : null;
}
