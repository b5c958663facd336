/** Stands in for `node:util` in the page, which `state/model/common/text.ts` imports. */

// biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are what it finds
const SEQUENCES = /(?:\u001b\[|\u009b)[0-?]*[ -/]*[@-~]|\u001b\][^\u0007\u001b]*(?:\u0007|\u001b\\)/g;

export function stripVTControlCharacters(text: string): string {
  return text.replace(SEQUENCES, '');
}
