// Continuing a slice of a queue: one that is parked goes on, and one that has shipped is sent back.

import { existsSync } from 'node:fs';
import { objectionsOf, turnAfter } from '../../engine/plan/turn';
import { onlyWriterMends } from '../../evidence/checks';
import { landedOf } from '../../history/landed';
import type { QueueRecord } from '../../history/queues';
import { readRun } from '../../history/read-run';
import { CockpitError } from '../../model/errors';
import { isOfSameSlice, isUnderWay, type QueuedSlice } from '../../model/queue';
import { related } from '../../model/relation';
import { someOf } from '../../model/text';
import { mendOf } from '../../queue/mend';
import { notesOf, type Request } from '../../queue/notes';
import { requireUnlanded } from '../../queue/standing';
import type { RunStore } from '../../runs/store';
import { lacksOnlyReview } from '../../verdict/queue-review';
import { nameOfSlice } from '../../verdict/show/queue-offers';
import type { Context } from '../setup/context';
import { type PreparedJob, prepareJob } from '../setup/prepare';
import { type ContinueRequest, newsOf, whatIsAdded } from '../slice/later-turn';
import { asksTheSame } from '../slice/same-words';
import { promptAsItIs } from '../slice/slice';
import { requireFilled } from './buildable';
import { openQueue, sittingFor, storedPlan } from './stored';

type Begun = QueuedSlice & { runId: string };

/** Findings or missed lines that the user has picked, as the writer is told them. */
export interface Picked {
  review?: string;
  news: string[];
  /** The user's comments on lines, each in one line. */
  comments?: string[];
}

const jobOf = (id: string) => id.split('.', 1)[0] ?? id;

export function isOfQueue(store: RunStore, id: string): boolean {
  return store.tryRead(jobOf(id))?.role === 'queue';
}

export function prepareAnswer(
  context: Context,
  runId: string,
  given: ContinueRequest,
  picked?: Picked,
): Promise<PreparedJob> {
  return prepareJob(context, async () => {
    const { record, slice } = await sliceToContinue(context, runId);
    const { backend, model, effort, permissions, timeoutSeconds, judge, rounds, gates, trustGates } = given;
    const unused = [
      backend,
      model,
      effort,
      permissions,
      timeoutSeconds,
      judge,
      rounds,
      gates?.[0],
      trustGates || undefined,
    ];
    const warnings = [
      unused.some((each) => each !== undefined) &&
        'A slice keeps the agents, gates and rounds that it was started with. To use different ones, drop the slice and build it again.',
      slice.checkout &&
        !existsSync(slice.checkout) &&
        `The slice's workspace is gone, so it is built from the start. Run ${slice.runId} still has the diff of its earlier work.`,
    ];
    const request = await requestFor(context, record.id, slice, given, picked);
    return { ...sittingFor(context, record, request), warning: warnings.filter(Boolean).join(' ') || undefined };
  });
}

export async function sliceToContinue(context: Context, runId: string): Promise<{ record: QueueRecord; slice: Begun }> {
  const record = await openQueue(context, jobOf(runId));
  const slice = sliceMeant(context.store, record, runId);
  if (slice.result === 'shipped') await requireUnlanded(context, record, [slice]);
  return { record, slice };
}

