import { existsSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { backendById } from '../../backends';
import { withFirmerFence } from '../../brief/compose';
import { makePrivateFolder, writeAtomic } from '../../files/write';
import { removeDenied } from '../../git/denied';
import type { AgentEvent, Env } from '../../model/agent';
import { titleOf } from '../../model/roles';
import { makeExchange } from '../../runs/exchange';
import { copyInto, frozenFolder } from '../../runs/frozen-folder';
import { forgetLimit, noteLimit } from '../../runs/limits';
import { appendQuietly, ifDiskAllows } from '../../runs/output';
import { denialFor } from '../../runs/place';
import { Activity } from '../../verdict/checks/activity';
import { tookItselfForParent } from '../../verdict/report/parse';
import type { AgentPlan, Task } from '../plan/task';
import { runAgentProcess } from './agent-process';
import { type Captured, capture } from './capture';
import { briefWithout, guardedLaunch } from './denied';
import type { Execution } from './execution';
import { briefFor } from './launch';

export interface Attempt extends Captured {
  exchange: string;
  /** That one, after those of the run's earlier attempts. */
  exchanges: string[];
  activity: Activity;
}

/** What an exchange folder is given from the run's frozen folder. */
export const GIVEN = ['changes.diff', 'files', 'images'];

/** Marks a run whose session has opened the change. When that session is resumed, it need not open it again. */
export const OPENED_CHANGE = 'opened-change';

/**
 * Has a task's agent do its execution, and captures its report. The route is sticky: the one relaunch is on the same
 * backend, for an agent that took itself for the one who picks a worker.
 */
export async function runAgent(execution: Execution, id: string, task: Task, sideBySide = false): Promise<Attempt> {
  let result = await attempt(execution, id, task, { sideBySide, firmer: false });
  if (result.facts.outcome === 'no-verdict' && tookItselfForParent(result.text)) {
    execution.log.step(id, 'It asked who should do the execution. Launching it once more, with a firmer brief.');
    if (!task.resume) rmSync(execution.store.path(id, OPENED_CHANGE), { force: true });
    const first = result.activity;
    result = await attempt(execution, id, task, { sideBySide, firmer: true });
    for (const kind of ['wrote', 'redirectedTo'] as const)
      for (const path of first[kind]) result.activity[kind].add(path);
  }
  return result;
}

async function attempt(
  execution: Execution,
  id: string,
  task: Task,
  how: { sideBySide: boolean; firmer: boolean },
): Promise<Attempt> {
  const { store } = execution;
  const { name } = backendById(task.agent.backend);
  const record = store.read(id);
  const exchange = makeExchange(id);
  const denial = denialFor(execution, [task.agent]);
  const launch = await guardedLaunch(execution, id, task, exchange, denial);
  const { writesReport, advice } = launch;
  const plainBrief = briefFor({ ...task, brief: briefWithout(task.brief, denial) }, { exchange, writesReport, advice });
  const brief = how.firmer ? withFirmerFence(plainBrief) : plainBrief;
  const exchanges = [...(record.exchanges ?? []), exchange];
  store.update(id, { confinement: launch.confinement, exchanges });

  for (const given of record.frozenIn ? GIVEN : []) {
    const source = join(frozenFolder(execution, record.frozenIn ?? id), given);
    copyInto(source, join(exchange, given));
  }
  // A judge that was chosen later shares files that were frozen for others.
  if (record.subject) removeDenied(record.subject, exchange, denial);
  for (const folder of [exchange, store.path(id)]) writeAtomic(join(folder, 'brief.md'), brief, 0o600);

  const { model, effort } = task.agent;
  execution.log.step(id, `${titleOf(task.brief.role)} by ${[name, model, effort].filter(Boolean).join(', ')}`);
  const activity = new Activity(execution.root, exchange, task.brief.subject);
  const opened = store.path(id, OPENED_CHANGE);
  activity.openedChange = task.resume !== undefined && existsSync(opened);
  let sessionId: string | undefined;
  const onEvent = (event: AgentEvent) => {
    const hadOpened = activity.openedChange;
    activity.see(event);
    if (activity.openedChange && !hadOpened) appendQuietly(opened, '');
    execution.log.agent(id, shortened(event, [exchange, execution.root]), how.sideBySide ? name : undefined);
    if (sessionId !== undefined) return;
    // Noted as soon as the session exists, so that it can be resumed even after a crash.
    sessionId = event.type === 'session' ? event.sessionId : event.type === 'tool' ? launch.sessionId : undefined;
    if (sessionId !== undefined) ifDiskAllows(() => store.update(id, { sessionId }));
  };

  try {
    if (launch.temporary) makePrivateFolder(launch.temporary);
    for (const [path, content] of Object.entries(launch.files)) writeAtomic(path, content, 0o600);
    const finished = await runAgentProcess(execution, id, task, { launch, brief, onEvent });
    const captured = await capture(execution, id, task, { ...finished, exchange, sessionId });
    ifDiskAllows(() => keepLimit(execution.env, task.agent, captured, finished.result.failure?.ofOneModel));
    return {
      ...captured,
      exchange,
      exchanges,
      activity,
    };
  } finally {
    for (const path of Object.keys(launch.files)) rmSync(path, { force: true });
    // What a test runner leaves there may not be ours to remove, and is no reason to lose the report.
    if (launch.temporary) await rm(launch.temporary, { recursive: true, force: true }).catch(() => {});
  }
}

function keepLimit(env: Env, { backend, model }: AgentPlan, { facts }: Captured, ofOneModel?: boolean): void {
  if (facts.outcome === 'reported') forgetLimit(env, backend, model);
  else if (facts.failure?.resetsAt) noteLimit(env, backend, facts.failure.resetsAt, ofOneModel ? model : undefined);
}

function shortened(event: AgentEvent, folders: string[]): AgentEvent {
  if (event.type !== 'tool') return event;
  const detail = folders.reduce((text, folder) => text.replaceAll(folder + sep, ''), event.detail.slice(0, 4000));
  return { ...event, detail, paths: [] };
}
