import { readText } from '../../files/read';
import { parseReport } from '../../verdict/report/parse';
import { resumeObstacle } from '../../verdict/resumable';
import { variablesOf } from '../../workspace/environment';
import type { Attempt } from '../agent/attempt';
import { runAgent } from '../agent/attempt';
import type { Task } from '../plan/task';
import { saveProgress } from './progress';
import type { StepScope } from './scope';

export type WriterReport = Pick<Attempt, 'text' | 'report' | 'facts' | 'exchange' | 'request' | 'brief'> & {
  wrote?: Set<string>;
};

/** Has the writer do its job, unless it did so before the run was cut off. */
export async function runWriter(scope: StepScope, task: Task): Promise<WriterReport> {
  const { store, known, overseer, run } = scope;
  const reported = known.resumed?.reported;
  if (reported) {
    const kept = (name: string) => readText(store.path(run.id, name))?.text ?? '';
    const text = kept('report.md');
    const facts = { ...reported.facts, usage: run.usage ?? reported.facts.usage };
    return { ...reported, facts, text, report: parseReport(text), request: task.brief, brief: kept('brief.md') };
  }
  const goesOn = known.resumed && run.backend === task.agent.backend && !resumeObstacle(run) && run.sessionId;
  const attempt = await runAgent(
    { ...scope, env: { ...scope.env, ...(scope.workspace && variablesOf(scope.workspace)) } },
    run.id,
    goesOn ? { ...task, resume: { sessionId: goesOn, cutShort: true } } : task,
  ).finally(() => overseer?.afterWriter());
  const { facts, exchange } = attempt;
  if (overseer && facts.outcome === 'reported')
    saveProgress(store, run.id, { round: known.round, reported: { at: new Date().toISOString(), exchange, facts } });
  overseer?.spent({ ...facts, id: run.id, backend: task.agent.backend });
  return { ...attempt, wrote: attempt.activity.wrote };
}
