import { join } from 'node:path';
import { pathCode } from '../brief/markdown';
import type { BriefRequest } from '../brief/request';
import { type Attempt, withTold, withTurn } from '../engine/plan/attempt';
import { withMemory } from '../engine/plan/memory';
import { readPlan } from '../engine/plan/stored-plan';
import { agentFacts } from '../engine/plan/task';
import { objectionsOf, turnAfter } from '../engine/plan/turn';
import { readRun } from '../history/read-run';
import { recentRecords } from '../history/recent';
import { settle } from '../history/recover';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import type { Run } from '../model/run';
import { someOf } from '../model/text';
import { copyInto, frozenFolder } from '../runs/frozen-folder';
import { recallForReader, recallForWriter } from '../session/memory';
import type { Session } from '../session/session';
import { resumeObstacle } from '../verdict/resumable';
import { openWritableSession, writeBounds } from './implement';
import { isOfQueue, prepareAnswer } from './queue/answer';
import { nextTask } from './retry';
import type { Context } from './setup/context';
import { type PreparedJob, prepareJob } from './setup/prepare';
import { type ContinueRequest, inOpenSession, newsOf, whatIsAdded } from './slice/later-turn';
import { settleProfile } from './slice/profile';
import { asksTheSame } from './slice/same-words';
import { promptAsItIs } from './slice/slice';
import { experimentSettings } from './slice/writer';

export type { ContinueRequest } from './slice/later-turn';

/** The next turn of a slice: in the writer's own session where that can go on, and measured from the slice's start. */
export function prepareContinue(context: Context, runId: string, request: ContinueRequest): Promise<PreparedJob> {
  if (isOfQueue(context.store, runId)) return prepareAnswer(context, runId, request);
  return prepareJob(context, async (id) => {
    const earlier = await latestTurn(context, runId);
    const { plan } = readPlan(context, earlier.id);
    if (plan.kind !== 'attempt') throw notASlice(earlier);
    const session = await openWritableSession(context);
    const review = await latestReview(context, earlier, plan.followUp?.follows);
    const turn = turnAfter(context.store, earlier, review);
    const prompt = changedPrompt(context, earlier, plan.task.brief);
    const isRegated = Boolean(request.gates?.length || request.trustGates);
    const gated = isRegated ? await withGatesOf(context, session, plan, request) : plan;
    const added = await whatIsAdded(context, earlier, request, {
      prompt: prompt.now,
      toActOn: turn.news.length > 0,
      isAnswered: isRegated,
    });
    const memory = await recallForWriter(context, session, earlier.prompt);
    const current = withMemory(gated, memory, recallForReader(context, session, earlier.prompt));
    const attempt = inOpenSession(withTold(current, added.told), session);
    // A turn that was cut short may never have acted on what it was handed.
    const isHeard = earlier.outcome === 'reported' && earlier.verdict?.decision !== 'BLOCKED';
    const news = newsOf(
      isHeard ? [] : (plan.task.turn?.news ?? []),
      turn.news,
      undoneSince(context, earlier),
      isRegated ? ['The gates are now those in part 5.'] : [],
      added.news,
    );

    const mustStartAfresh = request.backend === undefined && resumeObstacle(earlier) !== undefined;
    const afresh = { backend: plan.task.agent.backend, because: 'it had the last turn' };
    const next = await nextTask(context, earlier, attempt.task, { ...request, ...(mustStartAfresh && afresh) });
    const task = { ...next, turn: { ...turn, news }, resume: next.resume && { ...next.resume, cutShort: false } };
    const objected = review && objectionsOf(review).length > 0 ? review.id : undefined;
    const experiments = attempt.experiments && { ...attempt.experiments, ...experimentSettings(context) };
    copyInto(join(frozenFolder(context, earlier.id), 'images'), join(frozenFolder(context, id), 'images'));

    const { role, asked, follows, underCockpit } = earlier;
    const warnings = [prompt.warning, request.judge !== undefined && 'A slice keeps the judge that it started with.'];
    return {
      plan: { ...withTurn(attempt, task, earlier.id, objected), experiments, rounds: request.rounds ?? attempt.rounds },
      facts: {
        role,
        asked,
        follows,
        underCockpit,
        prompt: earlier.prompt,
        continues: earlier.id,
        frozenIn: id,
        ...agentFacts(task.agent),
      },
      warning: warnings.filter(Boolean).join(' ') || undefined,
    };
  });
}

