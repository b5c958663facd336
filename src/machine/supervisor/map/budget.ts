/** Fitting text into a number of characters. */

/** Truncates between words if possible, because the redactor would not recognise half a secret. */
export function clip(text: string, room: number): string {
  if (text.length <= room) return text;
  const start = text.slice(0, room);
  const end = Math.max(start.lastIndexOf(' '), start.lastIndexOf('\n'));
  return `${end > room / 2 ? start.slice(0, end) : start} […]`;
}

/** Joins as many leading items as fit in `room` characters, followed by a count of the rest. */
export function listWithin(items: readonly string[], room: number, separator = ', '): string {
  const shown: string[] = [];
  let left = room;
  for (const item of items) {
    left -= item.length + separator.length;
    if (left < 0) break;
    shown.push(item);
  }
  const more = items.length - shown.length;
  return [...shown, ...(more > 0 ? [`+${more} more`] : [])].join(separator);
}
