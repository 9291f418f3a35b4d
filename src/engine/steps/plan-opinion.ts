// A plan is drafted, read by another vendor, and revised once. Whichever of the later two fails, the draft stands.

import { bullets, paragraphs, quoted } from '../../brief/markdown';
import { doubtsIn, questionsIn } from '../../cockpit/edit/plan-questions';
import { parsePlan } from '../../cockpit/edit/planned-slices';
import { fillTemplate } from '../../files/shipped';
import type { RunRecord } from '../../model/record';
import { resumeObstacle } from '../../verdict/resumable';
import type { StepOf } from '../plan/step';
import type { Task } from '../plan/task';
import { readStep } from './read';
import type { Result, StepScope } from './scope';

export async function planWithOpinion(scope: StepScope, step: StepOf<'read'>, critic: Task): Promise<Result> {
  const result = await readStep(scope, step);
  const [draft, [planner]] = [result.review, step.tasks];
  const read = async (task: Task, asked: string, said: string[]) => {
    const tasks = [{ ...task, brief: { ...task.brief, tried: [...task.brief.tried, ...said] } }];
    return answerOf(await scope.runChild({ relation: 'planning', asked }, { kind: 'read', tasks }));
  };
  const first = draft && answerOf(draft);
  if (!draft || !first || !planner || scope.signal.aborted) return result;

  const plan = paragraphs(
    'The plan:',
    quoted(first.answer),
    "The planner's doubts:",
    quoted(first.unverified || 'none'),
  );
  const opinion = await read(critic, 'Second opinion on the plan', [plan]);
  if (!opinion || scope.signal.aborted) return result;

  const doubts = [...doubtsIn(first.unverified), ...questionsIn(opinion.answer)];
  const keep = (sections: typeof first, more: string[] = []) =>
    scope.store.update(draft.id, {
      sections: { ...sections, unverified: bullets([...new Set([...doubts, ...more])]) },
    });
  keep(first);
  const { sessionId } = draft;
  const resume = sessionId && !resumeObstacle(draft) ? { sessionId, cutShort: false } : undefined;
  const remarks = fillTemplate('brief/plan-revise.md', { remarks: quoted(opinion.answer) }).trim();
  const revised = await read({ ...planner, resume, edited: undefined }, 'Revise the plan', [plan, remarks]);
  if (revised && parsePlan(revised.answer).length > 0) keep(revised, doubtsIn(revised.unverified));
  return result;
}

function answerOf({ outcome, verdict, sections, checks }: RunRecord): RunRecord['sections'] {
  const isSound =
    outcome === 'reported' && verdict?.decision !== 'BLOCKED' && checks.every(({ result }) => result !== 'failed');
  return isSound ? sections : undefined;
}
