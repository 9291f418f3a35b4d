import { readRun } from '../../history/read-run';
import { dropSlice as drop, sliceToDrop } from '../../jobs/queue/drop';
import { prepareQueue } from '../../jobs/queue/run';
import { CockpitError } from '../../model/errors';
import { timeAhead } from '../../model/time-ahead';
import { publicRun, publicSlice } from '../../verdict/show/json';
import { contextOf, writerOptions } from '../jobs/options';
import { awayOptions, launchQueue } from '../jobs/queue-job';
import { type Call, EXIT, type Handler } from '../shell/command';
import { showProgress } from './progress';

const MOST_JOBS = 64;

export const runQueue: Handler = async (call) => {
  const [, extra] = call.args;
  if (extra !== undefined)
    throw new CockpitError(
      'usage',
      `"queue run" takes no argument "${extra}". For one slice, use "cockpit implement --isolated".`,
    );
  const context = await contextOf(call);
  const until = call.value('until');
  const request = {
    ...writerOptions(call, context),
    ...awayOptions(call),
    max: wholeNumber(call, 'max'),
    jobs: wholeNumber(call, 'jobs', MOST_JOBS),
    maxTokens: wholeNumber(call, 'max-tokens'),
    until: until === undefined ? undefined : timeAhead(until),
    waitForLimits: call.flag('wait-for-limits'),
  };
  return launchQueue(call, context, (more) => prepareQueue(context, { ...request, ...more }));
};

export const dropSlice: Handler = async (call) => {
  const [, name, extra] = call.args;
  if (name === undefined || extra !== undefined)
    throw new CockpitError('usage', 'Name one slice, as in "cockpit queue drop PROMPT".');
  const context = await contextOf(call);
  const { id, slice } = await sliceToDrop(context, name);
  const since = Date.now();
  const detail = await drop(context, id, slice.prompt, () => showProgress(context, id, since));
  if (call.format === 'json')
    call.printJson(
      context.dryRun
        ? { version: 1, dryRun: true, slice: publicSlice(slice), detail }
        : publicRun(await readRun(context, id)),
    );
  else
    call.print(
      context.dryRun
        ? detail
        : `Dropped ${slice.result === 'parked' && slice.workCommit ? 'the new work on ' : ''}"${slice.title}". ${detail}`,
    );
  return EXIT.ok;
};

function wholeNumber(call: Call, name: string, most = Number.MAX_SAFE_INTEGER): number | undefined {
  const text = call.value(name);
  if (text === undefined) return undefined;
  const value = Number(text);
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? 'above 0' : `from 1 to ${most}`;
  throw new CockpitError('usage', `--${name} takes a whole number ${range}, not "${text}".`);
}
