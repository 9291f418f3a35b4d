import { openingFacts } from '../engine/opening-facts';
import type { Step } from '../engine/plan/step';
import { readPlan, writePlan } from '../engine/plan/stored-plan';
import { findStep, ownSteps, stepsIn } from '../engine/plan/walk';
import { reviewDueStep } from '../engine/steps/review-due';
import { judgePaths, pathsBeyond } from '../engine/steps/write-paths';
import { settle } from '../history/recover';
import { snapshotsOf } from '../history/snapshots';
import { requireNoWriter } from '../history/writing-lock';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import { someOf } from '../model/text';
import { hiddenIn, withoutHidden } from '../verdict/checks/ignored-files';
import { CHECK } from '../verdict/checks/names';
import { PATH_CHECKS, pathMatcher } from '../verdict/checks/paths';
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
  const { record, stored, step } = await writingRun(context, id);
  await requireNoWriter(context);
  await requireChanged(record, paths, await pathsToAllow(context, id));

  step.accepted = [...new Set([...(step.accepted ?? []), ...paths])];
  const { bounds } = step.task.brief;
  if (bounds?.allow.length) bounds.allow = [...new Set([...bounds.allow, ...paths])];
  const judged = await judgePaths(step, record.changes ?? [], pathsBeyond(record));
  writePlan(store, record.job, stored);
  const isAccepted = await pathMatcher(paths);
  const others = withoutHidden(
    record.checks.filter(({ name }) => !PATH_CHECKS.includes(name)),
    isAccepted,
  );
  const checks = others.toSpliced(1, 0, ...judged.checks);
  return startHeldReview(context, store.update(id, { checks, unstated: judged.unstated }), stored.plan);
}

async function writingRun(context: Context, id: string) {
  const record = await settle(context, id);
  if (!record.endedAt) throw new CockpitError('busy', `Run ${id} is still going. Follow it, or cancel it first.`);
  const stored = record.changes && record.backend !== null ? readPlan(context, record.job) : undefined;
  const step = stored && findStep(stepsIn(stored.plan), 'write');
  if (stored && step && kindOf(record.role) === 'write') return { record, stored, step };
  throw new CockpitError(
    'refused',
    `Run ${id} is not a writer's, so it has no paths to accept. Pick the run that wrote.`,
  );
}

/** A mistyped path must not pass for an accepted one. */
async function requireChanged(record: RunRecord, paths: string[], waiting: WaitingPath[]): Promise<void> {
  const names = someOf(waiting.map(({ path }) => path));
  const advice = names ? `These wait to be accepted: ${names}.` : 'None of its changes waits to be accepted.';
  if (paths.length === 0) throw new CockpitError('usage', `No path was named. ${advice}`);
  const changed = [...record.changedFiles, ...pathsBeyond(record), ...hiddenIn(record.checks)];
  for (const path of paths) {
    if (!changed.some(await pathMatcher([path])))
      throw new CockpitError('usage', `Run ${record.id} changed nothing in ${path}. ${advice}`);
  }
}

/** The rest of the run's own plan, as a child job, so that its verdict counts as it would have at first. */
async function startHeldReview(context: Context, record: RunRecord, plan: Step): Promise<string | undefined> {
  const { store } = context;
  const due = findStep(ownSteps(plan), 'review-due');
  const checks = record.checks.filter(({ name, result }) => !(name === CHECK.audit && result === 'not-run'));
  if (!due || record.outcome !== 'reported' || checks.length === record.checks.length) return undefined;

  const id = store.reserve(record.id);
  const paths = Object.keys(record.written ?? {});
  const work = { paths, base: snapshotsOf(store, record.id)?.before.head, claimedGates: [] };
  const known = { checks, work, author: record.backend ?? undefined };
  const result = await reviewDueStep(
    { ...context, run: { id }, known, signal: new AbortController().signal },
    due,
    record.id,
  );
  const review = ownSteps(plan).find((step) => step.kind === 'child' && step.relation === 'review');
  const tree = !result.halted && review?.kind === 'child' ? review.step : undefined;
  if (tree) {
    const facts = { ...openingFacts(context, tree, { ...known, ...result, checks: [] }), relation: 'review' as const };
    await startJob(context, { id, plan: tree, facts });
  } else discardJob(context, id);
  store.update(record.id, { checks: [...checks, ...(result.checks ?? [])] });
  return tree && id;
}
