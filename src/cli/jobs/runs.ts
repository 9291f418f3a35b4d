import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { git } from '../../git/git';
import { queuesOf } from '../../history/queues';
import { listRuns, readRun } from '../../history/read-run';
import { requireUsersCheckout } from '../../history/users-checkout';
import { allowPaths } from '../../jobs/allow';
import { cancelRun } from '../../jobs/cancel';
import { continueLoop } from '../../jobs/continue-loop';
import { prepareContinue } from '../../jobs/continue-slice';
import { prepareProveAgain } from '../../jobs/prove';
import { isOfQueue } from '../../jobs/queue/answer';
import { prepareRetry } from '../../jobs/retry';
import { prepareReviewAgain } from '../../jobs/review-again';
import type { Context } from '../../jobs/setup/context';
import { openVisit, type Visit } from '../../jobs/setup/context';
import type { PreparedJob } from '../../jobs/setup/prepare';
import { prepareTestLines } from '../../jobs/test-lines';
import { planUndo, runDiff, undoRun } from '../../jobs/undo';
import { CockpitError } from '../../model/errors';
import type { LinePlace } from '../../model/mutant';
import type { Run } from '../../model/run';
import { count, oneLine } from '../../model/text';
import { localTime } from '../../model/time';
import { slicesNamed } from '../../queue/named';
import type { RunStore } from '../../runs/store';
import { isSlice } from '../../verdict/recommend';
import { publicRun } from '../../verdict/show/json';
import type { Line } from '../../verdict/show/styled';
import { RECOMMENDATION_TONE } from '../../verdict/show/text';
import { listedChildren, wordFor } from '../../verdict/show/view';
import { type Call, EXIT, type Handler } from '../shell/command';
import { FINDING_ACTIONS } from './findings';
import { follow, launch, watch } from './launch';
import {
  agentOptions,
  allowedIn,
  contextOf,
  gateOptions,
  originOf,
  positive,
  treeGlob,
  treePath,
  writerOptions,
} from './options';
import { printRun } from './print-run';
import { type RunAction, startsJob } from './run-action';

const HAVE_DRY_RUN = ['resume', 'continue', 'again', 'judge', 'reply', 'fix', 'test', 'prove', 'apply', 'undo'];

/** A run that worked in a checkout of its own is continued instead. */
const ON_USERS_FILES = ['again', 'judge', 'reply', 'undo', 'prove', 'apply'];

const ADDS_TO_BRIEF = [
  'command',
  'message',
  'question',
  'tried',
  'would-change',
  'allow',
  'gate',
  'trust-gates',
  'rounds',
  'tests',
];

const ACTIONS: Record<string, RunAction> = {
  show: async (call, context, id) => printRun(call, await readRun(context, id), context.caller),
  follow: (call, context, id) => follow(call, context, id),
  async cancel(call, context, id) {
    const wasRunning = await cancelRun(context, id);
    if (call.format === 'json') call.printJson(publicRun(await readRun(context, id)));
    else call.print(wasRunning ? `Run ${id} is stopped.` : `Run ${id} had already ended.`);
    return EXIT.ok;
  },
  resume: startsJob(resume),
  continue: (call, visit, id, rest) =>
    (visit.store.tryRead(id)?.role === 'loop' ? sendLoopBack : startsJob(continueSlice))(call, visit, id, rest),
  again: startsJob((call, context, id) =>
    context.store.read(id).role === 'prove'
      ? prepareProveAgain(context, id, gateOptions(call))
      : prepareReviewAgain(context, id, call.value('judge')),
  ),
  async diff(call, context, id) {
    const { base, tip } = context.store.read(id).queue ?? {};
    call.print(base && tip ? await git(context.root, ['diff-tree', '--patch', base, tip]) : await runDiff(context, id));
    return EXIT.ok;
  },
  test: startsJob((call, context, id, places) =>
    prepareTestLines(
      context,
      id,
      places.map((place) => linePlace(context, place)),
      writerOptions(call, context),
    ),
  ),
  undo,
  allow,
  ...FINDING_ACTIONS,
};

export const runs: Handler = async (call) => {
  const [name, run, ...rest] = call.args;
  const context = await openVisit(originOf(call));
  if (name === undefined || name === 'list') {
    if (context.dryRun) call.note('--dry-run has no effect here.');
    return list(call, await listRuns(context, positive(call, 'limit', 1e6) ?? 50));
  }
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action)
    throw new CockpitError('usage', `"${name}" is not an action. Use one of: ${Object.keys(ACTIONS).join(', ')}.`);
  if (run === undefined) throw new CockpitError('usage', `Name the run, as in "cockpit runs ${name} last".`);
  if (context.dryRun && !HAVE_DRY_RUN.includes(name))
    throw new CockpitError('usage', `"runs ${name}" has no --dry-run, so nothing was done.`);
  const named = runNamed(context.store, run);
  // After Apply, "last" is that run, whose findings are those of the review before it.
  const { role, follows } = context.store.tryRead(named) ?? {};
  const isForReview = role === 'apply' && (name === 'again' || Object.hasOwn(FINDING_ACTIONS, name));
  const id = (isForReview && follows) || named;
  if (ON_USERS_FILES.includes(name)) await requireUsersCheckout(context, id, name === 'undo' ? name : 'go-on');
  return action(call, context, id, rest);
};

/** A slice's name stands for its latest turn, in the newest queue that has one. */
function runNamed(store: RunStore, name: string): string {
  try {
    return store.resolve(name);
  } catch (error) {
    const begun = queuesOf(store).map(({ slices }) => slicesNamed(slices, name).filter(({ runId }) => runId));
    const [slice, another] = begun.find(({ length }) => length > 0) ?? [];
    if (slice?.runId && !another) return slice.runId;
    throw error;
  }
}

