// Continuing a parked slice. It goes on in its queue, and so do the slices that waited for it.

import { existsSync } from 'node:fs';
import { paragraphs } from '../../brief/markdown';
import { queueTree } from '../../engine/plan/trees';
import { objectionsOf, turnAfter } from '../../engine/plan/turn';
import { writeOf } from '../../engine/plan/walk';
import { notesOf, type Request } from '../../engine/queue/notes';
import type { QueueRecord } from '../../history/queues';
import { readRun } from '../../history/read-run';
import { CockpitError } from '../../model/errors';
import { isOfSameSlice, isUnderWay, type QueuedSlice } from '../../model/queue';
import { related } from '../../model/relation';
import { someOf } from '../../model/text';
import type { RunStore } from '../../runs/store';
import { CHECK } from '../../verdict/checks/names';
import { lacksOnlyReview } from '../../verdict/queue-review';
import type { Context } from '../setup/context';
import { type PreparedJob, prepareJob } from '../setup/prepare';
import { promptParts } from '../setup/purpose';
import { sittingsOf } from '../setup/resume-queue';
import { askForMessage, type ContinueRequest, TRY_AGAIN, whatIsAllowed, whatWasSaid } from '../slice/later-turn';
import { promptAsItIs } from '../slice/slice';
import { statedField } from '../slice/suggestions';
import { requireFilled } from './buildable';
import { atRest, limitsNow, openQueue, storedPlan } from './stored';

const WRITERS_TO_MEND: string[] = [
  CHECK.gate,
  CHECK.requirements,
  CHECK.changedSomething,
  CHECK.conflicts,
  CHECK.packages,
];

const jobOf = (id: string) => id.split('.', 1)[0] ?? id;

export function isOfQueue(store: RunStore, id: string): boolean {
  return store.tryRead(jobOf(id))?.role === 'queue';
}

export function prepareAnswer(context: Context, runId: string, given: ContinueRequest): Promise<PreparedJob> {
  return prepareJob(context, async () => {
    const record = await openQueue(context, jobOf(runId));
    const { id, asked, branch, slices, queue } = record;
    const slice = parkedSlice(context.store, record, runId);
    const { opening, building } = storedPlan(context, id);
    const planned = building.slices.find(({ prompt }) => prompt === slice.prompt);
    const frozen = planned && writeOf(planned.step).task.brief.prompt;
    const request = await requestFor(context, id, slice, frozen, given);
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
        'A slice keeps the agents, gates and rounds that it was started with. Drop it to have it built with others.',
      slice.checkout &&
        !existsSync(slice.checkout) &&
        `Its checkout is gone, so it is built afresh. Run ${slice.runId} still has the diff of its earlier work.`,
    ];
    return {
      plan: queueTree(atRest(opening), { ...building, limits: limitsNow(building), take: [] }),
      facts: { role: 'queue', asked, branch, slices, queue },
      resumes: { id, sittings: sittingsOf(context.store, id), request },
      warning: warnings.filter(Boolean).join(' ') || undefined,
    };
  });
}

/** Any run of a slice stands for it, and the queue's own for its one parked slice. */
function parkedSlice(store: RunStore, { id, slices }: QueueRecord, runId: string): QueuedSlice & { runId: string } {
  const named = store.read(runId);
  const parked = slices.filter(({ result, runId: turn, outdated }) => result === 'parked' && turn && !outdated);
  const asking = parked.filter(({ question }) => question);
  const [slice, another] =
    runId === id
      ? asking.length === 1
        ? asking
        : parked
      : slices.filter((each) => each.runId && isOfSameSlice(store.tryRead(each.runId), named));
  if (another) {
    const turns = parked.map((each) => `${each.runId} (${each.title})`);
    throw new CockpitError('usage', `Several slices are parked. Name the run of one: ${someOf(turns, 10)}.`);
  }
  if (slice?.result === 'shipped')
    throw new CockpitError('refused', `"${slice.title}" has shipped.`, { next: { action: 'land-queue', run: id } });
  if (slice?.outdated)
    throw new CockpitError('refused', `The prompt of "${slice.title}" is no longer queued, so it can only be dropped.`);
  if (slice && isUnderWay(slice))
    throw new CockpitError('busy', `"${slice.title}" is still going.`, { next: { action: 'follow-run', run: id } });
  if (slice?.runId) return { ...slice, runId: slice.runId };
  throw new CockpitError('refused', `Run ${runId} has no parked slice to continue.`, { next: { action: 'run-queue' } });
}

async function requestFor(
  context: Context,
  id: string,
  { prompt, runId, paused, reason }: QueuedSlice & { runId: string },
  frozen: ReturnType<typeof promptAsItIs>,
  given: ContinueRequest,
): Promise<Request> {
  const { store } = context;
  const { allow = [], commands = [] } = given;
  const notes = notesOf({ store, id }, prompt);
  const [last, run] = [store.read(runId), await readRun(context, runId)];
  // Only the user can have changed it here: the writer has a copy.
  const onDisk = frozen && promptAsItIs(context.root, frozen.path);
  const now = onDisk && onDisk.text !== (notes.told?.prompt ?? frozen)?.text ? onDisk : undefined;
  if (now) requireFilled([now]);
  const tests = given.tests ?? (now && statedField(now.text, 'tests') === 'optional' ? 'optional' : undefined);
  const widened = whatIsAllowed(allow, commands);
  const review = related(run, 'review').findLast(({ outcome }) => outcome === 'reported');
  const unheard = notes.next && (!notes.next.run || last.outcome !== 'reported') ? notes.next : undefined;
  const turn = turnAfter(store, last, review);
  const isAsking = last.verdict?.decision === 'BLOCKED';
  // What parked a slice that had earned `ship` is no check of its own.
  const obstacle =
    run.recommendation === 'ship' && !unheard && !paused ? [`Your work could not be committed. ${reason}`] : [];
  const news = [...(unheard?.turn.news ?? []), ...turn.news, ...obstacle];

  const words = paragraphs(given.message, given.question, given.tried, given.wouldChange).trim();
  const isNew = Boolean(words || now || widened.length > 0 || given.tests);
  // Accepting a path or going without a test changes what counts, and leaves the writer nothing to do.
  const isSound =
    last.verdict?.decision === 'DONE' &&
    !unheard &&
    !(review && objectionsOf(review).length > 0) &&
    !last.checks.some(({ name, result }) => result === 'failed' && WRITERS_TO_MEND.includes(name));
  const recheck = isSound && !words && !now && commands.length === 0 && (isNew || lacksOnlyReview(run));
  const needsWords = !recheck && !isNew && !paused && last.outcome === 'reported' && (isAsking || news.length === 0);
  const later = whatWasSaid(now, needsWords ? await askForMessage(context, last) : words);
  const told = { later, allow, commands, ...(tests && { tests }), ...promptParts(now) };
  if (notes.earned && isNew)
    throw new CockpitError(
      'refused',
      'This slice has passed, and only waits to join the branch. Continue it with no message.',
    );
  if (notes.earned || recheck || (paused && !isNew)) return { kind: 'continue', prompt, told, recheck };
  const all = [...new Set([...news, ...widened, ...later])];
  const measureFrom = unheard && !unheard.run ? unheard.measureFrom : runId;
  const objected = review && objectionsOf(review).length > 0 ? review.id : undefined;
  const next = {
    turn: { ...turn, news: all.length > 0 ? all : [TRY_AGAIN] },
    after: runId,
    measureFrom,
    review: objected,
  };
  return { kind: 'continue', prompt, told, next };
}
