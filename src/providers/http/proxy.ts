/** Which proxy the environment names for an address, by curl's rules. */
import { BlockList, isIP } from 'node:net';
import { unescape as unescapeUrl } from 'node:querystring';

const PROTOCOLS = ['http:', 'https:', 'socks4:', 'socks4a:', 'socks5:', 'socks5h:'];

export interface ProxyServer {
  protocol: string;
  /** An IPv6 address is in brackets, as in a URL. */
  hostname: string;
  port: number;
  username: string;
  password: string;
}

/** Null for a direct connection. Throws for a value that cannot be used, so that nothing bypasses the proxy by mistake. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): ProxyServer | null {
  // curl ignores upper-case HTTP_PROXY because a request can set it for a CGI script. cloop is not one, so it reads
  // both cases.
  const firstSet = (...names: string[]): string | undefined =>
    names.flatMap((name) => [name, name.toUpperCase()]).find((name) => env[name]?.trim());
  const variable = firstSet(`${url.protocol.slice(0, -1)}_proxy`, 'all_proxy');
  if (!variable) return null;
  const exceptions = env[firstSet('no_proxy') ?? 'no_proxy'] ?? '';
  if (exceptions.split(/[\s,]+/).some((entry) => covers(entry.toLowerCase(), url))) return null;
  const proxy = parse(env[variable]?.trim() ?? '');
  // The value may hold a password, so it is not shown.
  if (!proxy) throw new Error(`${variable} is not the address of an http, https or SOCKS proxy`);
  return proxy;
}

export function withoutBrackets(hostname: string): string {
  return hostname.replace(/^\[(.*)\]$/, '$1');
}

/** Whether the address is this machine's own. */
export function isLocal(url: URL): boolean {
  return ['localhost', '127.0.0.0/8', '0.0.0.0', '::1', '::'].some((entry) => covers(entry, url));
}

function parse(value: string): ProxyServer | null {
  const address = value.includes('://') ? value : `http://${value}`;
  try {
    const { protocol, hostname, username, password } = new URL(address);
    if (!PROTOCOLS.includes(protocol) || !hostname) return null;
    // Parse again with a scheme that has no default port, since URL drops an explicit :80 from an http address.
    const { port } = new URL(address.replace(/^\w+/, 'proxy'));
    return {
      protocol,
      hostname,
      port: Number(port) || (protocol === 'https:' ? 443 : 1080),
      username: unescapeUrl(username),
      password: unescapeUrl(password),
    };
  } catch {
    return null;
  }
}

/**
 * Whether a NO_PROXY entry matches: `*`, a domain with its subdomains, an IP address or a CIDR range. Names are never
 * resolved.
 */
function covers(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, pattern = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const host = withoutBrackets(url.hostname).replace(/\.$/, '');
  if (isIP(host)) return inRange(host, withoutBrackets(pattern));
  const domain = pattern.replace(/^\*?\.|\.$/g, '');
  return domain !== '' && (host === domain || host.endsWith(`.${domain}`));
}

function inRange(address: string, range: string): boolean {
  const [family, length] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [network = '', bits = String(length)] = range.split('/');
  if (isIP(network) !== isIP(address) || !/^\d+$/.test(bits) || Number(bits) > length) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}
