import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A webhook's receiver on loopback. `status` gets the number of the request, and null never answers it. */
export async function receiver(status = (_count: number): number | null => 200) {
  const got = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const code = status(got.push({ headers: request.headers, body, json: JSON.parse(body) }));
    if (code !== null) response.writeHead(code, { 'Retry-After': '0.01', Location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { got, url: `http://127.0.0.1:${server.address().port}/hook` };
}
