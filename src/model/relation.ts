import * as v from 'valibot';
import type { RunRole } from './roles';
import type { Infer } from './schema';

/** What a child run is to its parent. */
export const RELATION = v.picklist([
  // One of several reviewers, whose findings the parent merges.
  'opinion',
  'judge',
  'reply',
  // The proofs of a review's findings, and under that each one of them.
  'proof',
  // The gates that go with an audit.
  'gates',
  // The review of a writer's work.
  'review',
  'stage',
  // One turn of a queue's slice.
  'slice',
  // The second opinion on a plan, and the plan's revision.
  'planning',
]);
export type Relation = Infer<typeof RELATION>;

interface Member {
  role: RunRole;
  /** A child whose record cannot be read has none: it may have been anything. */
  relation?: Relation;
  stage?: string;
  asked?: string;
}

/** What the record of a waived stage was asked. */
export const WAIVED = 'Waived';

export function related<Child extends Member>(
  parent: Member & { children: Child[] },
  ...relations: (Relation | undefined)[]
): Child[] {
  return parent.children.filter((child) => relations.includes(child.relation));
}

/** The children with a verdict of their own: not those that speak through their parent, nor one that was repeated later. */
export function partsOf<Child extends Member>(parent: Member & { children: Child[] }): Child[] {
  const stages = related(parent, 'stage');
  // Work done by hand shares its stage with its gates. A waiver settles nothing, so what it passes over stays in view.
  const isRedone = ({ stage, role }: Child, at: number) =>
    stages.slice(at + 1).some((later) => later.stage === stage && later.role === role && later.asked !== WAIVED);
  const repeated = [...related(parent, 'review').slice(0, -1), ...stages.filter(isRedone)];
  return related(parent, 'gates', 'review', 'stage', undefined).filter((child) => !repeated.includes(child));
}

/** A judge, a reply or a proof: what it says is shown on its parent's findings. */
export function isComment({ relation }: Member): boolean {
  return relation === 'judge' || relation === 'reply' || relation === 'proof';
}
