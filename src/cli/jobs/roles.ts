import { prepareAudit } from '../../jobs/audit';
import { prepareRole, type RoleRequest, roleNamed } from '../../jobs/role';
import type { Context } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import { ROLES, type Role } from '../../model/roles';
import type { Call, Handler } from '../shell/command';
import { launch } from './launch';
import { boundsOptions, contextOf, gateOptions, readerOptions, targetOf } from './options';

export const audit: Handler = async (call) => {
  const context = await contextOf(call);
  return launch(call, context, await prepareAudit(context, { ...readerOptions(call), ...gateOptions(call) }));
};

export const role: Handler = async (call) => {
  const [name, ...rest] = call.args;
  if (name === undefined)
    throw new CockpitError('usage', 'Name the role, as in "cockpit role research --question TEXT".');
  const context = await contextOf(call);
  const own = ownOptions(call, context, roleNamed(name, context.config).role, rest);
  return launch(call, context, await prepareRole(context, name, { ...readerOptions(call), ...own }));
};

function ownOptions(call: Call, context: Context, role: Role, rest: string[]): RoleRequest {
  if (role === 'audit') return gateOptions(call);
  return ROLES[role].kind === 'write'
    ? { slice: rest.join(' ') || undefined, ...boundsOptions(call, context) }
    : targetOf(call, context, rest);
}
