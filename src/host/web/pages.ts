/** The page's shell and files, and the one page that is shown without a credential. */
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { type Context, Hono } from 'hono';
import { html, raw } from 'hono/html';
import { failed } from '../../state/model/common/errors.ts';
import { listDir, readBytes } from '../../state/store/disk.ts';

type Markup = ReturnType<typeof html>;

const TYPES: Record<string, string> = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

const NOTICE_STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { display: grid; place-content: center; min-height: 90vh; max-width: 28rem; margin: auto; padding: 0 1.5rem }
h1 { margin: 0; font-size: 1.5rem }
a { justify-self: start; padding: .5rem 1.25rem; border-radius: .5rem; background: #4f56d9; color: #fff; text-decoration: none }`;

/** The files are read once and then found by name, so no request ever names a path. */
export function pageRoutes(folder: string): Hono {
  const assets = new Map(listDir(folder).map((name) => [name, new Uint8Array(readBytes(join(folder, name)) ?? [])]));
  if (!assets.has('app.js'))
    throw failed(`The dashboard's page is missing from ${folder}. Reinstall or rebuild cloop.`);
  const packed = new Map([...assets].map(([name, bytes]) => [name, new Uint8Array(gzipSync(bytes))]));

  return new Hono()
    .get('/', (c) => {
      const head = html`<link rel="icon" href="/assets/icon.svg">
        <link rel="stylesheet" href="/assets/app.css">
        <script type="module" src="/assets/app.js" nonce="${c.get('secureHeadersNonce')}"></script>`;
      return c.html(documentOf(head, html`<noscript>The dashboard needs JavaScript.</noscript>`));
    })
    .get('/assets/:name', (c) => {
      const name = c.req.param('name');
      const gzip = /\bgzip\b/.test(c.req.header('accept-encoding') ?? '');
      const bytes = (gzip ? packed : assets).get(name);
      const type = TYPES[extname(name)];
      if (!bytes || !type) return c.notFound();
      return c.body(bytes, 200, { 'Content-Type': type, ...(gzip && { 'Content-Encoding': 'gzip' }) });
    });
}

export function noticePage(c: Context, message: string, signInUrl: string | null): Markup {
  return documentOf(
    html`<style nonce="${c.get('secureHeadersNonce')}">${raw(NOTICE_STYLE)}</style>`,
    html`<h1>cloop</h1><p>${message}</p>${signInUrl && html`<a href="${signInUrl}">Sign in</a>`}`,
  );
}

function documentOf(head: Markup, body: Markup): Markup {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover">
        <title>cloop</title>
        ${head}
      </head>
      <body>${body}</body>
    </html>`;
}
