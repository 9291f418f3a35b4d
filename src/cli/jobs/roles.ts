import { prepareAudit } from '../../jobs/audit';
import { prepareRole, roleNamed } from '../../jobs/role';
import { CockpitError } from '../../model/errors';
import { ROLES } from '../../model/roles';
import type { Handler } from '../shell/command';
import { launch } from './launch';
import { boundsOptions, contextOf, readerOptions, targetOf } from './options';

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