/** Any run of a slice stands for it, and the queue's own for its one parked slice, or else its only one. */
function sliceMeant(store: RunStore, { id, slices }: QueueRecord, runId: string): Begun {
  const named = store.read(runId);
  const begun = slices.filter((slice): slice is Begun => slice.runId !== undefined);
  const parked = begun.filter(({ result, outdated }) => result === 'parked' && !outdated);
  const asking = parked.filter(({ question }) => question);
  const landed = landedOf(store, id).map(({ prompt }) => prompt);
  const unlanded = begun.filter(({ prompt, result }) => result === 'shipped' && !landed.includes(prompt));
  const likely =
    [asking.length === 1 ? asking : [], parked, unlanded, begun.slice(-1)].find(({ length }) => length > 0) ?? [];
  const [slice, another] =
    runId === id ? likely : begun.filter((each) => isOfSameSlice(store.tryRead(each.runId), named));
  if (another) {
    const turns = (parked.length > 0 ? parked : unlanded).map((each) => `${each.runId} (${each.title})`);
    throw new CockpitError(
      'usage',
      `Several slices are ${parked.length > 0 ? 'parked' : 'waiting to land'}. Name the run of one: ${someOf(turns, 10)}.`,
    );
  }
  if (!slice)
    throw new CockpitError('refused', `Run ${runId} has no work to continue.`, {
      next: { action: 'show-run', run: id },
    });
  if (slice.outdated)
    throw new CockpitError(
      'refused',
      `The prompt of "${slice.title}" is no longer queued, so it can only be dropped.`,
      { next: { action: 'drop', name: nameOfSlice(slice) } },
    );
  if (isUnderWay(slice))
    throw new CockpitError('busy', `"${slice.title}" is still going.`, { next: { action: 'follow-run', run: id } });
  return slice;
}

async function requestFor(
  context: Context,
  id: string,
  slice: Begun,
  given: ContinueRequest,
  picked?: Picked,
): Promise<Request> {
  const { store } = context;
  const { prompt, runId, paused, reason } = slice;
  const notes = notesOf({ store, id }, prompt);
  const isShipped = slice.result === 'shipped';
  const isJoining = !isShipped && notes.earned !== undefined;
  const [last, run, mend] = [store.read(runId), await readRun(context, runId), await mendOf(context, id, slice)];
  // Only the user can have changed it here: the writer has a copy.
  const frozen = storedPlan(context, id).slices.find((each) => each.prompt === prompt)?.attempt.task.brief.prompt;
  const onDisk = frozen && promptAsItIs(context.root, frozen.path);
  const now = onDisk && !asksTheSame(onDisk.text, (notes.told?.prompt ?? frozen)?.text) ? onDisk : undefined;
  if (now) requireFilled([now]);
  const review = related(run, 'review').findLast(({ outcome }) => outcome === 'reported');
  const objected = review && objectionsOf(review).length > 0 ? review.id : undefined;
  const unheard = notes.next && (!notes.next.run || last.outcome !== 'reported') ? notes.next : undefined;
  const turn = turnAfter(store, last, review);
  // What parked a slice that had earned `ship` is no check of its own.
  const isHeld = run.recommendation === 'ship' && !isShipped && !unheard && !paused;
  const failures = mend ? [] : [...turn.news, ...(isHeld ? [`Your work could not be committed. ${reason}`] : [])];
  const news = [...(unheard?.turn.news ?? []), ...(picked?.news ?? failures)];

  const isSound =
    last.verdict?.decision === 'DONE' && !isShipped && !unheard && !objected && !last.checks.some(onlyWriterMends);
  const needsReview = isSound && lacksOnlyReview(run);
  const isAnswered = Boolean(paused || mend || needsReview || isJoining);
  const added = await whatIsAdded(context, last, given, { prompt: now, toActOn: news.length > 0, isAnswered });
  const told = { ...added.told, comments: picked?.comments };
  const said = added.isForWriter || picked !== undefined;
  if (isJoining && (added.isNew || picked))
    throw new CockpitError(
      'refused',
      "This slice has passed, and is only waiting to be added to the queue's branch. Continue it with no message.",
    );
  const recheck = isSound && !said && !mend && (added.isNew || needsReview);
  if (isJoining || recheck || (mend && !said) || (paused && !added.isNew && !said))
    return { kind: 'continue', prompt, told, recheck };
  const next = {
    turn: { ...turn, news: newsOf(news, added.news) },
    after: runId,
    measureFrom: unheard && !unheard.run ? unheard.measureFrom : runId,
    review: picked?.review ?? objected,
    said,
  };
  return { kind: 'continue', prompt, told, next };
}
