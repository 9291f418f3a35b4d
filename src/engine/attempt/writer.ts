import { readText } from '../../files/read';
import { parseReport } from '../../verdict/report/parse';
import { resumeObstacle } from '../../verdict/resumable';
import { variablesOf } from '../../workspace/environment';
import type { AgentRun } from '../agent/run-agent';
import { runAgent } from '../agent/run-agent';
import type { Task } from '../plan/task';
import { saveProgress } from '../steps/progress';
import type { StepScope } from '../steps/scope';
import { backToBase } from './work';

export type WriterReport = Pick<AgentRun, 'text' | 'report' | 'facts' | 'exchange' | 'request' | 'brief'> & {
  wrote?: Set<string>;
};

const BY_USER = { line: 'Fixed by you', decision: 'DONE' } as const;

/** Stands in for a report, in a turn whose work the user has done. */
export function usersOwn({ store, run }: StepScope, { brief }: Task): WriterReport {
  const facts = { outcome: 'reported' as const, verdict: BY_USER };
  return { text: '', report: parseReport(''), facts, exchange: store.path(run.id, 'none'), request: brief, brief: '' };
}

/** Has the writer do its job, unless it did so before the run was cut off. */
export async function runWriter(scope: StepScope, task: Task): Promise<WriterReport> {
  const { store, known, away, workspace, run } = scope;
  const reported = known.resumed?.reported;
  if (reported) {
    const kept = (name: string) => readText(store.path(run.id, name))?.text ?? '';
    const text = kept('report.md');
    const facts = { ...reported.facts, usage: run.usage ?? reported.facts.usage };
    return { ...reported, facts, text, report: parseReport(text), request: task.brief, brief: kept('brief.md') };
  }
  const goesOn = known.resumed && run.backend === task.agent.backend && !resumeObstacle(run) && run.sessionId;
  const ran = await runAgent(
    { ...scope, env: { ...scope.env, ...(workspace && variablesOf(workspace)) } },
    run.id,
    goesOn ? { ...task, resume: { sessionId: goesOn, cutShort: true } } : task,
  ).finally(() => workspace && away && backToBase(workspace, away.base));
  const { facts, exchange } = ran;
  if (away && facts.outcome === 'reported')
    saveProgress(store, run.id, { round: known.round, reported: { at: new Date().toISOString(), exchange, facts } });
  away?.spent({ ...facts, id: run.id, backend: task.agent.backend });
  return { ...ran, wrote: ran.activity.wrote };
}
