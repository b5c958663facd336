/**
 * `invalid`: the request itself is wrong, and nothing changed. `failed`: it was valid but could not be done.
 * `unconfirmed`: it would use something from the repository that the user has not confirmed.
 */
export const ERROR_KINDS = ['invalid', 'failed', 'unconfirmed'] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

/** A failure the user can act on. Its message names the cause and the next step; any other throw is a bug. */
export class CloopError extends Error {
  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
    this.name = 'CloopError';
  }
}

/** The container or job in which a workspace runs its programs is gone. That is no fault of the work. */
export class LostBox extends CloopError {
  constructor(reason: string) {
    super('failed', reason);
  }
}

export function invalid(message: string): CloopError {
  return new CloopError('invalid', message);
}

export function failed(message: string): CloopError {
  return new CloopError('failed', message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
