import { writeJson } from '../../files/json';
import { CockpitError } from '../../model/errors';
import type { RunRecord } from '../../model/run';
import { exchangePath } from '../../runs/exchange';
import { takeLock, WRITING } from '../../runs/lock';
import { markOf } from '../../runs/processes';
import { spawnRunner } from '../../runs/runner-process';
import { isRunning } from '../history/recover';
import { type Draft, type StoredPlan, tasksOf } from '../plan';
import type { Project } from '../project';
import { launchFor } from '../stages/launch';
import type { Context } from './context';
import { discardDraft } from './draft';

/** Starts a prepared job in a detached runner. Answers with the id of the run to follow. */
export async function startJob(context: Context, draft: Draft): Promise<string> {
  const { store, root, git, config } = context;
  const { id, plan } = draft;
  const { keepRuns, keepDays } = config.settings;
  let { runner } = draft;
  try {
    // A backend that refuses this project does so now, before a run exists.
    for (const task of tasksOf(plan)) launchFor(context, id, task, exchangePath(id));
    writeJson(store.path(id, 'plan.json'), {
      version: 1,
      tree: { root, git },
      plan,
      retention: { keepRuns, keepDays },
    } satisfies StoredPlan);
    runner ??= await spawnRunner(context, id);
    store.write(newRecord({ ...draft.facts, id, job: id, runner: markOf(runner.pid) }));
    if (plan.kind === 'write' || plan.kind === 'loop') await lockForWriting(context, id);
    const twin = draft.sameAs ? await takeLock(store, draft.sameAs, id, (holder) => isRunning(context, holder)) : id;
    if (twin === id) runner.go();
    else discardDraft(context, { id, runner });
    return twin;
  } catch (error) {
    discardDraft(context, { id, runner });
    throw error;
  }
}

export async function lockForWriting(project: Project, id: string): Promise<void> {
  const holder = await takeLock(project.store, WRITING, id, (other) => isRunning(project, other));
  if (holder !== id) throw busy(holder);
}

export function busy(holder: string): CockpitError {
  const advice = `Wait for it, or cancel it in Runs or with "cockpit runs cancel ${holder}".`;
  return new CockpitError('busy', `Run ${holder} is already writing in this working tree. ${advice}`);
}

export function newRecord(facts: Draft['facts'] & Pick<RunRecord, 'id' | 'job' | 'runner'>): RunRecord {
  const startedAt = new Date().toISOString();
  return {
    version: 1,
    backend: null,
    outcome: 'running',
    startedAt,
    verdict: null,
    findings: [],
    checks: [],
    changedFiles: [],
    ...facts,
  };
}
