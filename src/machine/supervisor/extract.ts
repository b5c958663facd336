export interface Extracted {
  /** The top-level JSON objects in the text, in order. */
  objects: unknown[];
  /** The text ends inside one. */
  cutOff: boolean;
}

/** Finds the JSON in a model's reply, fenced or amid prose. Never takes a part of a broken object for the whole. */
export function extractJson(text: string): Extracted {
  const objects: unknown[] = [];
  const opening = /\{\s*["}]/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = endOfObject(text, match.index);
    if (end === null) return { objects, cutOff: true };
    try {
      objects.push(JSON.parse(text.slice(match.index, end)));
    } catch {
      // Braces in prose, or malformed JSON: either way it is not the reply.
    }
    opening.lastIndex = end;
  }
  return { objects, cutOff: false };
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
