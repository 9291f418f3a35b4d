// A queue has one run for as long as it has its branch. Each sitting is a new runner on that same run.

import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { writePlan } from '../../engine/plan/stored-plan';
import { createJson, namesIn } from '../../files/json';
import { isRunning } from '../../history/recover';
import { CockpitError } from '../../model/errors';
import { leaveRequest } from '../../queue/notes';
import { markOf } from '../../runs/processes';
import type { Project } from '../../runs/project';
import { spawnRunner } from '../../runs/runner-process';
import type { RunStore } from '../../runs/store';
import type { Context } from './context';
import { discardJob, type PreparedJob, type Resumption } from './prepare';

const LOOK_MS = 50;
/** A runner takes requests several times a second, but only once its check on the base is over. */
const PATIENCE_MS = 5000;

export function sittingsOf(store: RunStore, id: string): number {
  return namesIn(store.path(id, 'queue', 'sittings')).filter((name) => /^\d+$/.test(name)).length;
}

export async function resumeQueue(context: Context, job: PreparedJob, resumes: Resumption): Promise<string> {
  const { store, root, git, config } = context;
  const { id, request } = resumes;
  discardJob(context, job.id);
  const left = request && leaveRequest({ store, id }, request);
  if (left && (await isHeard(context, id, left))) return id;

  const runner = await spawnRunner(context, id);
  try {
    const record = store.read(id);
    // Only one of two who start it at once makes this file.
    const sitting = store.path(id, 'queue', 'sittings', String(left ? sittingsOf(store, id) : resumes.sittings));
    if (!record.endedAt || record.queue?.discarded || !createJson(sitting, runner.pid)) {
      if (!left)
        throw new CockpitError('busy', 'The queue changed while this command was starting.', {
          next: { action: 'run-queue' },
        });
      runner.dismiss();
      return id;
    }
    const { keepRuns, keepDays } = config.settings;
    writePlan(store, id, { tree: { root, git }, plan: job.plan, retention: { keepRuns, keepDays } });
    rmSync(store.path(id, 'cancel'), { force: true });
    const queue = record.queue && { ...record.queue, stopped: undefined };
    const reopened = {
      endedAt: undefined,
      outcome: 'running' as const,
      failure: undefined,
      runner: markOf(runner.pid),
    };
    store.update(id, { ...(!left && job.facts), ...reopened, queue });
    store.noteStartedAgain(id);
    runner.go();
    return id;
  } catch (error) {
    runner.dismiss();
    throw error;
  }
}

/** Whether a runner has taken the request, or is there to do so. */
export async function isHeard(project: Project, id: string, request: string): Promise<boolean> {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(LOOK_MS)) {
    const running = await isRunning(project, id);
    if (!existsSync(request)) return true;
    if (!running) return false;
  }
  return true;
}
