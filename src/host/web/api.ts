import { type Context, Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import type * as z from 'zod';
import { type Command, commandSchema } from '../../machine/protocol.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { describeIssues } from '../../state/model/common/values.ts';
import { paneRequestSchema } from '../../state/model/views/dashboard.ts';
import { statusJson } from '../../state/model/views/status.ts';
import { configuredIn } from '../services/config-reading.ts';
import { type Layout, readProject } from '../services/project.ts';
import { reportIn } from '../services/report.ts';
import { HostLeft } from '../transport/client.ts';
import { connect } from '../transport/connect.ts';
import type { Credential } from './credentials.ts';
import type { Person } from './rights.ts';
import { checkCommand, checkPane, refusal } from './rights.ts';
import { Stream } from './stream.ts';

const MOST_STREAMS_EACH = 32;

export interface SignedIn {
  Variables: { credential: Credential };
}

/** `streams` holds the open event streams, by id. */
export function apiRoutes(layout: Layout, streams: Map<string, Stream>): Hono<SignedIn> {
  const api = new Hono<SignedIn>();

  api.get('/viewer', (c) => c.json({ name: c.var.credential.name, scope: c.var.credential.scope }));

  api.get('/status', (c) => {
    const { project, host_pid } = readProject(layout.folder);
    return c.json(statusJson(project, configuredIn(layout), host_pid));
  });

  api.get('/report', (c) => c.json(reportIn(readProject(layout.folder))));

  api.post('/commands', async (c) => c.json(await send(layout, c.var.credential, await bodyOf(c, commandSchema))));

  api.get('/events', (c) => {
    const { credential } = c.var;
    // Nothing would ever read the stream of a HEAD, or close it.
    if (c.req.method !== 'GET') return c.body(null, 200, { 'Content-Type': 'text/event-stream' });
    if ([...streams.values()].filter((each) => each.credential.id === credential.id).length >= MOST_STREAMS_EACH) {
      throw refusal(429, `You have ${MOST_STREAMS_EACH} event streams open. Close one first.`);
    }
    return streamSSE(c, async (response) => {
      const stream = new Stream(layout, credential);
      streams.set(stream.id, stream);
      response.onAbort(() => stream.close());
      for await (const event of stream.events()) {
        await response.writeSSE({ event: event.type, data: JSON.stringify(event) });
      }
      stream.close();
      streams.delete(stream.id);
    });
  });

  api.post('/streams/:id', async (c) => {
    const request = await bodyOf(c, paneRequestSchema);
    const stream = streams.get(c.req.param('id'));
    if (stream?.credential.id !== c.var.credential.id) throw refusal(404, 'You have no such event stream open.');
    stream.pane(request);
    return c.body(null, 204);
  });

  return api;
}

/** If the host leaves without having taken the command, the next host gets it. */
async function send(layout: Layout, viewer: Person, command: Command): Promise<object> {
  checkCommand(viewer, command);
  // The host gives the project list only to the owner, so that command is sent without a user name. The owner's other
  // commands, such as trust, need the terminal.
  const user = viewer.owner && command.type === 'projects.list' ? undefined : viewer.name;
  for (;;) {
    const { client, close } = await connect(layout, 'detached', user);
    try {
      if ('pane' in command) checkPane(viewer, command.pane, client.view());
      return await client.send(command);
    } catch (error) {
      if (!(error instanceof HostLeft)) throw error;
    } finally {
      await close();
    }
  }
}

async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const body: unknown = await c.req.json().catch(() => {
    throw invalid('The body is not JSON. Send one object, such as {"type": "run.pause"}.');
  });
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw invalid(`${describeIssues(parsed.error)}.`);
  return parsed.data;
}
