import type { Context, Visit } from '../../jobs/setup/context';
import type { PreparedJob } from '../../jobs/setup/prepare';
import type { Call } from '../shell/command';
import { launch } from './launch';
import { contextOf } from './options';

/** What `cockpit runs ACTION RUN ...` does. */
export type RunAction = (call: Call, visit: Visit, id: string, rest: string[]) => Promise<number>;

export function startsJob(
  prepare: (call: Call, context: Context, id: string, rest: string[]) => Promise<PreparedJob>,
): RunAction {
  return async (call, _visit, id, rest) => {
    const context = await contextOf(call);
    return launch(call, context, await prepare(call, context, id, rest));
  };
}
