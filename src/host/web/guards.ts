/** What every request passes before any route sees it. */
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { NONCE, secureHeaders } from 'hono/secure-headers';
import { refusal } from './rights.ts';
import { isLoopback, originOf, type Site } from './site.ts';

const LARGEST_BODY = 1024 * 1024;

export function guards(site: Site): MiddlewareHandler[] {
  return [
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: ["'none'"],
        scriptSrc: ["'self'"],
        styleSrc: ["'self'", NONCE],
        imgSrc: ["'self'"],
        connectSrc: ["'self'"],
        baseUri: ["'none'"],
        formAction: ["'none'"],
        frameAncestors: ["'none'"],
        requireTrustedTypesFor: ["'script'"],
      },
      referrerPolicy: 'same-origin',
      xFrameOptions: 'DENY',
      // HSTS would also apply to every other port of the host.
      strictTransportSecurity: false,
    }),
    (c, next) => {
      c.header('Cache-Control', 'no-store');
      return next();
    },
    ownSiteOnly(site),
    bodyLimit({
      maxSize: LARGEST_BODY,
      onError: () => {
        throw refusal(413, 'The request is larger than 1 MiB. Send less at once.');
      },
    }),
  ];
}

/** The Host header check stops DNS rebinding, and the Origin check stops requests from other pages. */
function ownSiteOnly(site: Site): MiddlewareHandler {
  const published = new URL(originOf(site));
  return (c, next) => {
    const asked = `${site.tls ? 'https' : 'http'}://${c.req.header('host')}`;
    const url = URL.canParse(asked) ? new URL(asked) : null;
    // Any port will do, since a forwarded one has a number of its own.
    if (!url || !(isLoopback(url.hostname) || url.hostname === published.hostname)) {
      throw refusal(403, 'The dashboard does not answer to that Host. Use the address that cloop ui printed.');
    }
    const origin = c.req.header('origin');
    if (origin !== undefined && origin !== url.origin && origin !== published.origin) {
      throw refusal(403, 'The dashboard does not answer requests from another Origin.');
    }
    return next();
  };
}
