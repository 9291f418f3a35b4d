import type { Conclusion, ProcessMark } from '../../model/record';
import type { LiveLog } from '../../runs/live-log';
import type { Project } from '../../runs/project';
import type { Workspace } from '../../workspace/workspace';

/** What the steps of one job share, inside its runner. */
export interface Execution extends Project {
  id: string;
  runner: ProcessMark;
  log: LiveLog;
  /** Aborted with the reason 'cancelled' or 'interrupted'. */
  signal: AbortSignal;
  /** Where `root` is a workspace's checkout. Commands are then confined to it. */
  workspace?: Workspace;
}

/** The outcome of a run that we stopped ourselves. */
export function abortFacts({ signal }: Pick<Execution, 'signal'>): Conclusion {
  return signal.reason === 'cancelled'
    ? { outcome: 'cancelled', failure: { message: 'You cancelled the run.' } }
    : { outcome: 'interrupted', failure: { message: 'The process behind this run was told to stop.' } };
}