/** Any turn of a slice, its review or the undo of one turn stands for the slice, which goes on from its last turn. */
async function latestTurn(context: Context, runId: string): Promise<RunRecord> {
  const { store } = context;
  const named = store.read(runId);
  let id = (named.undoesTurn && named.follows) || named.job;
  const records = recentRecords(store, Number.POSITIVE_INFINITY).reverse();
  for (const record of records) if (record.continues === id) id = record.id;
  const run = await settle(context, id);
  if (!run.endedAt)
    throw new CockpitError('busy', `Run ${id} is still going.`, { next: { action: 'follow-run', run: id } });
  if (kindOf(run.role) !== 'write') throw notASlice(run);
  return run;
}

/** A writer that goes on in its own session would take its work to be still there. */
function undoneSince({ store }: Context, turn: RunRecord): string[] {
  const undos = recentRecords(store).filter(({ role }) => role === 'undo');
  const inForce = (id: string): RunRecord[] =>
    undos.filter((undo) => undo.follows === id && inForce(undo.id).length === 0);
  const paths = [...new Set(inForce(turn.id).flatMap(({ changedFiles }) => changedFiles))];
  return paths.length > 0
    ? [`The user has undone changes of yours in ${someOf(paths.map(pathCode), 40)}. Read them again first.`]
    : [];
}

function notASlice({ id, role }: RunRecord): CockpitError {
  return role === 'loop'
    ? new CockpitError('refused', `Run ${id} is a full loop, so it cannot be continued as a slice.`, {
        next: { action: 'continue-loop', run: id },
      })
    : new CockpitError('refused', `No agent wrote in run ${id}, so it has no work to continue.`, {
        next: { action: 'list-runs' },
      });
}

/** The last review of this turn's files, whoever started it, or else the one that the turn was answering. */
async function latestReview(context: Context, turn: RunRecord, answered?: string): Promise<Run | undefined> {
  const { store } = context;
  const written = new Set(turn.changedFiles);
  const since = recentRecords(store).find(
    (each) =>
      kindOf(each.role) === 'review' &&
      each.outcome === 'reported' &&
      each.startedAt >= turn.startedAt &&
      each.relation !== 'opinion' &&
      each.subject?.files.some(({ path }) => written.has(path)),
  );
  const id = since?.id ?? answered;
  return id !== undefined && store.has(id) ? readRun(context, id) : undefined;
}

/** Only the user's edits count: a writer must not rewrite what it is judged by. */
function changedPrompt(
  context: Context,
  { changes = [] }: RunRecord,
  { prompt }: BriefRequest,
): { now?: BriefRequest['prompt']; warning?: string } {
  const now = prompt && promptAsItIs(context.root, prompt.path);
  if (!now || asksTheSame(now.text, prompt?.text)) return {};
  return changes.some(({ path, by }) => path === now.path && by !== 'user')
    ? {
        warning: `The writer changed ${now.path}, so we use the prompt as it was before. To change the task, send a message.`,
      }
    : { now };
}

async function withGatesOf(
  context: Context,
  session: Session,
  attempt: Attempt,
  request: ContinueRequest,
): Promise<Attempt> {
  const profile = await settleProfile(context, session, attempt.gates.commands, request);
  const { commands, approved, install } = writeBounds(context, session, profile).gates;
  const { brief } = attempt.task;
  return {
    ...attempt,
    task: { ...attempt.task, brief: { ...brief, bounds: brief.bounds && { ...brief.bounds, gates: commands } } },
    gates: { ...attempt.gates, commands, approved, install },
  };
}
