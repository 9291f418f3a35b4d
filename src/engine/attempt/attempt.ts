// An attempt's turn: the writer, the gates, the experiments, the pictures and the review, and again while a round is left.

import { ROLES } from '../../model/roles';
import type { Attempt, FollowUp } from '../plan/attempt';
import type { Step } from '../plan/step';
import { reviewTree } from '../plan/trees';
import { experimentsStep } from '../steps/experiments';
import { gatesStep } from '../steps/gates';
import { type Act, atOnce, inOrder } from '../steps/in-order';
import type { Result, StepScope } from '../steps/scope';
import { gatesOnCommit } from './on-commit';
import { reviewDue } from './review-due';
import { inRounds } from './rounds';
import { askingForScreens, screensStep, withPictures } from './screens';
import { write } from './write';

export function attemptStep(scope: StepScope, attempt: Attempt): Promise<Result> {
  const { known } = scope;
  return inRounds(scope, attempt, (mayHandLinesBack, round) =>
    oneRound({ ...scope, known: { ...known, mayHandLinesBack, ...(round && { round, resumed: undefined }) } }, attempt),
  );
}

function oneRound(scope: StepScope, attempt: Attempt): Promise<Result> {
  const { task, gates, experiments, followUp } = attempt;
  const { away } = scope;
  const writing: Act = async (now) => {
    const isPaidFor = now.known.resumed?.reported || attempt.byUser;
    await away?.entering('writing', isPaidFor ? undefined : task.agent.backend);
    return write(now, askingForScreens(attempt));
  };
  const gating: Act = async (now) => {
    await away?.entering('gates');
    // Prose needs no gate.
    const step = { gates, optional: ROLES[task.brief.role].card !== 'implement' };
    return gatesStep(now, step, away && ((on, plan) => gatesOnCommit(on, away, plan)));
  };
  const reviewing: Act = async (now) => {
    const reviewer = followUp?.otherwise?.agent ?? followUp?.reviewers[0];
    await away?.entering('review', now.known.resumed?.reviewed ? undefined : reviewer?.backend);
    return inOrder(now, [(due) => reviewDue(due, attempt), (due) => review(due, withPictures(due, attempt).followUp)]);
  };
  // A review is asked about what the experiments show, so it waits for them even when it does not wait for the gates.
  const checking: Act = (now) =>
    inOrder(now, [
      experiments && ((on) => experimentsStep(on, { ...experiments, gates })),
      (on) => screensStep(on, attempt),
      followUp && reviewing,
    ]);
  return inOrder(scope, [
    writing,
    ...(followUp?.withGates ? [(now: StepScope) => atOnce(now, [gating, checking])] : [gating, checking]),
  ]);
}

async function review(scope: StepScope, followUp?: FollowUp): Promise<Result> {
  const tree = followUp && reviewOf(followUp, scope.known.auditDue);
  if (tree) await scope.runChild({ relation: 'review' }, tree, scope.known);
  return {};
}

export function reviewOf(
  { reviewers, brief, judge, template, otherwise }: FollowUp,
  auditDue?: boolean,
): Step | undefined {
  if (otherwise && !auditDue) return reviewTree({ tasks: [otherwise], judge });
  const tasks = reviewers.map((agent) => ({ agent, brief }));
  return tasks.length > 0 ? reviewTree({ tasks, judge, template }) : undefined;
}
