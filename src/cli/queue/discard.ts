import { discardedText, discardQueue } from '../../jobs/landing/discard';
import { openVisit } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import { originOf } from '../jobs/options';
import type { Handler } from '../shell/command';
import { say } from '../shell/say';

export const discard: Handler = async (call) => {
  const [, run, extra] = call.args;
  if (extra !== undefined) throw new CockpitError('usage', '"queue discard" takes one run.');
  const discarding = await discardQueue(await openVisit(originOf(call)), run);
  return say(call, discarding, discardedText(discarding));
};
