import { findingText, proofText } from '../brief/finding-text';
import { paragraphs } from '../brief/markdown';
import type { FollowUp } from '../engine/plan/attempt';
import { hasLanded } from '../history/landed';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { isRole, kindOf } from '../model/roles';
import { oneLine, someOf } from '../model/text';
import type { RunStore } from '../runs/store';
import { recallForReader } from '../session/memory';
import { auditTemplate, type Session } from '../session/session';
import { slicesInHand } from '../session/slice-in-hand';
import { reviewWithFindings } from './findings';
import { type ImplementRequest, openWritableSession, settleWriter } from './implement';
import { isOfQueue, prepareAnswer, sliceToContinue } from './queue/answer';
import { objectiveOf } from './review';
import { reviewersOf, withLaterWork } from './review-again';
import { briefBase } from './setup/brief-base';
import { knownAgent } from './setup/choose-agent';
import { plannedJudge } from './setup/choose-judge';
import type { Context } from './setup/context';
import { deniedFindings } from './setup/denied-findings';
import type { PreparedJob } from './setup/prepare';
import { prepareJob } from './setup/prepare';
import { purposeOf } from './setup/purpose';
import { requireReviewedBranch } from './setup/reviewed-branch';
import { typedSlice, withConstraints } from './slice/slice';
import { promptGates } from './verify';

const CONFIRM = 'Confirm each one first; if one is wrong, leave that code alone and say why.';

/** The findings that the user picked, as a writer's turn. Its gates and the same review then run again. */
export async function prepareFix(
  context: Context,
  runId: string,
  findingIds: string[],
  request: ImplementRequest,
): Promise<PreparedJob> {
  // First, since no advice about findings helps with a slice that cannot go on.
  const meant = context.store.tryRead(reviewMeant(context.store, runId));
  const isAway = isOfQueue(context.store, runId) && !(meant && hasLanded(context.store, meant));
  if (isAway) await sliceToContinue(context, runId);
  const { review, findings } = await reviewWithFindings(context, reviewMeant(context.store, runId), findingIds);
  if (findings.length === 0) {
    const name = review.findings[0]?.id;
    const next = { action: name ? 'name-findings' : 'show-run', run: runId, name } as const;
    throw new CockpitError('usage', name ? 'No finding was named.' : `Run ${runId} has no findings.`, { next });
  }
  const told = findings.map((finding) => paragraphs(findingText(finding), proofText(finding)));
  if (isAway)
    return prepareAnswer(context, runId, request, {
      review: review.id,
      news: [paragraphs(`Fix these findings. ${CONFIRM}`, ...told)],
    });
  return prepareJob(context, async () => {
    await requireReviewedBranch(context.root, review);
    const session = await openWritableSession(context);
    const cited = findings.flatMap(({ file, location }) => (file && location !== 'missing-file' ? file : []));
    const slice = {
      ...typedSlice(`Fix the findings in part 4, and nothing else. ${CONFIRM}`),
      title: `fix ${someOf(
        findings.map(({ title }) => `"${oneLine(title, 60)}"`),
        2,
      )}`,
      tried: told,
      paths: [...new Set([...cited, ...(review.subject?.files.map(({ path }) => path) ?? [])])],
      gates: promptGates(context, session),
    };
    const { writing, facts } = await settleWriter(context, session, withConstraints(slice, session), {
      ...request,
      role: 'implement',
    });
    const [denied] = deniedFindings(context, writing.task.agent, findings);
    if (denied) throw denied;
    const followUp = await reviewAfterFix(context, session, review, writing.task.agent.backend, request.judge);
    const [built] = slicesInHand(context, session);
    return {
      plan: { ...writing, followUp, rounds: request.rounds ?? context.config.settings.rounds },
      facts: {
        ...facts,
        follows: runId,
        prompt: review.role === 'audit' && built ? session.inTree(built.file) : undefined,
      },
    };
  });
}

async function reviewAfterFix(
  context: Context,
  session: Session,
  review: RunRecord,
  writer: string,
  judge?: string,
): Promise<FollowUp | undefined> {
  const { role, subject, model, effort } = review;
  if (!subject || !isRole(role) || kindOf(role) !== 'review') return undefined;
  const author = { family: writer, reason: 'this run' };
  const reviewers = reviewersOf(context, review).map((backend) =>
    knownAgent(context, { role, backend, model, effort, author }),
  );
  const agents = reviewers.flatMap((reviewer) =>
    reviewer.agent ? { ...reviewer.agent, routeReason: 'it made the review' } : [],
  );
  const whyNot = reviewers.find((reviewer) => reviewer.whyNot)?.whyNot;
  return {
    // Without one of its reviewers, a review would take that one's findings for gone.
    reviewers: whyNot ? [] : agents,
    whyNot,
    judge: plannedJudge(context, judge, writer),
    brief: {
      ...(await briefBase(context, role, objectiveOf(role, subject), {})),
      ...(await purposeOf(context, role, subject)),
      memory: recallForReader(context, session),
    },
    target: subject.target.kind === 'uncommitted' ? { kind: 'uncommitted' } : withLaterWork(review),
    follows: review.id,
    template: auditTemplate(session),
    withGates: context.config.settings.auditWithGates,
  };
}

/** A slice of a queue shows the findings of its last review as its own. */
function reviewMeant(store: RunStore, id: string): string {
  const parts = store.tryRead(id)?.relation === 'slice' ? store.childIds(id) : [];
  return parts.findLast((part) => store.tryRead(part)?.relation === 'review') ?? id;
}
