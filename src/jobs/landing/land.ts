import { changedSincePreview } from '../../cockpit/edit/edit';
import { signsCommits } from '../../git/commits';
import { git, runGit } from '../../git/git';
import { findCommit } from '../../git/revisions';
import { addCopies, stillLanded } from '../../history/landed';
import type { QueueRecord } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import { count } from '../../model/text';
import { standingOf } from '../../queue/standing';
import type { Context } from '../setup/context';
import { conclude, noteArrivals, noteStanding } from './arrival';
import { type FollowGates, gatesOnResult } from './gates';
import { keepUncommitted } from './keep-uncommitted';
import { type Landing, previewText } from './landing';
import { noteOpenSession } from './open-session';
import { type LandingPlan, planLanding, requireRest, stoppedByUncommitted } from './plan';
import { otherQueues, queueMeant } from './queue-meant';
import { hasUnsettledLanding, inWorkshop, makeMove, type Shop, settleLanding } from './workshop';

export interface LandRequest {
  /** By default the latest queue. */
  run?: string;
  /** The last slice to land. */
  through?: string;
  /** A new branch to land on. The user's own, and their files, are left alone. */
  newBranch?: string;
  /** The user knows that this is not the branch that the queue started from. */
  here?: boolean;
  /** Called once the user has agreed, for a front end that may not have shown the question. */
  onAgreed?(preview: string): void;
  /** Shows the gates' progress, and resolves when their run has ended. */
  followGates?: FollowGates;
}

/** Previews, asks, replays a queue's shipped slices on the user's commit, and moves their branch there. A dry run ends at `ready`. */
export async function landQueue(context: Context, request: LandRequest = {}): Promise<Landing> {
  const record = await queueMeant(context, request.run);
  if (record.queue.discarded) {
    const said = [
      `Run ${record.id} was discarded, so it has nothing to land.`,
      ...otherQueues(context.store, record.id),
    ];
    throw new CockpitError('refused', said.join(' '));
  }
  const { root, store } = context;
  const { newBranch } = request;
  if (newBranch !== undefined) await requireNewBranch(root, newBranch);
  const plan = await inWorkshop(context, async (shop) => {
    if (context.dryRun && hasUnsettledLanding(context))
      throw new CockpitError(
        'busy',
        'An earlier landing was interrupted. A dry run cannot recover from that. Land again to recover.',
      );
    const settled = await settleLanding(context, shop);
    if (settled) context.ask.tell?.(settled);
    const planned = await planLanding(context, shop, record, request);
    if (!context.dryRun) noteStanding(store, await stillLanded(context, record), planned);
    return planned;
  });
  const { landing, standing } = plan;
  const elsewhere = newBranch ? undefined : await usualBranch(root, record, landing.into);
  if (plan.work && !newBranch) landing.notes.push(...cautions(context, plan, elsewhere));
  if (!plan.work && landing.result === 'already-landed' && newBranch)
    throw new CockpitError('refused', `Your branch has those slices already, so ${newBranch} was not made.`);
  if (context.dryRun || (!plan.work && landing.result !== 'already-landed')) return landing;
  if (!plan.work) return inWorkshop(context, () => conclude(context, standing, landing));

  await confirm(context, landing, request.here ? undefined : elsewhere);
  request.onAgreed?.(previewText(landing));
  const { work, gated } = await signedAndGated(context, record, plan, request);
  if (gated.result === 'gates-failed') return gated;
  const commit = work.replayed.tip;

  return inWorkshop(context, async (shop) => {
    requireStillShipped(await queueMeant(context, record.id), work.slices);
    addCopies(store, record, work.replayed.slices);
    if (newBranch) await git(root, ['branch', '--no-track', '--', newBranch, commit]);
    const moved: Landing = newBranch
      ? { ...gated, result: 'landed', commit }
      : await move(context, shop, record, gated, work);
    if (moved.result !== 'landed') return moved;
    const now = await standingOf(context, record, commit);
    if (!newBranch) return conclude(context, now, moved);
    noteArrivals(store, now, moved);
    return moved;
  });
}

