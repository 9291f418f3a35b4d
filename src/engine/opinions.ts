import { mergeFindings } from '../verdict/memory/merge';
import { abortFacts, childStage, type Execution } from './execution';
import { verifyStage } from './gates';
import { judgeAfter } from './judging';
import { agentFacts, type ReadPlan } from './plan';
import { readingStage } from './reading';

/** A read-only job from start to end: its gates if it has any, its one or several readers, then the judge. */
export async function opinionsStage(job: Execution, id: string, { tasks, judge, gates }: ReadPlan): Promise<void> {
  const gating =
    gates && childStage(job, id, { role: 'verify', asked: 'Run the gates' }, (child) => verifyStage(job, child, gates));
  if (!gates?.together) await gating;
  const [sole] = tasks;
  await Promise.all([gating, sole && tasks.length === 1 ? readingStage(job, id, sole) : sideBySide(job, id, tasks)]);
  if (judge) await judgeAfter(job, id, judge);
}

async function sideBySide(job: Execution, id: string, tasks: ReadPlan['tasks']): Promise<void> {
  const { role, asked, subject, frozenIn } = job.store.read(id);
  const reviewers = await Promise.all(
    tasks.map((task) =>
      childStage(job, id, { role, asked, subject, frozenIn, ...agentFacts(task.agent) }, async (child) => {
        await readingStage(job, child, task, true);
      }),
    ),
  );
  const reported = reviewers.filter(({ outcome }) => outcome === 'reported');
  const failure = { message: reviewers.map((reviewer) => reviewer.failure?.message).join(' ') };
  job.store.update(id, {
    findings: mergeFindings(reviewers.map(({ findings }) => findings)),
    changedFiles: [...new Set(reviewers.flatMap(({ changedFiles }) => changedFiles))],
    ...(job.signal.aborted
      ? abortFacts(job)
      : reported.length > 0
        ? { outcome: 'reported' }
        : { outcome: 'failed', failure }),
  });
}
