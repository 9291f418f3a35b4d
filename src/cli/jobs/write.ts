import { prepareImplement } from '../../jobs/implement';
import { continueLoop, prepareLoop } from '../../jobs/loop';
import { prepareVerify } from '../../jobs/verify';
import { CockpitError } from '../../model/errors';
import { MAX_TIMEOUT_SECONDS } from '../../routing/settings';
import type { Call, Handler } from '../shell/command';
import { launch, watch } from './launch';
import { contextOf, gateOptions, positive, writerOptions } from './options';
import { awayOptions, launchQueue } from './queue-job';

const SETTLED_AT_START = [
  'dry-run',
  'backend',
  'model',
  'effort',
  'permissions',
  'allow',
  'gate',
  'judge',
  'timeout',
  'tests',
];

export const implement: Handler = async (call) => {
  const context = await contextOf(call);
  const request = { ...writerOptions(call, context), slice: sliceOf(call) };
  if (!call.flag('isolated')) return launch(call, context, await prepareImplement(context, request));
  const away = awayOptions(call);
  return launchQueue(call, context, (more) =>
    prepareImplement(context, { ...request, ...away, ...more, isolated: true }),
  );
};

export const verify: Handler = async (call) => {
  const context = await contextOf(call);
  const job = await prepareVerify(context, {
    ...gateOptions(call),
    timeoutSeconds: positive(call, 'timeout', MAX_TIMEOUT_SECONDS),
  });
  return launch(call, context, job);
};

export const loop: Handler = async (call) => {
  const context = await contextOf(call);
  const [earlier, result, skip] = [call.value('continue'), call.value('result'), call.values('skip')];
  if (earlier === undefined) {
    if (result !== undefined) throw new CockpitError('usage', '--result goes with --continue RUN.');
    return launch(
      call,
      context,
      await prepareLoop(context, { ...writerOptions(call, context), slice: sliceOf(call), skip }),
    );
  }
  const settled = SETTLED_AT_START.find((name) => call.given.includes(name));
  if (settled || call.args.length > 0) {
    const given = settled ? `--${settled}` : 'A task';
    throw new CockpitError('usage', `${given} cannot go with --continue: a loop keeps the plan that it started with.`);
  }
  const id = context.store.resolve(earlier);
  await continueLoop(context, id, { result, skip });
  return watch(call, context, id);
};

function sliceOf(call: Call): string | undefined {
  return call.args.join(' ') || undefined;
}
