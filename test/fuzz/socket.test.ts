import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeFrame, receive } from '../../src/host/transport/channel.ts';
import {
  clientMessageSchema,
  hostMessageSchema,
  paneInputSchema,
  patchBetween,
} from '../../src/host/transport/messages.ts';
import { newProject } from '../../src/state/model/project.ts';
import { damaged } from './mutations.ts';
import { runs } from './options.ts';

const view = {
  project: newProject({ goal: 'Bake' }, new Date(0)),
  run: null,
  panes: [],
  max_parallel: 1,
  in_place: false,
  host_pid: 1,
};
const SIDES = {
  host: [
    clientMessageSchema,
    { type: 'hello', version: 1, pid: 7, inside: null },
    { type: 'request', id: 1, command: '字' },
  ],
  client: [
    hostMessageSchema,
    { type: 'result', id: 1, value: '字' },
    { type: 'patch', patch: patchBetween(null, view) },
  ],
};

/** Everything that comes of these bytes, when they arrive in reads of this size. */
function heard(schema, bytes: Buffer, size: number) {
  const stream = new PassThrough();
  const messages = [];
  const keep = (message) => messages.push(message);
  return new Promise((resolve) => {
    receive(stream, {
      control: { schema, receive: keep },
      pane: { schema: paneInputSchema, receive: keep },
      closed: (problem) => resolve({ messages, problem }),
    });
    for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
    stream.end();
  });
}

test.for(Object.keys(SIDES))('the %s keeps what came before a damaged frame, however it is split', async (side) => {
  const [schema, ...sound] = SIDES[side];
  const frames = Buffer.concat(sound.map((message) => encodeFrame('control', message)));
  expect(await heard(schema, frames, 1)).toEqual({ messages: sound, problem: null });

  const framed = damaged(sound.map((message) => JSON.stringify(message))).map((text) => {
    const header = Buffer.alloc(5);
    header.writeUInt32BE(Buffer.byteLength(text), 1);
    return Buffer.concat([header, Buffer.from(text)]);
  });
  const property = fc.asyncProperty(
    fc.oneof(framed, fc.uint8Array()),
    fc.integer({ min: 3, max: 200 }),
    async (rest, size) => {
      const bytes = Buffer.concat([frames, rest]);
      const { messages } = await heard(schema, bytes, size);
      expect(messages.slice(0, sound.length)).toEqual(sound);
      expect(messages).toEqual((await heard(schema, bytes, bytes.length)).messages);
    },
  );
  await fc.assert(property, runs(70));
});
