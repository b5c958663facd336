import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { listApiModels } from '../../../src/providers/agents/supervisors.ts';
import { proxiedFetch } from '../../../src/providers/http/client.ts';
import { send } from '../../../src/providers/webhooks/send.ts';
import { configSchema } from '../../../src/state/model/config/config.ts';
import { setEnv } from '../../support/agents.ts';
import { chatReply, serve, workWith } from '../../support/scripted-api.ts';

const answering = (id: string) => serve(() => ({ status: 200, body: { data: [{ id }] } }));
const basic = (login: string) => `Basic ${Buffer.from(login).toString('base64')}`;
const secure = (url: string) => url.replace('http:', 'https:');

async function listen(onConnection) {
  const server = createServer((socket) => onConnection(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { server, address: `127.0.0.1:${server.address().port}` };
}

test.each([
  ['anthropic', 'proxy'],
  ['openai', 'proxy'],
  ['ollama', 'server'],
])("%s on this machine lists the %s's models", async (backend, asked) => {
  const [server, proxy] = [await answering('server'), await answering('proxy')];
  setEnv({ http_proxy: proxy.url });
  const config = configSchema.parse({ [backend]: { base_url: server.url } });
  expect(await listApiModels(config, backend, () => undefined)).toEqual([asked]);
});

test("a worker's requests go to the proxy, with its password", async () => {
  const proxy = await serve(() => chatReply({ content: 'Proxied.' }));
  setEnv({ HTTP_PROXY: proxy.url.replace('http://', 'me:p%40ss@') });
  const { result, config } = await workWith('openai', {}, chatReply({ content: 'Direct.' }));
  expect(result.ending.text).toBe('Proxied.');
  expect(proxy.requests).toMatchObject([
    { path: `${config.openai.base_url}/chat/completions`, headers: { 'proxy-authorization': basic('me:p@ss') } },
  ]);
});

test('a webhook goes through the proxy unless it is excepted, with the login in its address', async () => {
  const [server, proxy] = [await answering('server'), await answering('proxy')];
  const post = { url: `${server.url.replace('//', '//me:p%40ss@')}/hook`, headers: {}, body: '{}' };
  setEnv({ ALL_PROXY: proxy.url });
  expect(await send(post)).toEqual({ delivered: true });
  setEnv({ no_proxy: '127.0.0.0/8' });
  expect(await send(post)).toEqual({ delivered: true });
  const headers = { authorization: basic('me:p@ss') };
  expect(proxy.requests).toMatchObject([{ path: `${server.url}/hook`, headers }]);
  expect(server.requests).toMatchObject([{ path: '/hook', headers }]);
});

test.each([
  ['refuses', 'HTTP/1.1 407 No\r\n\r\n', 'the proxy answered 407'],
  ['hangs up', '', 'other side closed'],
])('a proxy that %s is asked for a tunnel once, and named', async (_, answer, cause) => {
  const [server, proxy] = [await answering('server'), await answering('proxy')];
  const asked = [];
  proxy.server.on('connect', (request, socket) => {
    asked.push([request.url, request.headers['proxy-authorization']]);
    socket.end(answer);
  });
  setEnv({ HTTPS_PROXY: proxy.url.replace('//', '//me:secret@') });
  await expect(proxiedFetch(secure(server.url))).rejects.toThrow(
    `${cause}, through the proxy at ${new URL(proxy.url).host}`,
  );
  expect(asked).toEqual([[new URL(server.url).host, basic('me:secret')]]);
});

test('a SOCKS proxy is given the name, and carries the request', async () => {
  const server = await answering('server');
  const { port } = new URL(server.url);
  let name = '';
  const proxy = await listen(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, 'data');
    name = request.subarray(5, -2).toString();
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    socket.pipe(connect(Number(port), '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  setEnv({ ALL_PROXY: `socks5h://${proxy.address}` });
  expect(await (await proxiedFetch(`http://localhost:${port}`)).json()).toEqual({ data: [{ id: 'server' }] });
  expect(name).toBe('localhost');
});

test.each([false, true])('an abort closes a half-made connection (proxy: %s)', async (proxied) => {
  const silent = await listen((socket) => socket.resume());
  if (proxied) setEnv({ https_proxy: silent.address });
  const stopper = new AbortController();
  const response = proxiedFetch(`https://${silent.address}`, { signal: stopper.signal });
  const [socket] = await once(silent.server, 'connection');
  const closed = new Promise((resolve) => socket.on('close', resolve));
  stopper.abort();
  await expect(response).rejects.toThrow('aborted');
  await closed;
});

test.each([false, true])('a request that is aborted is not connected again (proxy: %s)', async (proxied) => {
  const sockets = [];
  const silent = await listen((socket) => sockets.push(socket.resume()));
  if (proxied) setEnv({ http_proxy: silent.address });
  const stopper = new AbortController();
  const delivery = send({ url: `http://${silent.address}`, headers: {}, body: '{}' }, stopper.signal);
  const [first] = await once(silent.server, 'connection');
  await once(first, 'data');
  const closed = new Promise((resolve) => first.on('close', resolve));
  stopper.abort();
  await Promise.all([delivery, closed]);
  // Connections are accepted in order, so any other has arrived before this one.
  const last = connect(silent.server.address().port, '127.0.0.1').resume().end();
  await once(last, 'close');
  expect(sockets).toHaveLength(2);
});

test('a redirect is followed on the same server, and takes no key to another', async () => {
  const other = await answering('other');
  const moved = (location: string) => ({ status: 307, body: '', headers: { location } });
  const server = await serve(({ path }) => moved(path === '/old' ? '/new' : other.url));
  await expect(proxiedFetch(`${server.url}/old`, { headers: { 'x-api-key': 'made-up' } })).rejects.toThrow(
    `redirects to another server, ${other.url}`,
  );
  expect([server.requests.map(({ path }) => path), other.requests]).toEqual([['/old', '/new'], []]);
});

test.each([false, true])('undici sets no time limit of its own on a reply (proxy: %s)', async (proxied) => {
  const server = await answering('server');
  if (proxied) setEnv({ http_proxy: server.url });
  // Waiting out the 300 seconds would take too long, so the limits are read from the connection.
  const limits = [];
  const own = (object, name) => object[Object.getOwnPropertySymbols(object).find((key) => key.description === name)];
  const note = ({ request, socket }) => {
    const client = own(socket, 'client');
    limits.push(
      request.headersTimeout ?? own(client, 'headers timeout'),
      request.bodyTimeout ?? own(client, 'body timeout'),
    );
  };
  subscribe('undici:client:sendHeaders', note);
  onTestFinished(() => void unsubscribe('undici:client:sendHeaders', note));
  await (await proxiedFetch(server.url)).text();
  expect(limits).toEqual([0, 0]);
});
