import { listRuns, readRun } from '../../history/read-run';
import { allowPaths } from '../../jobs/allow';
import { cancelRun } from '../../jobs/cancel';
import { prepareRetry } from '../../jobs/retry';
import { prepareReviewAgain } from '../../jobs/review-again';
import { openVisit, type Visit } from '../../jobs/setup/context';
import { planUndo, runDiff, undoRun } from '../../jobs/undo';
import { CockpitError } from '../../model/errors';
import type { Run } from '../../model/run';
import { count, oneLine } from '../../model/text';
import { localTime } from '../../model/time';
import type { Line } from '../../verdict/show/styled';
import { RECOMMENDATION_TONE } from '../../verdict/show/text';
import { type Call, EXIT, type Handler } from '../shell/command';
import { FINDING_ACTIONS } from './findings';
import { follow, watch } from './launch';
import { boundsOptions, contextOf, originOf, positive, treeGlob, treePath, writerOptions } from './options';
import { printRun } from './print-run';
import { type RunAction, startsJob } from './run-action';

const HAVE_DRY_RUN = ['resume', 'again', 'judge', 'reply', 'fix', 'undo'];

const ACTIONS: Record<string, RunAction> = {
  show: async (call, context, id) => printRun(call, await readRun(context, id), context.caller),
  follow: (call, context, id) => follow(call, context, id),
  async cancel(call, context, id) {
    const wasRunning = await cancelRun(context, id);
    if (call.format === 'json') call.printJson(await readRun(context, id));
    else call.print(wasRunning ? `Run ${id} is stopped.` : `Run ${id} had already ended.`);
    return EXIT.ok;
  },
  resume: startsJob((call, context, id) => prepareRetry(context, id, writerOptions(call, context))),
  again: startsJob((call, context, id) => prepareReviewAgain(context, id, call.value('judge'))),
  async diff(call, context, id) {
    call.print(await runDiff(context, id));
    return EXIT.ok;
  },
  undo,
  allow,
  ...FINDING_ACTIONS,
};

export const runs: Handler = async (call) => {
  const [name, run, ...rest] = call.args;
  const context = await openVisit(originOf(call));
  if (name === undefined || name === 'list')
    return list(call, await listRuns(context, positive(call, 'limit', 1e6) ?? 50));
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action)
    throw new CockpitError('usage', `"${name}" is not an action. Use one of: ${Object.keys(ACTIONS).join(', ')}.`);
  if (run === undefined) throw new CockpitError('usage', `Name the run, as in "cockpit runs ${name} last".`);
  if (context.dryRun && !HAVE_DRY_RUN.includes(name))
    throw new CockpitError('usage', `"runs ${name}" has no --dry-run, so nothing was done.`);
  return action(call, context, context.store.resolve(run), rest);
};

function list(call: Call, found: Run[]): number {
  const rows = (run: Run, depth: number): Line[] => [
    [
      ['dim', `${'  '.repeat(depth)}${run.id}`.padEnd(28)],
      run.recommendation ? [RECOMMENDATION_TONE[run.recommendation], run.recommendation.padEnd(11)] : 'running    ',
      `${(run.backend ?? '').padEnd(9)}${localTime(run.startedAt)}  ${oneLine(run.asked, 70)}`,
      ['warn', run.stale ? '  stale' : ''],
    ],
    ...run.children.flatMap((child) => rows(child, depth + 1)),
  ];
  if (call.format === 'json') call.printJson(found);
  else if (found.length === 0) call.print('No runs in this working tree yet. Start one with "cockpit review".');
  else call.printLines(found.flatMap((run) => rows(run, 0)));
  return EXIT.ok;
}

async function allow(call: Call, _visit: Visit, id: string, named: string[]): Promise<number> {
  const context = await contextOf(call);
  const paths = [...named.map((path) => treeGlob(context, path)), ...(boundsOptions(call, context).allow ?? [])];
  const review = await allowPaths(context, id, paths);
  return review ? watch(call, context, review, id) : printRun(call, await readRun(context, id), context.caller);
}

async function undo(call: Call, context: Visit, id: string, named: string[]): Promise<number> {
  const { files, caveats } = await planUndo(context, id);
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
  if (ticked.length === 0)
    throw new CockpitError('refused', `There is nothing of run ${id} to undo by itself.\n${detail}`);
  const question = {
    title: `Undo ${count(ticked.length, 'file')}?`,
    detail,
    action: 'Undo',
    flagHint: 'Pass --yes to go ahead.',
  };
  if (!(await call.ask.confirm(question))) throw new CockpitError('dismissed', 'Cancelled.');
  if (call.flag('yes')) call.note(detail);
  return printRun(call, await readRun(context, await undoRun(context, id, ticked)));
}
