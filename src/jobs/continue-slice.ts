import { join } from 'node:path';
import { paragraphs, pathCode } from '../brief/markdown';
import type { BriefRequest } from '../brief/request';
import type { Step, Tests } from '../engine/plan/step';
import { readPlan } from '../engine/plan/stored-plan';
import { agentFacts } from '../engine/plan/task';
import { withRounds } from '../engine/plan/trees';
import { objectionsOf, turnAfter } from '../engine/plan/turn';
import { findStep, ownSteps, stepsIn, tasksIn } from '../engine/plan/walk';
import { readRun } from '../history/read-run';
import { recentRecords } from '../history/recent';
import { settle } from '../history/recover';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import type { Run } from '../model/run';
import { someOf } from '../model/text';
import { copyInto, frozenFolder } from '../runs/frozen-folder';
import type { Session } from '../session/session';
import { resumeObstacle } from '../verdict/resumable';
import { openWritableSession, writeBounds } from './implement';
import { isOfQueue, prepareAnswer } from './queue/answer';
import { avoidSelfAudit, nextTask } from './retry';
import type { Context } from './setup/context';
import { type PreparedJob, prepareJob } from './setup/prepare';
import { promptParts } from './setup/purpose';
import { askForMessage, type ContinueRequest, TRY_AGAIN, whatIsAllowed, whatWasSaid } from './slice/later-turn';
import { moveToSession } from './slice/open-session';
import { settleProfile } from './slice/profile';
import { asksTheSame } from './slice/same-words';
import { promptAsItIs } from './slice/slice';
import { statedField } from './slice/suggestions';

export type { ContinueRequest } from './slice/later-turn';

/** The next turn of a slice: in the writer's own session where that can go on, and measured from the slice's start. */
export function prepareContinue(context: Context, runId: string, request: ContinueRequest): Promise<PreparedJob> {
  if (isOfQueue(context.store, runId)) return prepareAnswer(context, runId, request);
  return prepareJob(context, async (id) => {
    const earlier = await latestTurn(context, runId);
    const { plan } = readPlan(context, earlier.id);
    const write = findStep(ownSteps(plan), 'write');
    if (!write) throw notASlice(earlier);
    const session = await openWritableSession(context);
    moveToSession(plan, session);
    const due = findStep(ownSteps(plan), 'review-due');
    const review = await latestReview(context, earlier, due?.follows);
    const turn = turnAfter(context.store, earlier, review);

    const prompt = changedPrompt(context, earlier, write.task.brief);
    retest(
      context,
      plan,
      request.tests ?? (prompt.now && statedField(prompt.now.text, 'tests') === 'optional' ? 'optional' : undefined),
    );
    const widened = await widen(context, session, plan, request);
    const isAsking = earlier.verdict?.decision === 'BLOCKED';
    const needsWords =
      earlier.outcome === 'reported' &&
      !prompt.now &&
      widened.length === 0 &&
      !request.tests &&
      (isAsking || turn.news.length === 0);
    const given = paragraphs(request.message, request.question, request.tried, request.wouldChange).trim();
    const message = given || (needsWords ? await askForMessage(context, earlier) : '');
    const said = whatWasSaid(prompt.now, message);
    // The reviewer judges the work by what was asked in the end.
    for (const { brief } of stepsIn(plan).flatMap(tasksIn)) {
      brief.later = [...(brief.later ?? []), ...said];
      Object.assign(brief, promptParts(prompt.now));
    }
    // A turn that was cut short may never have acted on what it was handed.
    const unheard = earlier.outcome === 'reported' && !isAsking ? [] : (write.task.turn?.news ?? []);
    turn.news = [...new Set([...unheard, ...turn.news, ...undoneSince(context, earlier), ...widened, ...said])];
    if (turn.news.length === 0) turn.news = [TRY_AGAIN];

    const mustStartAfresh = request.backend === undefined && resumeObstacle(earlier) !== undefined;
    const afresh = { backend: write.task.agent.backend, because: 'it had the last turn' };
    const task = await nextTask(context, earlier, write.task, { ...request, ...(mustStartAfresh && afresh) });
    write.task = { ...task, turn, resume: task.resume && { ...task.resume, cutShort: false } };
    write.continues = earlier.id;
    if (due && review && objectionsOf(review).length > 0) due.follows = review.id;
    avoidSelfAudit(plan, write.task);
    copyInto(join(frozenFolder(context, earlier.id), 'images'), join(frozenFolder(context, id), 'images'));

    const { role, asked, follows, underCockpit } = earlier;
    const warnings = [prompt.warning, request.judge !== undefined && 'A slice keeps the judge that it started with.'];
    return {
      plan: withRounds(plan, request.rounds),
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
    ? new CockpitError('refused', `Run ${id} is a full loop.`, { next: { action: 'continue-loop', run: id } })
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
      store.relationOf(each) !== 'opinion' &&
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
        warning: `The writer changed ${now.path}, so the prompt counts as it was before. Say what is new in a message.`,
      }
    : { now };
}

/** Gives the plan the paths, commands and gates of the request. Answers with what the writer is told of them. */
async function widen(context: Context, session: Session, plan: Step, request: ContinueRequest): Promise<string[]> {
  const { allow = [], commands = [] } = request;
  const write = findStep(ownSteps(plan), 'write');
  const bounds = write?.task.brief.bounds;
  const gating = findStep(ownSteps(plan), 'gates');
  if (!bounds || !gating) return [];
  const regated = Boolean(request.gates?.length || request.trustGates);
  if (regated) {
    const profile = await settleProfile(context, session, gating.gates.commands, request);
    const { gates } = writeBounds(context, session, profile);
    for (const step of ownSteps(plan))
      if ('gates' in step)
        step.gates = { ...step.gates, commands: gates.commands, approved: gates.approved, install: gates.install };
    bounds.gates = profile.gates;
  }
  write.accepted = [...new Set([...(write.accepted ?? []), ...allow])];
  // An empty list is the whole project, which a path must not narrow.
  if (bounds.allow.length > 0) bounds.allow = [...new Set([...bounds.allow, ...allow])];
  bounds.commands = [...new Set([...bounds.commands, ...commands])];
  return [...whatIsAllowed(allow, commands), ...(regated ? ['The gates are now those in part 5.'] : [])];
}

/** A later turn follows what the user has since said of the tests, and of the experiments. */
function retest({ config }: Context, plan: Step, tests?: Tests): void {
  const step = findStep(ownSteps(plan), 'experiments');
  if (step) Object.assign(step, { tests: tests ?? step.tests, off: !config.settings.experiments });
}
