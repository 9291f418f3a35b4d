import { programOnPath } from '../../files/programs';
import type { Env } from '../../model/agent';
import { findSandbox } from '../../sandbox/find';

/** Whether Claude Code's sandbox works here. On Linux it needs socat beside bubblewrap. */
export function canSandbox(env: Env): boolean {
  const { kind } = findSandbox(env);
  return kind === 'sandbox-exec' || (kind === 'bubblewrap' && programOnPath('socat', env) !== undefined);
}
