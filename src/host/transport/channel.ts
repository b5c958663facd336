import type { Duplex } from 'node:stream';
import type * as z from 'zod';
import { messageOf } from '../../state/model/common/errors.ts';
import { describeIssues } from '../../state/model/common/values.ts';

/*
 * A frame is one byte for its track, four for its length, and that many bytes of JSON. What flows to and from panes has
 * a track of its own, so that it can be thinned out for a slow reader while no control message is ever dropped.
 */
const TRACKS = ['control', 'pane'] as const;
export type Track = (typeof TRACKS)[number];

const HEADER = 5;
const LARGEST_FRAME = 64 * 1024 * 1024;

export function encodeFrame(track: Track, message: unknown): Buffer {
  const body = Buffer.from(JSON.stringify(message));
  const header = Buffer.alloc(HEADER);
  header.writeUInt8(TRACKS.indexOf(track));
  header.writeUInt32BE(body.length, 1);
  return Buffer.concat([header, body]);
}

/** Cuts a stream of bytes into frames. It throws on bytes that are not this protocol. */
export class FrameReader {
  #chunks: Buffer[] = [];
  #length = 0;
  #needed = HEADER;

  *push(chunk: Buffer): Generator<{ track: Track; message: unknown }> {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    while (this.#length >= this.#needed) {
      const bytes = this.#chunks.length === 1 && this.#chunks[0] ? this.#chunks[0] : Buffer.concat(this.#chunks);
      const track = TRACKS[bytes.readUInt8()];
      const end = HEADER + bytes.readUInt32BE(1);
      if (!track || end > LARGEST_FRAME) throw new Error("these bytes are not cloop's protocol");
      const complete = bytes.length >= end;
      this.#chunks = [complete ? bytes.subarray(end) : bytes];
      this.#length -= complete ? end : 0;
      this.#needed = complete ? HEADER : end;
      if (complete) yield { track, message: JSON.parse(bytes.toString('utf8', HEADER, end)) };
    }
  }
}

export interface Receiver<Control, Pane> {
  control: { schema: z.ZodType<Control>; receive(message: Control): void };
  pane: { schema: z.ZodType<Pane>; receive(message: Pane): void };
  /** Called once. `problem` is set if the cause was an invalid message. */
  closed(problem: string | null): void;
}

/** Hands each valid message on a stream to its track's receiver, and hangs up at the first that is not. */
export function receive<Control, Pane>(stream: Duplex, receiver: Receiver<Control, Pane>): void {
  const reader = new FrameReader();
  let problem: string | null = null;
  const deliver = <T>(
    { schema, receive }: { schema: z.ZodType<T>; receive(message: T): void },
    message: unknown,
  ): (() => void) => {
    const parsed = schema.safeParse(message);
    if (!parsed.success) throw new Error(describeIssues(parsed.error));
    return () => receive(parsed.data);
  };
  stream.on('data', (chunk: Buffer) => {
    const deliveries: (() => void)[] = [];
    try {
      for (const { track, message } of reader.push(chunk)) {
        deliveries.push(track === 'control' ? deliver(receiver.control, message) : deliver(receiver.pane, message));
      }
    } catch (error) {
      problem = messageOf(error);
      stream.destroy();
    }
    for (const delivery of deliveries) delivery();
  });
  stream.on('end', () => stream.destroy());
  // A peer that vanishes is reported by `close`, which always follows.
  stream.on('error', () => {});
  stream.once('close', () => receiver.closed(problem));
}
