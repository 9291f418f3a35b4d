import { changedSincePreview } from '../../cockpit/edit/edit';
import { commitTree, signsCommits, type Workshop } from '../../git/landing/trees';
import { findCommit } from '../../git/revisions';
import type { QueueRecord } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import { count } from '../../model/text';
import type { Context } from '../setup/context';
import { conclude, noteStanding } from './arrival';
import { keepUncommitted } from './combine';
import { type FollowGates, gatesOnResult } from './gates';
import { type Landing, previewText } from './landing';
import { noteOpenSession } from './open-session';
import { type LandingPlan, planLanding, requireRest, stoppedByUncommitted } from './plan';
import { otherQueues, queueMeant } from './queue-meant';
import { hasUnsettledLanding, inWorkshop, makeMove, settleLanding } from './workshop';

export interface LandRequest {
  /** By default the latest queue. */
  run?: string;
  /** The last slice to land. */
  through?: string;
  /** The user knows that this is not the branch that the queue started from. */
  here?: boolean;
  /** Called once the user has agreed, for a front end that may not have shown the question. */
  onAgreed?(preview: string): void;
  /** Shows the gates' progress, and resolves when their run has ended. */
  followGates?: FollowGates;
}

/** Previews, asks, and brings a queue's shipped slices into the user's branch. A dry run ends at `ready`. */
export async function landQueue(context: Context, request: LandRequest = {}): Promise<Landing> {
  const record = await queueMeant(context, request.run);
  if (record.queue.discarded) {
    const said = [
      `Run ${record.id} was discarded, so it has nothing to land.`,
      ...otherQueues(context.store, record.id),
    ];
    throw new CockpitError('refused', said.join(' '));
  }
  const plan = await inWorkshop(context, async (shop) => {
    if (context.dryRun && hasUnsettledLanding(context))
      throw new CockpitError(
        'busy',
        'An earlier landing was interrupted. Landing again settles it first; a dry run cannot.',
      );
    const settled = await settleLanding(context, shop);
    if (settled) context.ask.tell?.(settled);
    const planned = await planLanding(context, shop, record, request.through);
    if (!context.dryRun) noteStanding(context.store, planned);
    return planned;
  });
  const { landing, work, standing } = plan;
  const elsewhere = await usualBranch(context.root, record, landing.into);
  if (work) landing.notes.push(...cautions(context, plan, elsewhere));
  if (context.dryRun || (!work && landing.result !== 'already-landed')) return landing;
  if (!work) return inWorkshop(context, () => conclude(context, standing, landing));

  await confirm(context, landing, request.here ? undefined : elsewhere);
  request.onAgreed?.(previewText(landing));
  const { made } = work.combined;
  const isSigned = made && (await signsCommits(context.root));
  const commit = isSigned ? await commitTree(context.root, { ...made, sign: true }) : work.combined.commit;
  const arrived = [...standing.arrived, ...work.slices];
  const prompts = arrived.map(({ prompt }) => prompt);
  const gates = landing.merges
    ? await gatesOnResult(context, record.id, commit, prompts, request.followGates)
    : undefined;
  const gated = { ...landing, gatesRun: gates?.run };
  if (gates?.problems.length) return { ...gated, result: 'gates-failed', problems: gates.problems };
  return inWorkshop(context, async (shop) => {
    const moved = await move(context, shop, record, { ...plan, landing: gated, work }, commit);
    if (moved.result !== 'landed') return moved;
    return conclude(context, { ...standing, arrived }, moved);
  });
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
    action: 'Land',
    flagHint: 'Pass --yes to land.',
    ...(usual !== undefined && {
      explicit: true,
      flagHint: `Switch to ${usual}, or pass --here --yes to land on ${into}.`,
    }),
  });
  if (!agreed) throw new CockpitError('dismissed', 'Nothing was changed.');
}

/** The user may have gone on working since the preview, so their uncommitted changes are read again. */
async function move(
  context: Context,
  shop: Workshop,
  record: QueueRecord,
  { landing, work }: Required<LandingPlan>,
  commit: string,
): Promise<Landing> {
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
