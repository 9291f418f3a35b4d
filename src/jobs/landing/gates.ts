import { CockpitError } from '../../model/errors';
import type { Context } from '../setup/context';

export type FollowGates = (id: string) => Promise<unknown>;

export async function gatesOnResult(
  _context: Context,
  _queueId: string,
  _commit: string,
  _follow?: FollowGates,
): Promise<{ run: string; problems: string[] }> {
  throw new CockpitError(
    'refused',
    'The branch has moved, and the gates cannot run on the merge here. Merge it with git.',
  );
}
