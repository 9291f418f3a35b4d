// Run the queue.

import type { Cockpit } from '../../cockpit/base/model';
import { isStarter, queueOf } from '../../cockpit/base/queue';
import { unreadPrompts } from '../../cockpit/base/unread';
import { requireSoundState } from '../../cockpit/edit/state-json';
import { requireCockpit } from '../../cockpit/find';
import { digest } from '../../git/disk';
import { CockpitError } from '../../model/errors';
import { type QueuedSlice, WAITING } from '../../model/queue';
import { count, someOf } from '../../model/text';
import { branchesThatShipped } from '../../session/orient';
import { openSession, type Session } from '../../session/session';
import { briefBase } from '../setup/brief-base';
import type { Context } from '../setup/context';
import { type PreparedJob, prepareJob } from '../setup/prepare';
import { sittingsOf } from '../setup/resume-queue';
import { settleProfile } from '../slice/profile';
import { slicesOfPrompts } from '../slice/slice';
import { requireBuildable } from './buildable';
import { settleCrew } from './crew';
import { type Earlier, earlierQueue, goesOn } from './earlier';
import { branchFor, confirmedPlan, queueFacts } from './propose';
import type { QueueRequest } from './request';
import { siteFor } from './site';
import { startPoint } from './start-point';
import { sittingFor } from './stored';

export type { QueueRequest } from './request';

const USUAL_ROUNDS = 2;

/** Settles everything in one confirmation. A queue that still holds work is picked up where it stopped. */
export function prepareQueue(context: Context, given: QueueRequest = {}): Promise<PreparedJob> {
  return prepareJob(context, async (fresh) => {
    requireCockpit(context.cwd);
    const session = await openSession(context);
    const { cockpit } = session;
    if (!cockpit)
      throw new CockpitError(
        'no-cockpit',
        'The cockpit is outside this working tree, so the queue cannot use it. Run the queue from the repository that holds the cockpit.',
      );
    requireSoundState(cockpit);
    const queued = queuedSlices(cockpit, session);
    const earlier = await earlierQueue(context, session);
    const { slices, take } = await lineUp(context, cockpit, session, queued, earlier, given);
    const id = earlier?.record.id ?? fresh;
    const branch = earlier?.record.branch ?? branchFor(id);
    const resumes = earlier && { id, sittings: sittingsOf(context.store, id) };
    const asked = `Run the queue: ${count(slices.filter(({ beyondMax }) => !beyondMax).length, 'slice')}`;
    const facts = { role: 'queue' as const, asked, branch, slices };
    const rejoin = earlier && !earlier.going ? earlier.unlanded.map(({ prompt }) => prompt) : undefined;
    if (take.length === 0 && !rejoin?.length) {
      if (!earlier) throw nothingToBuild(slices, unreadPrompts(cockpit));
      const { plan } = sittingFor(context, earlier.record);
      const warning =
        "No slice can be built until you land, answer or drop the queue's earlier slices. Until then, options for building have no effect.";
      return { plan, facts: { ...facts, queue: earlier.record.queue }, resumes, warning };
    }

    const prompts = cockpit.prompts.filter(({ file }) => take.includes(session.inTree(file)));
    requireBuildable(cockpit, prompts, slices);
    const inOrder = slicesOfPrompts(session, prompts).sort(
      (a, b) => take.indexOf(a.prompt ?? '') - take.indexOf(b.prompt ?? ''),
    );
    const point = await startPoint(context, session, earlier?.going);
    point.opening.from = earlier?.tip;
    const rounds = given.rounds ?? (context.config.settings.rounds || USUAL_ROUNDS);
    const request = { ...given, rounds, defaultTests: 'required' as const };
    const crew = await settleCrew(context, request, asked);
    // Whether rules from outside the repository are sent is asked here, once, and not for each slice.
    await briefBase({ ...context, cwd: session.folder }, 'implement', '', {});
    const notes = [
      ...notesOn(slices, take, earlier),
      ...(await builtElsewhere(session, take, branch)),
      ...unreadPrompts(cockpit),
    ];
    const wish = { id: fresh, branch, slices: inOrder, crew, point, request, earlier: earlier?.planned, rejoin, notes };
    const plan = await confirmedPlan(context, session, wish);
    const queue = earlier?.record.queue ?? (await queueFacts(context, session, point));
    return { plan, facts: { ...facts, queue }, resumes, sameAs: `queue-${digest(session.inTree('.'), 12)}` };
  });
}

function queuedSlices(cockpit: Cockpit, { inTree }: Session): QueuedSlice[] {
  return queueOf(cockpit).map(({ prompt, needs }) => ({
    prompt: inTree(prompt.file),
    title: prompt.title || prompt.file,
    needs: needs.map(({ file }) => inTree(file)),
    stage: 'waiting',
    result: 'not-started',
    reason: WAITING,
  }));
}

