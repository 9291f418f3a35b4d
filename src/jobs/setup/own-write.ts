import { snapshotAfter, snapshotBefore } from '../../history/snapshots';
import { lockForWriting } from '../../history/writing-lock';
import type { Check } from '../../model/finding';
import { finishing } from '../../runs/finishing';
import { markOf } from '../../runs/processes';
import type { Project } from '../../runs/project';
import { newRecord, type OpeningFacts } from '../../runs/store';
import { discardJob } from './prepare';

interface OwnWrite<Done> {
  facts: OpeningFacts;
  /** The run whose files the snapshots must cover. */
  scopeOf?: string;
  write(): Promise<Done>;
  check(done: Done, id: string): Promise<Check[]>;
}

/** A change that we make in the project ourselves, in this process, as a run that can be undone. Answers with its id. */
export async function writeAsRun<Done>(
  project: Project,
  { facts, scopeOf, write, check }: OwnWrite<Done>,
): Promise<string> {
  const { store } = project;
  const id = store.reserve();
  try {
    store.write(newRecord({ ...facts, id, job: id, runner: markOf(process.pid) }));
    await lockForWriting(project, id);
  } catch (error) {
    discardJob(project, id);
    throw error;
  }
  await finishing(store, id, async () => {
    await snapshotBefore(project, id, { scopeOf });
    const done = await write().finally(() => snapshotAfter(project, id));
    store.update(id, { outcome: 'reported', checks: await check(done, id) });
  });
  return id;
}
