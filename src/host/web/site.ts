/** Where and how the dashboard listens, and which of those ways are refused. */
import { isIPv4, isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { invalid, messageOf } from '../../state/model/common/errors.ts';
import type { OidcConfig, UiConfig } from '../../state/model/config/ui.ts';
import { readBytes } from '../../state/store/disk.ts';

export const CALLBACK_PATH = '/auth/callback';

export interface SiteFlags {
  host: string;
  port: number;
  tlsCert?: string;
  tlsKey?: string;
}

export interface Site {
  host: string;
  port: number;
  tls: { cert: Buffer; key: Buffer } | null;
  oidc: OidcConfig | null;
}

export function siteOf(flags: SiteFlags, config: UiConfig, root: string): Site {
  const fileOf = (flag: string | undefined, key: string): string => (flag ? resolve(flag) : key && resolve(root, key));
  const site: Site = {
    host: unbracketed(flags.host),
    port: flags.port,
    tls: readTls(fileOf(flags.tlsCert, config.tls.cert_file), fileOf(flags.tlsKey, config.tls.key_file)),
    oidc: config.oidc.enabled ? checkedOidc(config.oidc) : null,
  };
  if (!isLoopback(site.host)) refuseIfExposed(site);
  return site;
}

/** The address that people open. */
export function originOf({ host, port, tls, oidc }: Site): string {
  const own = `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return new URL(oidc?.redirect_url || own).origin;
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || unbracketed(host) === '::1' || (isIPv4(host) && host.startsWith('127.'));
}

function unbracketed(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}

function refuseIfExposed({ host, tls, oidc }: Site): void {
  const missing = [tls ? [] : 'TLS (--tls-cert and --tls-key, or ui.tls)', oidc ? [] : 'sign-in (ui.oidc)'].flat();
  if (missing.length > 0) {
    throw invalid(
      `Refused to listen on "${host}": the dashboard can run commands on this machine, so beyond loopback it needs both TLS and sign-in. Set up ${missing.join(' and ')}, or leave out --host and forward the port with ssh -L.`,
    );
  }
  if (!oidc?.redirect_url.startsWith('https:')) {
    throw invalid(
      `Beyond loopback, ui.oidc.redirect_url has to give the dashboard's https address, such as https://cloop.example.com:8080${CALLBACK_PATH}`,
    );
  }
}

function readTls(certFile: string, keyFile: string): Site['tls'] {
  if (!certFile && !keyFile) return null;
  if (!certFile || !keyFile) {
    throw invalid(
      'TLS needs a certificate and its key. Give both --tls-cert and --tls-key, or ui.tls.cert_file and ui.tls.key_file.',
    );
  }
  const tls = { cert: readPem(certFile), key: readPem(keyFile) };
  try {
    createSecureContext(tls);
  } catch (error) {
    throw invalid(
      `${certFile} and ${keyFile} are not a certificate and its key (${messageOf(error)}). Give PEM files, the key without a passphrase.`,
    );
  }
  return tls;
}

function readPem(path: string): Buffer {
  const bytes = readBytes(path);
  if (!bytes?.length) throw invalid(`${path} is missing or empty. TLS needs a PEM file there.`);
  return bytes;
}

function checkedOidc(oidc: OidcConfig): OidcConfig {
  for (const key of ['issuer', 'client_id'] as const) {
    if (!oidc[key])
      throw invalid(`Sign-in is enabled, but ui.oidc.${key} is not set. Your provider tells you its value.`);
  }
  if (oidc.admin_emails.length + oidc.viewer_emails.length === 0) {
    throw invalid('Nobody could sign in. List who may in ui.oidc.admin_emails or ui.oidc.viewer_emails.');
  }
  for (const key of ['issuer', 'redirect_url'] as const) {
    const url = oidc[key] ? new URL(oidc[key]) : null;
    if (url?.protocol === 'http:' && !isLoopback(url.hostname)) {
      throw invalid(`ui.oidc.${key} would carry sign-ins in the clear. Give an https address.`);
    }
  }
  if (oidc.redirect_url && oidc.redirect_url !== new URL(CALLBACK_PATH, oidc.redirect_url).href) {
    throw invalid(
      `ui.oidc.redirect_url has to read ${new URL(CALLBACK_PATH, oidc.redirect_url)}, here and at your provider.`,
    );
  }
  return oidc;
}
