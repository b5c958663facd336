const DAY_MS = 86_400_000;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

const EPOCH = /\|(\d{10})\b/;
const UTC_DATE = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/i;
const WAIT = /(?:resets?|try again|retry)\s+(?:in|after)\s+((?:[\d.]+\s*[a-z]+[\s,]*(?:and\s+)?)+)/;
const UNIT_MS: Record<string, number> = { d: DAY_MS, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const CLOCK = new RegExp(
  [
    String.raw`(?:resets?|try again)\s+(?:at\s+)?`,
    String.raw`(?:(?<weekday>${WEEKDAYS.join('|')})[a-z]*,?\s+)?`,
    String.raw`(?:(?<month>${MONTHS.join('|')})[a-z]*\s+(?<day>\d{1,2})(?:st|nd|rd|th)?,?\s+)?`,
    String.raw`(?:(?<year>\d{4}),?\s+)?(?:at\s+)?`,
    String.raw`(?<hour>\d{1,2})(?::(?<minute>\d\d))?\s*(?<half>am|pm)`,
    String.raw`(?:\s*\((?<zone>[^)]+)\))?`,
  ].join(''),
);

/**
 * When a limit resets, read from words such as `resets May 18, 6am (Europe/Kiev)`, `try again in 2 hours` or
 * `regain access on 2031-01-01 at 00:00 UTC`.
 */
export function resetTime(message: string, now: Date): Date | null {
  const epoch = EPOCH.exec(message)?.[1];
  if (epoch) return new Date(Number(epoch) * 1000);
  const [, day, time] = UTC_DATE.exec(message) ?? [];
  const stated = Date.parse(`${day}T${time}:00Z`);
  if (day && !Number.isNaN(stated)) return new Date(stated);
  const wait = waitIn(message.toLowerCase());
  if (wait > 0) return new Date(now.getTime() + wait);
  const clock = CLOCK.exec(message.toLowerCase())?.groups;
  const offsetAt = clock && offsetsOf(clock.zone);
  if (!clock || !offsetAt) return null;

  // A wall-clock time is represented as the instant at which a UTC clock would show it.
  const hour = (Number(clock.hour) % 12) + (clock.half === 'pm' ? 12 : 0);
  const instantOf = (wall: number): number => wall - offsetAt(wall - offsetAt(wall));
  if (clock.year && clock.month) {
    const date = [Number(clock.year), MONTHS.indexOf(clock.month), Number(clock.day)] as const;
    return new Date(instantOf(Date.UTC(...date, hour, Number(clock.minute ?? 0))));
  }
  const today = new Date(now.getTime() + offsetAt(now.getTime())).setUTCHours(hour, Number(clock.minute ?? 0), 0, 0);
  // No limit lasts longer than a month, so a date further ahead must have just passed.
  for (let days = 0; days <= 32; days++) {
    const wall = today + days * DAY_MS;
    if (!isNamedDay(new Date(wall), clock)) continue;
    const instant = instantOf(wall);
    // During the named minute, the reset is imminent and not a day away.
    if (instant + 60_000 > now.getTime()) return new Date(instant);
  }
  return null;
}

/** The wait that a message names, in ms, or zero if it names none. */
function waitIn(message: string): number {
  const parts = WAIT.exec(message)?.[1]?.matchAll(/(\d{1,6}(?:\.\d+)?)\s*(ms|[dhs]|m(?!o))/g) ?? [];
  return [...parts].reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}

function isNamedDay(wall: Date, { weekday, month, day }: Record<string, string | undefined>): boolean {
  if (month) return MONTHS[wall.getUTCMonth()] === month && wall.getUTCDate() === Number(day);
  return !weekday || WEEKDAYS[wall.getUTCDay()] === weekday;
}

/** Returns a function that gives a zone's UTC offset in ms at an instant (default: local). Null for an unknown zone. */
function offsetsOf(timeZone: string | undefined): ((instant: number) => number) | null {
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (instant) => {
      const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
      return (sign === '-' ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
    };
  } catch {
    return null;
  }
}
