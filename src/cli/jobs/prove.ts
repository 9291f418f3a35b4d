import { prepareProve } from '../../jobs/prove';
import { MAX_TIMEOUT_SECONDS } from '../../routing/settings';
import type { Handler } from '../shell/command';
import { launch } from './launch';
import { contextOf, gateOptions, positive, targetOf } from './options';

export const prove: Handler = async (call) => {
  const context = await contextOf(call);
  const job = await prepareProve(context, {
    ...gateOptions(call),
    target: targetOf(call, context, call.args).target,
    timeoutSeconds: positive(call, 'timeout', MAX_TIMEOUT_SECONDS),
  });
  return launch(call, context, job);
};
