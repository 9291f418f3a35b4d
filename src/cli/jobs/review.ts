import { prepareReview } from '../../jobs/review';
import type { Handler } from '../shell/command';
import { launch } from './launch';
import { contextOf, readerOptions, targetOf } from './options';

export const review: Handler = async (call) => {
  const options = readerOptions(call);
  const context = await contextOf(call);
  // With no change to look at, a question stands on its own.
  const orElse = options.question?.trim() ? ({ kind: 'question' } as const) : undefined;
  const { target = { kind: 'uncommitted' }, ...fallback } = targetOf(call, context, call.args);
  const named = call.args.length > 0 || target.kind !== 'uncommitted';
  return launch(
    call,
    context,
    await prepareReview(context, { ...options, target, ...(named ? fallback : { orElse }) }),
  );
};
