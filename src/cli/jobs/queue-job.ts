import { isQueue } from '../../history/queues';
import type { AwayOptions } from '../../jobs/queue/request';
import type { Context } from '../../jobs/setup/context';
import type { PreparedJob } from '../../jobs/setup/prepare';
import { CockpitError } from '../../model/errors';
import { type Call, EXIT } from '../shell/command';
import { launch } from './launch';

export function awayOptions(call: Call): AwayOptions {
  const setup = call.value('setup');
  if (setup?.trim() === '')
    throw new CockpitError('usage', '--setup was given an empty value. Fill it in, or leave it out.');
  return {
    setup,
    reviewer: call.value('reviewer'),
    hostNetwork: call.flag('host-network'),
    allowUnconfined: call.flag('allow-unconfined'),
  };
}

/** A queue whose base is red has not started. If that may be for want of a local database, the user is offered it. */
export async function launchQueue(
  call: Call,
  context: Context,
  prepare: (more: AwayOptions) => Promise<PreparedJob>,
  more: AwayOptions = {},
): Promise<number> {
  const job = await prepare(more);
  const code = await launch(call, context, job);
  const record = context.store.tryRead(job.resumes?.id ?? job.id);
  if (context.dryRun || !isQueue(record) || record.queue.stopped?.by !== 'base') return code;
  if (call.format !== 'text') call.note(record.queue.stopped.message);
  const offer = {
    title:
      "Do the tests need a local database? We can give them this machine's network, and build one slice at a time.",
    action: 'Try that',
  };
  const isOffered = record.failure?.next?.action === 'host-network' && call.ask.interactive;
  return isOffered && (await call.ask.confirm(offer))
    ? launchQueue(call, context, prepare, { hostNetwork: true })
    : EXIT.notStarted;
}
