import { join } from 'node:path';
import { readPlan } from '../engine/plan/stored-plan';
import type { Task } from '../engine/plan/task';
import { tasksOf } from '../engine/plan/walk';
import { savedElsewise, staleFiles } from '../git/stale';
import { withApplied } from '../history/applied';
import { findingsOf } from '../history/findings';
import { settle } from '../history/recover';
import { followSelection } from '../history/selection';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import type { Role } from '../model/roles';
import { isRole, kindOf } from '../model/roles';
import type { Subject, Target } from '../model/subject';
import { someOf } from '../model/text';
import { frozenFolder } from '../runs/frozen-folder';
import type { Project } from '../runs/project';
import { parentOf } from '../runs/store';
import { prepareAudit } from './audit';
import { prepareReview } from './review';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';

/** The same review, by the same reviewers, of the code as it is now. Its verdict says what is fixed, still there or new. */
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
    because: 'it made the earlier review',
    model,
    effort,
    judge,
    follows: id,
    question: earlier?.brief.question,
    permissions: earlier?.agent.permissions,
  };
  await requireEditsKept(context, earlier, role);
  if (role === 'audit') return prepareAudit(context, request);
  const { tried = [], wouldChange = [], edits } = earlier?.brief ?? {};
  const images = (earlier?.brief.images ?? []).map((name) =>
    join(frozenFolder(context, review.frozenIn ?? id), 'images', name),
  );
  const { target, warning } = await targetWithFix(context, review, subject);
  // Work that was reviewed uncommitted may have been committed since.
  const orElse = target.kind === 'uncommitted' || target.kind === 'staged' ? withLaterWork(review) : undefined;
  const job = await prepareReview(context, {
    ...request,
    role,
    target,
    orElse,
    images,
    extend: (brief) => ({ ...brief, tried, wouldChange, edits }),
  });
  return { ...job, warning: [warning, job.warning].filter(Boolean).join('\n') || undefined };
}

/** 0.1 kept only the edited text, and an audit's brief is made afresh from its template. */
async function requireEditsKept({ ask }: Context, earlier: Task | undefined, role: Role): Promise<void> {
  if (!earlier?.edited || (earlier.brief.edits && role !== 'audit') || !ask.interactive) return;
  const question = {
    title: 'Your edits to the earlier brief cannot be carried over.',
    detail: 'That brief stays with its run.',
    action: 'Review without them',
  };
  if (!(await ask.confirm(question))) throw new CockpitError('dismissed', 'Cancelled.');
}

/** A fix that is only saved is no part of what is staged or committed, and a run would be spent on the old code. */
async function targetWithFix(
  context: Context,
  review: RunRecord,
  subject: Subject,
): Promise<{ target: Target; warning?: string }> {
  const target = await followSelection(context, review, subject.target);
  const saved = await savedElsewise(context, subject, Date.parse(review.startedAt));
  const wider = withLaterWork(review);
  if (saved.length === 0 || !wider) return { target };
  const missing =
    target.kind === 'staged' ? 'not staged' : target.kind === 'branch' ? 'not committed' : `not in ${subject.label}`;
  const title = `Your changes to ${someOf(saved)} are ${missing}, so the reviewer would not see them.`;
  const topic = 'unstaged' as const;
  if (context.ask.interactive) {
    const choice = await context.ask.choose({ title, topic }, [
      { value: 'wider', label: 'Review with them', detail: 'the same change, plus your saved edits' },
      { value: 'same', label: 'Review without them', detail: subject.label },
    ]);
    return { target: choice === 'wider' ? wider : target };
  }
  // Apply promises that the next review runs the test on its fix. What is staged would be committed without it.
  const isApplied = findingsOf(context.store, review).some(
    (each) => withApplied(context, each).proofDetails?.appliedIn,
  );
  if (isApplied && target.kind !== 'staged') return { target: wider };
  const follows = target.kind === 'staged' || target.kind === 'branch';
  if (follows && (await staleFiles(context, subject)).length === 0)
    await context.ask.confirm({ title, action: 'Review without them', topic });
  return { target, warning: title };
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

/** One of several reviewers had the same brief as the rest. */
function ownTask(project: Project, review: RunRecord): Task | undefined {
  const { id, job } = review;
  const asked = review.relation === 'opinion' ? parentOf(id) : id;
  return asked === job ? tasksOf(readPlan(project, job).plan)[0] : undefined;
}
