import { closeSync, type FSWatcher, openSync, readSync, watch } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { eventOn, Lines } from '../clis/json-lines.ts';

/** The same for every attempt, because a CLI may ask the user to approve each new hook command. */
export const HOOK_COMMAND = '{ cat; echo; } >> "$CLOOP_HOOK_FILE"';

/** The file to which `HOOK_COMMAND` appends an agent's hook events, one a line. */
export class HookFile {
  readonly env: Record<string, string>;
  private readonly fd: number;
  private readonly watcher: FSWatcher | null;
  private readonly buffer = Buffer.alloc(65_536);
  private readonly decoder = new StringDecoder();
  private readonly lines = new Lines();

  constructor(path: string, onChange: () => void) {
    this.env = { CLOOP_HOOK_FILE: path };
    this.fd = openSync(path, 'w+', 0o600);
    this.watcher = tryWatch(path, onChange);
  }

  /** The events since the last call. */
  read(): unknown[] {
    const events: unknown[] = [];
    for (let size = readSync(this.fd, this.buffer); size > 0; size = readSync(this.fd, this.buffer)) {
      events.push(...this.lines.push(this.decoder.write(this.buffer.subarray(0, size))).map(eventOn));
    }
    return events;
  }

  close(): void {
    this.watcher?.close();
    closeSync(this.fd);
  }
}

/** A system can run out of watches. The file is also read at each state report, which is then enough. */
function tryWatch(path: string, onChange: () => void): FSWatcher | null {
  try {
    return watch(path, onChange).on('error', onChange);
  } catch {
    return null;
  }
}
