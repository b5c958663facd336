import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { getRequestListener } from '@hono/node-server';
import { codeOf, failed, messageOf } from '../../state/model/common/errors.ts';
import { loadConfig } from '../../state/store/config.ts';
import type { Layout } from '../../state/store/layout.ts';
import { apiRoutes } from './api.ts';
import { createApp } from './app.ts';
import { Credentials, cookieFor } from './credentials.ts';
import { discover, oidcSignIn } from './oidc.ts';
import { pageRoutes } from './pages.ts';
import { keySignIn } from './sign-in.ts';
import { originOf, type Site, type SiteFlags, siteOf } from './site.ts';
import type { Stream } from './stream.ts';

/** The build puts the page beside the command's chunks. */
const PAGE_FOLDER = fileURLToPath(new URL('web', import.meta.url));

export interface DashboardOptions extends SiteFlags {
  warn(message: string): void;
  /** Called when a one-time key has been used, with the address that holds the next key. */
  onNextAddress(address: string): void;
}

export interface Dashboard {
  address: string;
  /** People sign in, so the address holds no key. */
  signIn: boolean;
  /** Stops the server. A run in progress goes on. */
  close(): void;
}

export async function startDashboard(layout: Layout, options: DashboardOptions): Promise<Dashboard> {
  const { config, warnings } = loadConfig(layout);
  for (const warning of warnings) options.warn(warning);
  const wanted = siteOf(options, config.ui, layout.root);
  const page = pageRoutes(PAGE_FOLDER);
  const provider = wanted.oidc && (await discover(wanted.oidc));

  const server = await listen(wanted);
  const site = { ...wanted, port: (server.address() as AddressInfo).port };
  const credentials = new Credentials(layout, site);
  const signIn = provider
    ? oidcSignIn(provider, originOf(site), credentials, cookieFor(site, 'sign-in'))
    : keySignIn(originOf(site), credentials, options.onNextAddress);
  const streams = new Map<string, Stream>();
  const onBug = (error: Error): void => options.warn(`This is a bug in cloop. ${error.stack}`);
  const app = createApp({ site, credentials, signIn, api: apiRoutes(layout, streams), page, onBug });
  // The sign-in library needs the real Response class, which the adapter would replace with its own.
  server.on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  return {
    address: signIn.address(),
    signIn: provider !== null,
    close() {
      for (const stream of streams.values()) stream.close();
      server.close();
      server.closeAllConnections();
    },
  };
}

async function listen({ host, port, tls }: Site): Promise<Server> {
  const server = tls ? createTlsServer({ ...tls, minVersion: 'TLSv1.2' }) : createServer();
  try {
    await once(server.listen(port, host), 'listening');
    return server;
  } catch (error) {
    throw failed(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} is taken. Choose another with --port, or let cloop find one with --port 0.`
        : `Cannot listen on ${host}, port ${port}: ${messageOf(error)}. Check --host and --port.`,
    );
  }
}
