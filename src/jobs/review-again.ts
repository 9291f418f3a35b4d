import { join } from 'node:path';
import { readPlan } from '../engine/plan/stored-plan';
import type { Task } from '../engine/plan/task';
import { tasksOf } from '../engine/plan/walk';
import { settle } from '../history/recover';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { isRole, kindOf } from '../model/roles';
import type { Target } from '../model/subject';
import { frozenFolder } from '../runs/frozen-folder';
import type { Project } from '../runs/project';
import { prepareAudit } from './audit';
import { prepareReview } from './review';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';

/** The same review, by the same reviewers, of the code as it is now. Its verdict says what is gone, still there or new. */
export async function prepareReviewAgain(context: Context, id: string, judge?: string): Promise<PreparedJob> {
  const review = await settle(context, id);
  const { role, subject } = review;
  if (!subject || !isRole(role) || kindOf(role) !== 'review') {
    throw new CockpitError('refused', `Run ${id} is not a review, so there is nothing to review again.`);
  }
  const reviewers = reviewersOf(context, review);
  const { model, effort } = review;
  const earlier = ownTask(context, review);
  const request = {
    backends: reviewers,
    model,
    effort,
    judge,
    follows: id,
    question: earlier?.brief.question,
    permissions: earlier?.agent.permissions,
  };
  if (role === 'audit') return prepareAudit(context, request);
  const { tried = [], wouldChange = [] } = earlier?.brief ?? {};
  const images = (earlier?.brief.images ?? []).map((name) =>
    join(frozenFolder(context, review.frozenIn ?? id), 'images', name),
  );
  const { target } = subject;
  // Work that was reviewed uncommitted may have been committed since.
  const orElse = target.kind === 'uncommitted' || target.kind === 'staged' ? withLaterWork(review) : undefined;
  return prepareReview(context, {
    ...request,
    role,
    target,
    orElse,
    images,
    extend: (brief) => ({ ...brief, tried, wouldChange }),
  });
}

export function reviewersOf({ store }: Project, review: RunRecord): string[] {
  return [review, ...store.related(review, 'opinion')].flatMap(({ backend }) => backend ?? []);
}

/** What a review covered, and whatever has been done to the working tree since. */
export function withLaterWork({ subject }: RunRecord): Target | undefined {
  if (!subject) return undefined;
  const { target, base } = subject;
  if (target.kind === 'files' || target.kind === 'since') return target;
  return base && target.kind !== 'question' ? { kind: 'since', rev: base, paths: target.paths } : undefined;
}

function ownTask(project: Project, { id, job }: RunRecord): Task | undefined {
  return id === job ? tasksOf(readPlan(project, job).plan)[0] : undefined;
}
