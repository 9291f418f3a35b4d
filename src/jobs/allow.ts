import { reviewOf } from '../engine/attempt/attempt';
import { reviewDue } from '../engine/attempt/review-due';
import { judgePaths, pathsBeyond } from '../engine/attempt/write-paths';
import { openingFacts } from '../engine/opening-facts';
import { type Attempt, NOTHING_TOLD, withTold } from '../engine/plan/attempt';
import { readPlan, writePlan } from '../engine/plan/stored-plan';
import { attemptIn, mapSteps } from '../engine/plan/walk';
import { CHECK } from '../evidence/checks';
import { hiddenIn, withoutHidden } from '../evidence/ignored-files';
import { PATH_CHECKS, pathMatcher } from '../evidence/paths';
import { settle } from '../history/recover';
import { snapshotsOf } from '../history/snapshots';
import { requireNoWriter } from '../history/writing-lock';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import { someOf } from '../model/text';
import { type Context, requireFreeToLaunch } from './setup/context';
import { discardJob } from './setup/prepare';
import { startJob } from './setup/start';

export interface WaitingPath {
  path: string;
  kind: 'outside' | 'guarded' | 'ignored';
}

/** The changes of a run that wait for the user to accept them. */
export async function pathsToAllow(context: Context, id: string): Promise<WaitingPath[]> {
  const { record, step } = await writingRun(context, id);
  const { unstated } = await judgePaths(step, record.changes ?? [], pathsBeyond(record));
  const outside = unstated.flatMap(({ path, kind }) => (kind === 'unmentioned' ? [] : { path, kind }));
  const hidden = hiddenIn(record.checks).filter((path) => !outside.some((each) => each.path === path));
  return [...outside, ...hidden.map((path) => ({ path, kind: 'ignored' as const }))];
}

/**
 * Accepts paths after the fact, as if they had been stated, for this run and for any that carries it on. Answers with
 * the id of the review that they held back, if that has now started.
 */
export async function allowPaths(context: Context, id: string, paths: string[]): Promise<string | undefined> {
  const { store } = context;
  requireFreeToLaunch(context.env);
  const { record, stored, plan, step } = await writingRun(context, id);
  await requireNoWriter(context);
  await requireChanged(record, paths, await pathsToAllow(context, id));

  const attempt = withTold(step, { ...NOTHING_TOLD, allow: paths });
  const judged = await judgePaths(attempt, record.changes ?? [], pathsBeyond(record));
  writePlan(store, record.job, { ...stored, plan: mapSteps(plan, (each) => (each === step ? attempt : each)) });
  const isAccepted = await pathMatcher(paths);
  const others = withoutHidden(
    record.checks.filter(({ name }) => !PATH_CHECKS.includes(name)),
    isAccepted,
  );
  const checks = others.toSpliced(1, 0, ...judged.checks);
  const accepted = store.update(id, { checks, unstated: judged.unstated });
  // A loop's later stage is its review.
  return plan === step ? startHeldReview(context, accepted, attempt) : undefined;
}

async function writingRun(context: Context, id: string) {
  const record = await settle(context, id);
  if (!record.endedAt) throw new CockpitError('busy', `Run ${id} is still going. Follow it, or cancel it first.`);
  const stored = record.changes && record.backend !== null ? readPlan(context, record.job) : undefined;
  const plan = stored?.plan.kind === 'queue' ? undefined : stored?.plan;
  const step = plan && attemptIn(plan);
  if (stored && plan && step && kindOf(record.role) === 'write') return { record, stored, plan, step };
  throw new CockpitError(
    'refused',
    `Run ${id} is not a writer's run, so it has no paths to accept. Pick the run that changed the files.`,
  );
}

/** A mistyped path must not pass for an accepted one. */
async function requireChanged(record: RunRecord, paths: string[], waiting: WaitingPath[]): Promise<void> {
  const names = someOf(waiting.map(({ path }) => path));
  const advice = names
    ? `These paths are waiting for you to accept them: ${names}.`
    : 'This run has no changes that need to be accepted.';
  if (paths.length === 0) throw new CockpitError('usage', `No path was named. ${advice}`);
  const changed = [...record.changedFiles, ...pathsBeyond(record), ...hiddenIn(record.checks)];
  for (const path of paths) {
    if (!changed.some(await pathMatcher([path])))
      throw new CockpitError('usage', `Run ${record.id} changed nothing in ${path}. ${advice}`);
  }
}

/** The rest of the run's own plan, as a child job, so that its verdict counts as it would have at first. */
async function startHeldReview(context: Context, record: RunRecord, attempt: Attempt): Promise<string | undefined> {
  const { store } = context;
  const { followUp } = attempt;
  const checks = record.checks.filter(({ name, result }) => !(name === CHECK.audit && result === 'not-run'));
  if (!followUp || record.outcome !== 'reported' || checks.length === record.checks.length) return undefined;

  const id = store.reserve(record.id);
  const paths = Object.keys(record.written ?? {});
  const work = { paths, base: snapshotsOf(store, record.id)?.before.head, claimedGates: [] };
  const known = { checks, work, author: record.backend ?? undefined };
  const result = await reviewDue(
    { ...context, run: { id }, known, signal: new AbortController().signal },
    attempt,
    record.id,
  );
  const tree = result.halted ? undefined : reviewOf(followUp, result.auditDue);
  if (tree) {
    const facts = { ...openingFacts(context, tree, { ...known, ...result, checks: [] }), relation: 'review' as const };
    await startJob(context, { id, plan: tree, facts });
  } else discardJob(context, id);
  store.update(record.id, { checks: [...checks, ...(result.checks ?? [])] });
  return tree && id;
}
