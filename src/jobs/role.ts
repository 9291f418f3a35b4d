import { CockpitError } from '../model/errors';
import { isRole, ROLES, type Role } from '../model/roles';
import type { Target } from '../model/subject';
import type { UserConfig } from '../routing/config';
import { prepareAudit } from './audit';
import { type ImplementRequest, prepareImplement } from './implement';
import { prepareReview, type ReviewRequest } from './review';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';

/** The roles that a user can ask for by name. The rest are stages of other jobs. */
export const NAMED_ROLES: Role[] = [
  'code-review',
  'code-review-visual',
  'audit',
  'question',
  'research',
  'unstuck',
  'implement',
  'implement-ui',
  'spec',
  'spec-ui',
  'plan',
  'plan-ui',
  'writer',
];

export type RoleRequest = Omit<ReviewRequest, 'target' | 'role'> & Omit<ImplementRequest, 'role'> & { target?: Target };

/** Any role, by its name, one of its config keys, or a label of the user's own. */
export function prepareRole(context: Context, name: string, request: RoleRequest): Promise<PreparedJob> {
  const { role, label } = roleNamed(name, context.config);
  const { kind } = ROLES[role];
  if (role === 'audit') return prepareAudit(context, request);
  if (kind === 'write') {
    if ((request.backends?.length ?? 0) > 1)
      throw new CockpitError('usage', 'Only one agent can write at a time. Name a single backend.');
    return prepareImplement(context, { ...request, role, label, backend: request.backends?.[0] });
  }
  const target = request.target ?? { kind: kind === 'review' ? 'uncommitted' : 'question' };
  // Screens can be walked through with no change to look at.
  const orElse =
    role === 'code-review-visual' && !request.target && request.images?.length
      ? ({ kind: 'question' } as const)
      : request.orElse;
  return prepareReview(context, { ...request, role, label, target, orElse });
}

/** The keys of `[defaults]` that are no role's. */
export function labelsOf({ defaults }: UserConfig): string[] {
  const known = new Set(Object.values(ROLES).flatMap(({ keys }) => keys.flat()));
  return Object.keys(defaults).filter((key) => !known.has(key));
}

export function roleNamed(name: string, config: UserConfig): { role: Role; label?: string } {
  if (isRole(name) && NAMED_ROLES.includes(name)) return { role: name };
  const role = NAMED_ROLES.find((each) => ROLES[each].keys[0]?.includes(name));
  if (role) return { role, label: config.defaults[name] === undefined ? undefined : name };
  const labels = labelsOf(config);
  // A label names a backend. It takes the card of the role that its name begins with, and otherwise only reads.
  if (labels.includes(name))
    return { role: NAMED_ROLES.findLast((each) => name.startsWith(`${each}-`)) ?? 'code-review', label: name };
  throw new CockpitError('usage', `"${name}" is not a role. Use one of: ${[...NAMED_ROLES, ...labels].join(', ')}.`);
}
