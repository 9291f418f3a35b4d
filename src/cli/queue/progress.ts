import { followRun } from '../../history/follow';
import { cancelRun } from '../../jobs/cancel';
import type { Context } from '../../jobs/setup/context';
import { progressOnStderr } from '../jobs/progress';

/** Follows a run that is only a part of the command, from the time `since`. Ctrl+C cancels it. */
export async function showProgress(context: Context, id: string, since: number): Promise<void> {
  const cancel = () => void cancelRun(context, id);
  process.once('SIGINT', cancel);
  const progress = progressOnStderr(new Date(since).toISOString());
  try {
    await followRun(context, id, { ...progress, since });
  } finally {
    progress.end();
    process.off('SIGINT', cancel);
  }
}
