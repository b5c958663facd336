import { stripVTControlCharacters } from 'node:util';

// biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it finds
const CONTROLS = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot steer a terminal: no escape sequences, and no controls but newline and tab. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/\r\n?/g, '\n').replace(CONTROLS, '');
}

export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  const line = plainText(text).replace(/\s+/g, ' ').trim();
  return line.length > limit ? `${[...line].slice(0, limit - 1).join('')}…` : line;
}

/** Shortens text by cutting out its middle. It keeps more of the end, where tools report errors. */
export function trimMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit / 4);
  return `${text.slice(0, head)}\n[… ${text.length - limit} characters left out …]\n${text.slice(head - limit)}`;
}

export function slug(text: string): string {
  const words = text.normalize('NFKD').toLowerCase().replace(/\s+/g, '-');
  const safe = words.replace(/[^a-z0-9-]/g, '').replace(/-+/g, '-');
  return safe.replace(/^-/, '').slice(0, 40).replace(/-$/, '') || 'untitled';
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `20,300`. `toLocaleString` would load the locale data, which takes longer than a short command does. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function listSome(items: readonly (string | number)[], limit = 5): string {
  const rest = items.length - limit;
  return rest > 0 ? `${items.slice(0, limit).join(', ')} and ${rest} more` : items.join(', ');
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const pad = (value: number): string => String(value).padStart(2, '0');
  if (minutes === 0) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m${pad(seconds % 60)}s`;
  return `${Math.floor(minutes / 60)}h${pad(minutes % 60)}m`;
}

/** A time as the user's clock shows it, such as `5 Jan, 16:00:00`. */
export function formatTime(time: string): string {
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const clock = { hour: '2-digit', minute: '2-digit', second: '2-digit' } as const;
  return new Date(time).toLocaleString('en-GB', { day: 'numeric', month: 'short', year, ...clock });
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Reads `90s`, `5m` or `1h30m`; a bare number is seconds. Null if it is none of these, or zero. */
export function parseDuration(value: string | number): number | null {
  const text = String(value)
    .replace(/\s/g, '')
    .replace(/^[\d.]+$/, '$&s');
  if (!/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(text)) return null;
  const parts = [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0) || null;
}

const DEADLINE_UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** Reads `30m`, `2h`, `3d`, `1w`, a date (its last second, in UTC) or an RFC 3339 time. Null if it is none of these. */
export function parseDeadline(text: string, now: Date): string | null {
  const [, count, unit = ''] = /^(\d{1,5})\s*([mhdw])$/i.exec(text.trim()) ?? [];
  if (count) return new Date(now.getTime() + Number(count) * (DEADLINE_UNIT_MS[unit.toLowerCase()] ?? 0)).toISOString();
  const [, date, time = 'T23:59:59Z'] = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d.*)?$/.exec(text.trim()) ?? [];
  const parsed = new Date(`${date}${time}`);
  // Date would take 30 February for a day in March.
  const exists = !Number.isNaN(parsed.getTime()) && new Date(`${date}`).toISOString().startsWith(`${date}`);
  return exists ? parsed.toISOString() : null;
}
