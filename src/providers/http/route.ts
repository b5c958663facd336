/** Connects one request to its server: directly, or through an HTTP or SOCKS proxy. */
import { lookup as systemLookup } from 'node:dns';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { SocksClient } from 'socks';
import { Agent, buildConnector, Client, type Dispatcher, ProxyAgent } from 'undici';
import { type ProxyServer, withoutBrackets } from './proxy.ts';

const CONNECT_MS = 30_000;
/** undici would hang up after 300 silent seconds, and a model can think for longer. The caller's signal is the limit. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0, pipelining: 0 };

export interface SocketOptions {
  /** Aborting also closes the socket, even one that is still connecting, which would otherwise delay the exit. */
  signal?: AbortSignal;
  lookup?: LookupFunction;
}

/** The connection is closed after the response, so the dispatcher needs no closing. */
export function routeTo(url: URL, proxy: ProxyServer | null, options: SocketOptions): Dispatcher {
  const connect = proxy ? tunnelTo(url, proxy, options) : connector(options);
  return new Agent({
    factory(origin): Dispatcher {
      // Refuse cross-origin redirects, which would forward the body and any API key outside the Authorization header.
      if (origin !== url.origin) throw new Error(`it redirects to another server, ${origin}`);
      if (proxy?.protocol !== 'http:' || url.protocol !== 'http:')
        return new Client(origin, { ...NO_TIMEOUTS, connect });
      // Many proxies open tunnels only to port 443, so plain HTTP is handed to the proxy as it is.
      return new ProxyAgent({
        uri: originOf(proxy),
        headers: credentialsOf(proxy),
        proxyTunnel: false,
        factory: (to) => new Client(to, { ...NO_TIMEOUTS, connect: connector(options) }),
      });
    },
  });
}

/** undici connects again after an aborted request, and that idle socket would keep the process from exiting. */
function connector(options: SocketOptions): buildConnector.connector {
  const connect = buildConnector({ ...options, timeout: CONNECT_MS });
  return (target, done) => {
    if (options.signal?.aborted) queueMicrotask(() => done(new Error('the request was aborted'), null));
    else connect(target, done);
  };
}

/** Replaces ProxyAgent's tunnel, which reconnects for ever to a proxy that hangs up. */
function tunnelTo(url: URL, proxy: ProxyServer, options: SocketOptions): buildConnector.connector {
  const port = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
  const open = proxy.protocol.startsWith('socks') ? socksTunnel : httpTunnel;
  return (target, done) => {
    open(proxy, url.hostname, port, options)
      .then((httpSocket) => {
        if (url.protocol === 'https:') connector(options)({ ...target, httpSocket }, done);
        else done(null, httpSocket);
      })
      // Wrap the error, since undici retries one that has its own "socket closed" code.
      .catch((cause: unknown) => done(new Error('no tunnel', { cause }), null));
  };
}

async function httpTunnel(proxy: ProxyServer, hostname: string, port: number, options: SocketOptions): Promise<Socket> {
  const path = `${hostname}:${port}`;
  const client = new Client(originOf(proxy), {
    // undici would check an https proxy's certificate against the Host header, which names the server behind it.
    connect: (target, done) => connector(options)({ ...target, servername: undefined }, done),
    headersTimeout: CONNECT_MS,
  });
  const { statusCode, socket } = await client.connect({ path, headers: { host: path, ...credentialsOf(proxy) } });
  if (statusCode >= 200 && statusCode < 300) return socket as Socket;
  socket.on('error', () => {}).destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}

async function socksTunnel(
  proxy: ProxyServer,
  hostname: string,
  port: number,
  options: SocketOptions,
): Promise<Socket> {
  const type = proxy.protocol.startsWith('socks4') ? 4 : 5;
  const name = withoutBrackets(hostname);
  const proxyResolves = proxy.protocol === 'socks4a:' || proxy.protocol === 'socks5h:';
  const server = { host: withoutBrackets(proxy.hostname), port: proxy.port };
  const existing_socket = await new Promise<Socket>((resolve, reject) => {
    const target = { protocol: 'http:', hostname: server.host, port: String(server.port) };
    connector(options)(target, (error, socket) => (error ? reject(error) : resolve(socket)));
  });
  try {
    const { socket } = await SocksClient.createConnection({
      command: 'connect',
      proxy: { ...server, type, userId: proxy.username, password: proxy.password },
      destination: { host: proxyResolves || isIP(name) ? name : await addressOf(name, options), port },
      timeout: CONNECT_MS,
      existing_socket,
    });
    return socket;
  } catch (error) {
    existing_socket.destroy();
    throw error;
  }
}

/** Resolves a name, preferring IPv4, which is all that SOCKS 4 supports. */
function addressOf(name: string, { lookup = systemLookup }: SocketOptions): Promise<string> {
  return new Promise((resolve, reject) => {
    lookup(name, { all: true }, (error, found) => {
      if (error) reject(error);
      else if (typeof found === 'string') resolve(found);
      else resolve((found.find(({ family }) => family === 4) ?? found[0])?.address ?? name);
    });
  });
}

function originOf({ protocol, hostname, port }: ProxyServer): string {
  return `${protocol}//${hostname}:${port}`;
}

function credentialsOf({ username, password }: ProxyServer): Record<string, string> {
  if (!username && !password) return {};
  return { 'proxy-authorization': `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` };
}
