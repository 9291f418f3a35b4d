import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { writeJson } from '../../files/json';
import { shippedPath } from '../../files/shipped';
import { storageError } from '../../files/write';
import type { Env } from '../../model/agent';
import { CockpitError } from '../../model/errors';
import type { RunRecord } from '../../model/run';
import { exchangePath } from '../../runs/exchange';
import { takeLock, WRITING } from '../../runs/lock';
import { markOf } from '../../runs/processes';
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
  let runner: Runner | undefined;
  try {
    // A backend that refuses this project does so now, before a run exists.
    for (const task of tasksOf(plan)) launchFor(context, id, task, exchangePath(id));
    writeJson(store.path(id, 'plan.json'), {
      version: 1,
      tree: { root, git },
      plan,
      retention: { keepRuns, keepDays },
    } satisfies StoredPlan);
    runner = await spawnRunner(context, id);
    store.write(newRecord({ ...draft.facts, id, job: id, runner: markOf(runner.pid) }));
    if (plan.kind === 'write' || plan.kind === 'loop') await lockForWriting(context, id);
    const twin = draft.sameAs ? await takeLock(store, draft.sameAs, id, (holder) => isRunning(context, holder)) : id;
    if (twin === id) runner.go();
    else abandon(context, draft, runner);
    return twin;
  } catch (error) {
    abandon(context, draft, runner);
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

/** The editor's own runtime runs the script when told to act as Node, so users need no Node of their own. */
export function runnerCommand(env: Env, root: string, id: string): { command: string; args: string[]; env: Env } {
  return {
    command: process.execPath,
    args: [shippedPath('dist', 'runner.js'), root, id],
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
  };
}

export interface Runner {
  pid: number;
  go(): void;
  dismiss(): void;
}

/** The runner waits for the word on its standard input, so it does nothing until its record and lock are in place. */
export async function spawnRunner({ store, env, root }: Project, id: string): Promise<Runner> {
  const { command, args, env: runnerEnv } = runnerCommand(env, root, id);
  const log = openLog(store.path(id, 'runner.log'));
  const child = spawn(command, args, {
    cwd: store.folder,
    env: runnerEnv,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', log, log],
  });
  closeSync(log);
  await new Promise((resolve, reject) => child.once('spawn', resolve).once('error', reject));
  child.unref();
  // A runner that died at once shows as an interrupted run.
  child.stdin?.on('error', () => {});
  return { pid: child.pid ?? 0, go: () => child.stdin?.end('go'), dismiss: () => child.stdin?.end() };
}

function openLog(path: string): number {
  try {
    return openSync(path, 'a', 0o600);
  } catch (error) {
    throw storageError(path, error);
  }
}

function abandon(project: Project, draft: Draft, runner?: Runner): void {
  runner?.dismiss();
  discardDraft(project, draft);
}
