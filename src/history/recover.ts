import { existsSync, rmSync } from 'node:fs';
import { writeAtomic } from '../files/write';
import type { RunFacts, RunRecord } from '../model/record';
import { withFacts } from '../model/record';
import { readPulse } from '../runs/live-log';
import { ifDiskAllows } from '../runs/output';
import { isAlive } from '../runs/processes';
import type { Project } from '../runs/project';
import { readReportFile } from '../runs/report-file';
import { endAbandoned } from '../runs/supervise';
import type { Holder } from '../workspace/pool';
import { restoreRepository } from '../workspace/repository';
import { projectOf, settleSlices } from './queues';
import { snapshotAfter, snapshotsOf } from './snapshots';

const SIGN_OF_LIFE_MS = 30_000;
const recoveries = new Map<string, Promise<void>>();

/** A run's record, after making sure that "running" is true: whoever finds a dead runner cleans up after it. */
export async function settle(project: Project, id: string): Promise<RunRecord> {
  const { store } = project;
  const record = store.read(id);
  if (record.endedAt || isAlive(record.runner, Date.now() - readPulse(store, record.job).beatAt < SIGN_OF_LIFE_MS))
    return record;
  const key = store.path(record.job);
  const recovery = recoveries.get(key) ?? recover(project, record).finally(() => recoveries.delete(key));
  recoveries.set(key, recovery);
  await recovery;
  const settled = store.read(id);
  // On a full or read-only disk the record cannot say so, but the run is over all the same.
  return settled.endedAt || settled.runner.pid !== record.runner.pid
    ? settled
    : withFacts(settled, ending(project, settled));
}

export async function isRunning(project: Project, id: string): Promise<boolean> {
  return project.store.tryRead(id) !== undefined && (await settle(project, id)).endedAt === undefined;
}

/** Whether the runner that took a workspace is still at work. If it has died, what it left running is ended first. */
export async function isAtWork(project: Project, { job, ...mark }: Holder): Promise<boolean> {
  if (job === undefined) return isAlive(mark, false);
  return (await isRunning(project, job)) && project.store.read(job).runner.pid === mark.pid;
}

async function recover(project: Project, dead: RunRecord): Promise<void> {
  const { store } = project;
  // Read afresh: the runner may have finished in good order since the first look.
  const left = store
    .family(dead.job)
    .flatMap((id) => store.tryRead(id) ?? [])
    .filter(({ endedAt, runner }) => !endedAt && runner.pid === dead.runner.pid);
  await Promise.all(left.map(({ id }) => endAbandoned(store.path(id, 'processes.json'), id)));
  for (const record of left.reverse()) {
    await rescue(project, record).catch(() => {});
    ifDiskAllows(() => store.update(record.id, ending(project, record)));
  }
}

/** Keeps what the agent had written, and measures what it had changed so that it can be undone. */
async function rescue(project: Project, record: RunRecord): Promise<void> {
  const { store } = project;
  const { id, job, role, exchanges, checkout } = record;
  if (role === 'queue') return settleSlices(project, id);
  rmSync(store.path(id, 'scratch'), { recursive: true, force: true });
  const exchange = exchanges?.at(-1);
  const report = exchange && !existsSync(store.path(id, 'report.md')) ? readReportFile(exchange).text : undefined;
  if (report) writeAtomic(store.path(id, 'report.md'), report, 0o600);
  const snapshots = snapshotsOf(store, id);
  if (!snapshots || snapshots.after || (checkout && !existsSync(checkout))) return;
  if (checkout) await restoreRepository({ checkout, project: project.root });
  await snapshotAfter(projectOf(project, record), id, { lastSeen: readPulse(store, job).beatAt });
}

/** A stage that had finished keeps its result: only what was still under way is interrupted. */
function ending({ store }: Project, record: RunRecord): RunFacts {
  const endedAt = new Date(Math.max(readPulse(store, record.job).beatAt, Date.parse(record.startedAt))).toISOString();
  if (record.outcome !== 'running') return { endedAt };
  return existsSync(store.path(record.job, 'cancel'))
    ? { endedAt, outcome: 'cancelled', failure: { message: 'You cancelled the run.' } }
    : {
        endedAt,
        outcome: 'interrupted',
        failure: {
          message:
            'The process behind this run ended early. The cause may be a crash, a kill, a restart or a full disk.',
        },
      };
}
