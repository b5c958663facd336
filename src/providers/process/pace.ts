/** A chunk this long shows that the program prints faster than it is read. */
export const FLOOD_CHUNK = 1024;

/**
 * Flow control. Call it after handling a chunk: a source that floods then waits for the next turn of the event loop, so
 * the program behind it blocks on its writes while keys and other panes are served.
 */
export function pace(source: { pause(): unknown; resume(): unknown }, chunk: { length: number }): void {
  if (chunk.length < FLOOD_CHUNK) return;
  source.pause();
  setImmediate(() => source.resume());
}
