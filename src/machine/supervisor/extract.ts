import { messageOf } from '../../state/model/common/errors.ts';

export type Extracted = { value: unknown; text: string } | { problem: string };

/**
 * Finds the JSON in a model's reply, fenced or amid prose. Of several objects only the last counts, since a model that
 * shows an example shows it first. Neither an earlier object nor a part of a broken one ever stands in for it.
 */
export function extractJson(reply: string): Extracted {
  let text: string | undefined;
  const opening = /\{\s*"/g;
  for (let match = opening.exec(reply); match; match = opening.exec(reply)) {
    const end = endOfObject(reply, match.index);
    if (end === null) return { problem: 'The JSON was cut off before its end. Keep it shorter.' };
    text = reply.slice(match.index, end);
    opening.lastIndex = end;
  }
  if (text === undefined) return { problem: 'The reply held no JSON object with any field in it.' };
  try {
    return { value: JSON.parse(text), text };
  } catch (error) {
    return { problem: `The JSON is malformed: ${messageOf(error)}.` };
  }
}

function endOfObject(text: string, start: number): number | null {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (char === '"') inString = !inString;
    else if (inString) index += char === '\\' ? 1 : 0;
    else if (char === '{') depth++;
    else if (char === '}' && --depth === 0) return index + 1;
  }
  return null;
}
