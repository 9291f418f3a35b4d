import { adviceOn, type FrontEnd, type NextStep } from './next-step';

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

/** A failure the user can act on. The message names the cause and, with `next`, the way on; callers branch on the code. */
export class CockpitError extends Error {
  readonly next?: NextStep;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions & { next?: NextStep },
  ) {
    super(message, options);
    this.next = options?.next;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function nextStepOf(error: unknown): NextStep | undefined {
  return error instanceof CockpitError ? error.next : undefined;
}

export function withNextStep(message: string, next: NextStep | undefined, wording?: FrontEnd): string {
  const advice = next && wording && adviceOn(next, wording);
  return advice ? `${message}${message.includes('\n') ? '\n' : ' '}${advice}` : message;
}

/** An error's message, with its next step in a front end's words. */
export function adviceFor(error: unknown, wording?: FrontEnd): string {
  return withNextStep(messageOf(error), nextStepOf(error), wording);
}

/** The `code` of a CockpitError or of a system error (ENOENT and the like). */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
