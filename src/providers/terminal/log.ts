import type { Redactor } from '../../state/model/config/redact.ts';
import type { Line } from './cells.ts';

const LOG_BYTES = 256 * 1024;

/** Joins lines, which are given last first, into a log. The oldest are dropped to fit the size limit. */
export function logOf(lines: Iterable<Line>, redactor: Redactor, most = Number.POSITIVE_INFINITY): Line {
  const kept: Line[] = [];
  let room = LOG_BYTES;
  for (const line of lines) {
    if (kept.length >= most) break;
    const safe = redacted(line, redactor);
    const bytes = Buffer.byteLength(safe.styled) + 1;
    if (bytes > room) {
      // A code unit takes at most three bytes.
      if (room > LOG_BYTES / 2) kept.push(plain(safe.text.slice(-Math.floor((room - 1) / 3))));
      break;
    }
    kept.push(safe);
    room -= bytes;
  }
  kept.reverse();
  return { styled: kept.map((line) => line.styled).join('\n'), text: kept.map((line) => line.text).join('\n') };
}

/** Redacts again: a secret that colours or cursor moves split in the stream is whole on the screen. */
function redacted(line: Line, redactor: Redactor): Line {
  const text = redactor.text(line.text);
  return text === line.text ? line : plain(text);
}

function plain(text: string): Line {
  return { styled: text, text };
}