/** As a verdict prints it, or from the current folder. */
function linePlace(context: Context, text: string): LinePlace {
  const [, file = '', line] = /^(.+):(\d+)$/.exec(text) ?? [];
  if (!line) throw new CockpitError('usage', `"${oneLine(text, 60)}" names no line. Write it as FILE:LINE.`);
  return {
    file: existsSync(join(context.root, file)) ? posix.normalize(file) : treePath(context, file),
    line: Number(line),
  };
}

function continueSlice(call: Call, context: Context, id: string, rest: string[]): Promise<PreparedJob> {
  if (rest.length > 0) throw new CockpitError('usage', `Pass "${oneLine(rest.join(' '), 60)}" with --message TEXT.`);
  return prepareContinue(context, id, {
    ...writerOptions(call, context),
    message: call.value('message'),
    commands: call.values('command').filter((each) => each.trim()),
  });
}

async function sendLoopBack(call: Call, _visit: Visit, id: string, rest: string[]): Promise<number> {
  if (rest.length > 0) throw new CockpitError('usage', `Pass "${oneLine(rest.join(' '), 60)}" with --message TEXT.`);
  const context = await contextOf(call);
  if (context.dryRun) throw new CockpitError('usage', 'Continuing a loop has no --dry-run, so nothing was done.');
  await continueLoop(context, id, { sendBack: { message: call.value('message') } });
  return watch(call, context, id);
}

/** Resuming sends the same brief. With something new to say, or an answer that may be in the prompt, a slice is continued. */
function resume(call: Call, context: Context, id: string): Promise<PreparedJob> {
  const adds = ADDS_TO_BRIEF.some((option) => call.given.includes(option));
  const run = context.store.read(id);
  if (run.checkout || run.queue || (isSlice(run) && (adds || run.verdict?.decision === 'BLOCKED')))
    return continueSlice(call, context, id, []);
  return prepareRetry(context, id, agentOptions(call));
}

function list(call: Call, found: Run[]): number {
  const widthOf = ({ id, children }: Run, depth: number): number =>
    Math.max(2 * depth + id.length + 1, ...children.map((child) => widthOf(child, depth + 1)));
  const width = found.reduce((most, run) => Math.max(most, widthOf(run, 0)), 28);
  const rows = (run: Run, depth: number): Line[] => [
    [
      ['dim', `${'  '.repeat(depth)}${run.id}`.padEnd(width)],
      run.recommendation ? [RECOMMENDATION_TONE[run.recommendation], wordFor(run).padEnd(11)] : 'running    ',
      `${(run.backend ?? '').padEnd(9)}${localTime(run.startedAt)}  ${oneLine(run.asked, 70)}`,
      ['warn', run.stale ? '  stale' : ''],
    ],
    ...listedChildren(run).flatMap((child) => rows(child, depth + 1)),
  ];
  if (call.format === 'json') call.printJson(found.map(publicRun));
  else if (found.length === 0) call.print('No runs in this working tree yet. Start one with "cockpit review".');
  else call.printLines(found.flatMap((run) => rows(run, 0)));
  return EXIT.ok;
}

async function allow(call: Call, _visit: Visit, id: string, named: string[]): Promise<number> {
  const context = await contextOf(call);
  const paths = [...named.map((path) => treeGlob(context, path)), ...allowedIn(call, context)];
  if (isOfQueue(context.store, id)) {
    if (paths.length === 0)
      throw new CockpitError(
        'usage',
        `No path was named. Name the paths to accept, as in "cockpit runs allow ${id} PATH".`,
      );
    return launch(call, context, await prepareContinue(context, id, { allow: paths }));
  }
  const review = await allowPaths(context, id, paths);
  return review ? watch(call, context, review, id) : printRun(call, await readRun(context, id), context.caller);
}

async function undo(call: Call, context: Visit, id: string, named: string[]): Promise<number> {
  const { files, caveats } = await planUndo(context, id, call.flag('turn'));
  const wanted = named.map((path) => treePath(context, path));
  const stranger = wanted.find((path) => !files.some((file) => file.path === path));
  if (stranger)
    throw new CockpitError(
      'usage',
      `Run ${id} left no change in ${stranger} to undo. "cockpit runs diff ${id}" shows what it did.`,
    );
  const ticked = files
    .filter(({ path, yours }) => (wanted.length > 0 ? wanted.includes(path) : !yours))
    .map(({ path }) => path);
  const checklist = files.map(
    ({ path, status, yours, note }) =>
      `[${ticked.includes(path) ? 'x' : ' '}] ${path} (${yours ? `${yours}; name it to undo it` : [status, note].filter(Boolean).join(', ')})`,
  );
  const detail = [...checklist, ...caveats].join('\n');
  if (context.dryRun) {
    if (call.format === 'json') call.printJson({ version: 1, dryRun: true, files, ticked, caveats });
    else call.print(detail);
    return EXIT.ok;
  }
  if (files.length === 0)
    throw new CockpitError('refused', [`Run ${id} has left nothing to undo.`, ...caveats].join('\n'));
  if (ticked.length === 0)
    throw new CockpitError(
      'refused',
      `Nothing of run ${id} was undone. A file that you may have edited is undone only if you name it.\n${detail}`,
    );
  const question = {
    title: `Undo ${count(ticked.length, 'file')}?`,
    detail,
    action: 'Undo',
    topic: 'go-ahead' as const,
  };
  if (!(await call.ask.confirm(question))) throw new CockpitError('dismissed', 'Cancelled.');
  if (call.flag('yes')) call.note(detail);
  return printRun(call, await readRun(context, await undoRun(context, id, ticked, call.flag('turn'))));
}
