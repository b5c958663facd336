/** The routes in the order a request meets them: the guards, sign-in, the page's files, the credential, and then the rest. */
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { CloopError } from '../../state/model/common/errors.ts';
import { SIGNED_OUT_PATH } from '../../state/model/views/dashboard.ts';
import type { SignedIn } from './api.ts';
import type { Credentials } from './credentials.ts';
import { guards } from './guards.ts';
import { noticePage } from './pages.ts';
import { refusal } from './rights.ts';
import type { SignIn } from './sign-in.ts';
import type { Site } from './site.ts';

export interface Parts {
  site: Site;
  credentials: Credentials;
  signIn: SignIn;
  api: Hono<SignedIn>;
  page: Hono;
  onBug(error: Error): void;
}

export function createApp({ site, credentials, signIn, api, page, onBug }: Parts): Hono<SignedIn> {
  const app = new Hono<SignedIn>();
  app.use(...guards(site));
  app.use(credentials.handOverPageSecret);
  app.route('/', signIn.routes);
  app.get(SIGNED_OUT_PATH, () => {
    throw refusal(401, signIn.advice);
  });

  app.on('GET', ['/', '/assets/*'], (c, next) => {
    if (!credentials.mayLoadPage(c)) throw refusal(401, signIn.advice);
    return next();
  });
  app.route('/', page);

  app.use((c, next) => {
    const credential = credentials.of(c);
    if (!credential) {
      const forScripts = c.req.path.startsWith('/api/') ? ' A script sends "Authorization: Bearer TOKEN".' : '';
      throw refusal(401, signIn.advice + forScripts);
    }
    // A browser adds the cookie by itself, so only Origin shows that our own page asked.
    if (credential.kind === 'cookie' && c.req.method === 'POST' && !c.req.header('origin')) {
      throw refusal(403, 'A request with a cookie has to name its Origin. A script uses a token instead.');
    }
    c.set('credential', credential);
    return next();
  });

  app.post('/auth/logout', (c) => {
    credentials.signOut(c, c.var.credential);
    return c.body(null, 204);
  });
  app.route('/api', api);

  const answer = (
    c: Context,
    { status, message }: HTTPException,
    kind?: 'unconfirmed',
  ): Response | Promise<Response> => {
    if (status === 401) c.header('WWW-Authenticate', 'Bearer');
    return c.req.header('accept')?.includes('text/html')
      ? c.html(noticePage(c, message, status === 401 || status === 403 ? signIn.signInUrl : null), status)
      : c.json({ error: message, kind }, status);
  };
  app.notFound((c) => answer(c, refusal(404, 'There is nothing at this address.')));
  app.onError((error, c) => {
    if (error instanceof HTTPException) return answer(c, error);
    if (error instanceof CloopError) {
      const { kind, message } = error;
      return answer(c, refusal(kind === 'invalid' ? 400 : 409, message), kind === 'unconfirmed' ? kind : undefined);
    }
    onBug(error);
    return answer(c, refusal(500, 'This is a bug in cloop. The terminal of cloop ui has the details.'));
  });
  return app;
}
