export type ErrorCode =
  | 'usage'
  | 'config'
  | 'ask'
  | 'self'
  | 'nested'
  | 'sandboxed'
  | 'nothing-to-review'
  | 'not-installed'
  | 'no-cockpit'
  | 'no-git'
  | 'git'
  | 'busy'
  | 'not-found'
  | 'unreadable'
  | 'too-large'
  | 'conflict'
  | 'refused'
  | 'storage'
  | 'untrusted'
  | 'dismissed';

/** A failure the user can act on. The message names the cause and the next step; callers branch on the code. */
export class CockpitError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a CockpitError or of a system error (ENOENT and the like). */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
