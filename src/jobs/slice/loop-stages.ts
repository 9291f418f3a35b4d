import type { StageName } from '../../engine/plan/step';
import { STAGE_ORDER } from '../../engine/plan/step';
import { CockpitError } from '../../model/errors';
import type { Role } from '../../model/roles';

/** The four stages as the user knows them. The visual review is part of validate. */
export const STAGES = ['practices', 'implement', 'validate', 'coherence'] as const;

export const STAGE_ROLE: Record<StageName, Role> = {
  practices: 'research',
  implement: 'implement',
  validate: 'code-review',
  visual: 'code-review-visual',
  coherence: 'coherence',
};

export function stagesNamed(names: string[] = []): StageName[] {
  const unknown = names.find((name) => !Object.hasOwn(STAGE_ROLE, name));
  if (unknown !== undefined)
    throw new CockpitError('usage', `"${unknown}" is not a stage. The stages are ${STAGE_ORDER.join(', ')}.`);
  return STAGE_ORDER.filter((name) => names.includes(name) || (name === 'visual' && names.includes('validate')));
}