/** The commits that the user has agreed to: signed where they sign, and through the gates unless that code has passed them. */
export async function signedAndGated(context: Context, record: QueueRecord, plan: LandingPlan, request: LandRequest) {
  const { landing, standing } = plan;
  // A key may ask for its passphrase, so nothing is signed for a preview.
  const signed =
    (await signsCommits(context.root)) &&
    (await inWorkshop(context, (shop) => planLanding(context, shop, record, { ...request, sign: true })));
  const {
    work,
    landing: { commits, from },
  } = signed || plan;
  if (!work || from !== landing.from) throw changedSincePreview(landing.into);
  const prompts = [...standing.arrived, ...work.slices].map(({ prompt }) => prompt);
  const gates = landing.needsGates
    ? await gatesOnResult(context, record.id, work.replayed.tip, prompts, request.followGates)
    : undefined;
  // With no later commit of the user's, only what stays behind can have turned the gates red.
  const without = from === record.queue.base ? work.sentBack : undefined;
  const failure = gates?.problems.length
    ? { result: 'gates-failed' as const, problems: gates.problems, without }
    : undefined;
  return { work, gated: { ...landing, commits, gatesRun: gates?.run, ...failure } };
}

export async function requireNewBranch(root: string, name: string): Promise<void> {
  if (
    name.startsWith('-') ||
    name === 'HEAD' ||
    (await runGit(root, ['check-ref-format', `refs/heads/${name}`])).exitCode !== 0
  )
    throw new CockpitError('usage', `Git does not take "${name}" as the name of a branch. Choose another.`);
  if (await findCommit(root, `refs/heads/${name}`))
    throw new CockpitError(
      'refused',
      `The branch ${name} exists already. Choose another name, or switch to it and land there.`,
    );
}

/** The user may have sent one back, or left it out, while they were being asked. */
export function requireStillShipped({ slices, branch }: QueueRecord, landing: { prompt: string; tip: string }[]): void {
  const stands = ({ prompt, tip }: (typeof landing)[number]) =>
    slices.some((each) => each.prompt === prompt && each.tip === tip && each.result === 'shipped');
  if (!landing.every(stands)) throw changedSincePreview(branch);
}

/** The branch that the queue started from, when that still exists and the user is on another. */
async function usualBranch(root: string, { queue: { from } }: QueueRecord, into: string): Promise<string | undefined> {
  return from !== undefined && from !== into && (await findCommit(root, `refs/heads/${from}`)) ? from : undefined;
}

function cautions({ config }: Context, { landing, work }: LandingPlan, usual?: string): string[] {
  const closes = work?.slices.filter(({ logFile }) => logFile).length ?? 0;
  return [
    usual && `The queue started from ${usual}, and you are on ${landing.into}.`,
    closes > 0 &&
      config.settings.afterClose?.trim() &&
      `Your after_close command then runs for ${count(closes, 'session')}.`,
  ].flatMap((note) => note || []);
}

async function confirm({ ask }: Context, landing: Landing, usual?: string): Promise<void> {
  const { slices, into } = landing;
  const agreed = await ask.confirm({
    title: `Land ${count(slices.length, 'slice')} on ${into}?`,
    detail: previewText(landing),
    brief: previewText(landing, true),
    action: 'Land',
    topic: 'land',
    ...(usual !== undefined && {
      explicit: true,
      topic: 'other-branch' as const,
    }),
  });
  if (!agreed) throw new CockpitError('dismissed', 'Nothing was changed.');
}

/** The user may have gone on working since the preview, so their uncommitted changes are read again. */
async function move(
  context: Context,
  shop: Shop,
  record: QueueRecord,
  landing: Landing,
  work: NonNullable<LandingPlan['work']>,
): Promise<Landing> {
  const commit = work.replayed.tip;
  const { branch, commit: head } = await requireRest(context, record);
  if (branch !== landing.into || head !== landing.from || hasUnsettledLanding(context))
    throw changedSincePreview(landing.into);
  const kept = await keepUncommitted(shop, work.arrival, commit);
  if (!('files' in kept)) return stoppedByUncommitted(landing, kept);
  const { before } = kept;
  const step = {
    branch,
    commit: { from: head, to: commit },
    staged: { from: before.staged, to: kept.staged },
    files: { from: before.files, to: kept.files },
  };
  if (work.arrival.place) await noteOpenSession(context, record.id, work.arrival.place);
  await makeMove(context, shop, step, before.index, `cockpit: land ${record.branch}`);
  return { ...landing, result: 'landed', commit, kept: kept.shared };
}
