import { prepareAudit } from '../../jobs/audit';
import { prepareReview } from '../../jobs/review';
import { prepareRole, roleNamed } from '../../jobs/role';
import { CockpitError } from '../../model/errors';
import { ROLES } from '../../model/roles';
import type { Handler } from '../command';
import { launch } from './launch';
import { boundsOptions, contextOf, readerOptions, targetOf } from './options';

export const review: Handler = async (call) => {
  const options = readerOptions(call);
  const context = await contextOf(call);
  // With no change to look at, a question stands on its own.
  const orElse = options.question?.trim() ? ({ kind: 'question' } as const) : undefined;
  const { target = { kind: 'uncommitted' }, ...fallback } = targetOf(call, context, call.args);
  const named = call.args.length > 0 || target.kind !== 'uncommitted';
  return launch(
    call,
    context,
    await prepareReview(context, { ...options, target, ...(named ? fallback : { orElse }) }),
  );
};

export const audit: Handler = async (call) => {
  const context = await contextOf(call);
  return launch(
    call,
    context,
    await prepareAudit(context, { ...readerOptions(call), ...boundsOptions(call, context) }),
  );
};

export const role: Handler = async (call) => {
  const [name, ...rest] = call.args;
  if (name === undefined)
    throw new CockpitError('usage', 'Name the role, as in "cockpit role research --question TEXT".');
  const context = await contextOf(call);
  const writes = ROLES[roleNamed(name, context.config).role].kind === 'write';
  const subject = writes ? { slice: rest.join(' ') || undefined } : targetOf(call, context, rest);
  return launch(
    call,
    context,
    await prepareRole(context, name, { ...readerOptions(call), ...boundsOptions(call, context), ...subject }),
  );
};