/** Every slice as it stands at the start, and those that this sitting is to build. */
async function lineUp(
  context: Context,
  cockpit: Cockpit,
  session: Session,
  queued: QueuedSlice[],
  earlier: Earlier | undefined,
  request: QueueRequest,
): Promise<{ slices: QueuedSlice[]; take: string[] }> {
  const { inTree } = session;
  const { max = Number.POSITIVE_INFINITY } = request;
  const site = siteFor(
    context,
    session,
    await settleProfile({ ...context, dryRun: true }, session, [], request),
    request,
  );
  const before = earlier?.record.slices ?? [];
  const isUnlanded = (prompt: string) => earlier?.unlanded.some((each) => each.prompt === prompt);
  // What has landed, or whose prompt is gone, stays on the page if it has work to show.
  const outdated = {
    outdated: true,
    paused: undefined,
    question: undefined,
    reason: 'Its prompt is no longer queued, so it can be dropped.',
  };
  const past = before
    .filter(({ prompt, runId }) => runId && !queued.some((each) => each.prompt === prompt))
    .map((slice) => (slice.result === 'shipped' ? slice : { ...slice, ...outdated, result: 'parked' as const }));
  const slices = queued.map((slice): QueuedSlice => {
    const old = before.find(({ prompt }) => prompt === slice.prompt);
    const stands = old?.runId && (old.result !== 'shipped' || isUnlanded(old.prompt));
    return stands
      ? { ...old, title: slice.title, needs: slice.needs, beyondMax: undefined, outdated: undefined }
      : slice;
  });
  const discussions = new Set(
    cockpit.prompts.flatMap((each) => (each.discussion || isStarter(each) ? inTree(each.file) : [])),
  );
  const wanted: QueuedSlice[] = [];
  for (const slice of slices) {
    if (discussions.has(slice.prompt))
      slice.reason = 'This prompt is a discussion, so it needs you. There is no code to build.';
    else if (slice.result === 'not-started') wanted.push(slice);
    else if (slice.result === 'parked' && earlier && (await goesOn(context, earlier.record, slice, site)))
      wanted.push(slice);
  }
  const reachable = new Set(slices.flatMap(({ prompt, result }) => (result === 'shipped' ? prompt : [])));
  const take: string[] = [];
  for (let next: QueuedSlice | undefined; take.length < max; reachable.add(next.prompt)) {
    next = wanted.find(({ prompt, needs }) => !reachable.has(prompt) && needs.every((need) => reachable.has(need)));
    if (!next) break;
    take.push(next.prompt);
  }
  // Those that wait for a parked slice are planned too, so that an answer frees them.
  for (const slice of wanted.filter(({ prompt }) => !take.includes(prompt))) {
    if (take.length < max) take.push(slice.prompt);
    else if (slice.result === 'not-started')
      Object.assign(slice, {
        beyondMax: true,
        reason: `This slice is left for later, because this run of the queue is limited to ${count(max, 'slice')}.`,
      });
  }
  return { slices: [...past, ...slices], take };
}

function notesOn(slices: QueuedSlice[], take: string[], earlier?: Earlier): string[] {
  const left = slices.filter(
    ({ prompt, result, outdated }) => result !== 'shipped' && !outdated && !take.includes(prompt),
  );
  const held = new Set(left.map(({ prompt }) => prompt));
  for (const prompt of held) for (const each of slices) if (each.needs.includes(prompt)) held.add(each.prompt);
  const waiting = slices.filter(({ prompt }) => held.has(prompt) && take.includes(prompt));
  return [
    earlier?.going &&
      `The queue builds on the ${count(earlier.unlanded.length, 'slice')} already on its branch. It does not see your later commits.`,
    earlier?.going &&
      earlier.record.queue.tip !== earlier.tip &&
      "The queue's branch has moved since the last run. New slices are built on the branch as it is now.",
    left.length > 0 &&
      `These slices are left as they are, whatever options you choose: ${someOf(left.map(({ title }) => title))}`,
    waiting.length > 0 &&
      `These slices will not start until the slices that they need have shipped: ${someOf(waiting.map(({ title }) => title))}`,
  ].flatMap((line) => line || []);
}

/** Another worktree's queue, or a teammate, may have built it. */
async function builtElsewhere({ cockpit, inTree }: Session, take: string[], own: string): Promise<string[]> {
  if (!cockpit?.nextSlice || !take.includes(inTree(cockpit.nextSlice.file))) return [];
  const others = (await branchesThatShipped(cockpit)).filter((branch) => branch !== own);
  return others.length > 0 ? [`The next prompt has already shipped on ${someOf(others)}. This builds it again.`] : [];
}

function nothingToBuild(slices: QueuedSlice[], unread: string[]): CockpitError {
  if (unread.length > 0) return new CockpitError('unreadable', unread.join('\n'));
  const problem =
    slices.length > 0
      ? 'The queued prompts ask for a discussion or a plan, so there is nothing to build.'
      : 'Nothing is queued.';
  return new CockpitError('refused', problem, { next: { action: 'plan-slices' } });
}
