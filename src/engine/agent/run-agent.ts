import { rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { backendById } from '../../backends';
import type { Launch } from '../../backends/backend';
import { withFirmerFence } from '../../brief/compose';
import type { BriefRequest } from '../../brief/request';
import { makePrivateFolder, writeAtomic } from '../../files/write';
import { removeDenied } from '../../git/denied';
import type { AgentEvent, Env } from '../../model/agent';
import { kindOf, titleOf } from '../../model/roles';
import { makeExchange } from '../../runs/exchange';
import { copyInto, frozenFolder } from '../../runs/frozen-folder';
import { forgetLimit, noteLimit } from '../../runs/limits';
import { ifDiskAllows } from '../../runs/output';
import { denialFor } from '../../runs/place';
import { Activity } from '../../verdict/coverage/activity';
import { Coverage } from '../../verdict/coverage/coverage';
import { tookItselfForParent } from '../../verdict/report/parse';
import type { AgentPlan, Task } from '../plan/task';
import { runAgentProcess } from './agent-process';
import type { Captured } from './capture';
import { capture } from './capture';
import { briefWithout, guardedLaunch } from './denied';
import type { Execution } from './execution';
import { frozenChange, giveParts, noteSeen, partsIn, SEEN, seenBefore } from './frozen-change';
import { briefFor } from './launch';

/** One agent session's work on a run, in one exchange folder. */
export interface Sitting {
  exchange: string;
  /** That one, after those of the run's earlier attempts. */
  exchanges: string[];
  activity: Activity;
  /** For a review of files. */
  coverage?: Coverage;
  /** Its progress is shown under its name, beside that of other agents. */
  sideBySide: boolean;
}

export interface AgentRun extends Captured, Sitting {
  /** What it was told, as data and as it was sent. */
  request: BriefRequest;
  brief: string;
}

/** What an exchange folder is given from the run's frozen folder. */
export const GIVEN = ['changes.diff', 'files', 'images'];

/**
 * Has a task's agent do its job, and captures its report. The route is sticky: the one relaunch is on the same
 * backend, for an agent that took itself for the one who picks a worker.
 */
export async function runAgent(execution: Execution, id: string, task: Task, sideBySide = false): Promise<AgentRun> {
  const first = await launchOnce(execution, id, task, sideBySide, (brief) => brief);
  if (first.facts.outcome !== 'no-verdict' || !tookItselfForParent(first.text)) return first;
  execution.log.step(
    id,
    'The agent asked who should do the job, and did not do it. Launching it once more, with a firmer brief.',
  );
  if (!task.resume) rmSync(execution.store.path(id, SEEN), { force: true });
  const second = await launchOnce(execution, id, task, sideBySide, withFirmerFence);
  for (const kind of ['wrote', 'redirectedTo'] as const)
    for (const path of first.activity[kind]) second.activity[kind].add(path);
  return second;
}

async function launchOnce(
  execution: Execution,
  id: string,
  task: Task,
  sideBySide: boolean,
  finish: (brief: string) => string,
): Promise<AgentRun> {
  const { store, root } = execution;
  const { role } = task.brief;
  const record = store.read(id);
  const exchange = makeExchange(id);
  const exchanges = [...(record.exchanges ?? []), exchange];
  const denial = denialFor(execution, [task.agent]);
  const launch = await guardedLaunch(execution, id, task, exchange, denial);
  store.update(id, { confinement: launch.confinement, exchanges });

  const frozen = frozenFolder(execution, record.frozenIn ?? id);
  for (const given of record.frozenIn ? GIVEN : []) copyInto(join(frozen, given), join(exchange, given));
  // A judge that was chosen later shares files that were frozen for others.
  const subject = record.subject && removeDenied(record.subject, exchange, denial);
  const measured = kindOf(role) === 'review' && subject?.files.length ? subject : undefined;
  const coverage = measured && new Coverage(frozenChange(measured, exchange), measured, { project: root, exchange });
  coverage?.remember(seenBefore(store.path(id, SEEN)));
  if (coverage?.change.isSplit) giveParts(coverage.change, exchange);

  const request = { ...briefWithout(task.brief, denial), parts: coverage && partsIn(coverage.change) };
  const { writesReport, advice } = launch;
  const brief = finish(briefFor({ ...task, brief: request }, { exchange, writesReport, advice }));
  writeAtomic(store.path(id, 'brief.md'), brief, 0o600);

  const { backend, model, effort } = task.agent;
  execution.log.step(
    id,
    `${titleOf(role)} by ${[backendById(backend).name, model, effort].filter(Boolean).join(', ')}`,
  );
  const sitting = { exchange, exchanges, coverage, sideBySide, activity: new Activity(root, exchange) };
  return { ...(await runTurn(execution, id, task, sitting, { launch, brief })), ...sitting, request, brief };
}

/** Launches the CLI once, follows what it does, and takes its report. */
export async function runTurn(
  execution: Execution,
  id: string,
  task: Task,
  { exchange, activity, coverage, sideBySide }: Sitting,
  { launch, brief }: { launch: Launch; brief: string },
): Promise<Captured> {
  const { store, env } = execution;
  const { backend } = task.agent;
  let sessionId: string | undefined;
  const onEvent = (event: AgentEvent) => {
    const call = activity.see(event);
    if (call && coverage && event.type === 'tool-end') noteSeen(store.path(id, SEEN), coverage.see(call, event));
    execution.log.agent(
      id,
      shortened(event, [exchange, execution.root]),
      sideBySide ? backendById(backend).name : undefined,
    );
    if (sessionId !== undefined) return;
    // Noted as soon as the agent session exists, so that it can be resumed even after a crash.
    sessionId = event.type === 'session' ? event.sessionId : event.type === 'tool' ? launch.sessionId : undefined;
    if (sessionId !== undefined) ifDiskAllows(() => store.update(id, { sessionId }));
  };

  try {
    writeAtomic(join(exchange, 'brief.md'), brief, 0o600);
    if (launch.temporary) makePrivateFolder(launch.temporary);
    for (const [path, content] of Object.entries(launch.files)) writeAtomic(path, content, 0o600);
    const finished = await runAgentProcess(execution, id, task, { launch, brief, onEvent });
    const captured = await capture(execution, id, task, { ...finished, exchange, sessionId });
    ifDiskAllows(() => keepLimit(env, task.agent, captured, finished.result.failure?.ofOneModel));
    return captured;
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
  if (event.type === 'tool-end') return { ...event, output: undefined };
  if (event.type !== 'tool') return event;
  const detail = folders.reduce((text, folder) => text.replaceAll(folder + sep, ''), event.detail.slice(0, 4000));
  return { ...event, detail, paths: [] };
}
