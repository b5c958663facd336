import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** The message is shown to whoever asked, who may be a stranger. */
export function refusal(status: ContentfulStatusCode, message: string): HTTPException {
  return new HTTPException(status, { message });
}

export function readOnly(what: string): HTTPException {
  return refusal(403, `You may only read, so you cannot ${what}. That needs the control scope.`);
}
