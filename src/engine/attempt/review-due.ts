import { CHECK, holdsReview, notRun, passed } from '../../evidence/checks';
import { asksOf, reasonsToAsk } from '../../evidence/experiments/asks';
import { AGENT_SETTINGS, pathMatcher } from '../../evidence/paths';
import { freeze } from '../../git/freeze';
import { withoutSlash } from '../../git/scope';
import { followSelection } from '../../history/selection';
import { codeOf, messageOf } from '../../model/errors';
import type { Check } from '../../model/finding';
import type { Subject, Target } from '../../model/subject';
import { takingIn } from '../../model/subject';
import { someOf } from '../../model/text';
import { frozenFolder } from '../../runs/frozen-folder';
import type { Project } from '../../runs/project';
import { auditReasons } from '../../session/audit-due';
import type { Attempt } from '../plan/attempt';
import type { Result, StepScope, Work } from '../steps/scope';
import { acceptedGateChanges } from './accepted-gates';

type Scope = Project & Pick<StepScope, 'known' | 'signal'> & { run: { id: string } };

/**
 * Freezes a writer's work for the review that follows: an audit when one is due, or the same review again after a fix.
 * That review's verdict is weighed when the run is read, since its findings can still be judged or dismissed.
 */
export async function reviewDue(scope: Scope, attempt: Attempt, writer = scope.run.id): Promise<Result> {
  const { known } = scope;
  const asking = await acceptedGateChanges(known, attempt.accepted);
  if (!asking) return freezeIfDue(scope, attempt, writer);
  const checks = [...known.checks.filter(({ name }) => name !== asking.name), asking];
  const result = await freezeIfDue({ ...scope, known: { ...known, checks } }, attempt, writer);
  return { ...result, checks: [asking, ...(result.checks ?? [])], replaces: [asking.name] };
}

async function freezeIfDue(scope: Scope, { followUp, accepted }: Attempt, writer: string): Promise<Result> {
  if (!followUp) return { halted: true };
  const { whyNot, otherwise: always } = followUp;
  const follows = scope.known.round?.review ?? followUp.follows;
  const { id } = scope.run;
  const halt = (...checks: Check[]): Result => ({ checks, halted: true });
  const toAsk = reasonsToAsk(scope.known.checks);
  if (followUp.onlyToAsk && toAsk.length === 0) return halt();
  if (scope.known.resumed?.reviewed) return halt();
  let subject: Subject;
  try {
    const target = takingIn(followUp.target ?? targetOf(scope.known.work), scope.known.work?.paths);
    const earlier = follows === undefined ? undefined : scope.store.tryRead(follows);
    subject = await freeze(
      scope,
      earlier ? await followSelection(scope, earlier, target) : target,
      frozenFolder(scope, id),
    );
  } catch (error) {
    // Where a review is always due, work that holds nothing to read waits for the user instead.
    if (codeOf(error) === 'nothing-to-review' && (!follows || always)) return halt();
    return halt(notRun(CHECK.audit, `the work could not be copied for its review: ${messageOf(error)}`));
  }

  const reasons = [...auditReasons(subject, frozenFolder(scope, id)), ...toAsk];
  const auditDue = reasons.length > 0;
  if (!follows && !auditDue && !always) return halt(passed(CHECK.audit, 'no audit is due'));
  const due = follows
    ? 'another review is due'
    : auditDue
      ? `an audit is due (${reasons.join('; ')})`
      : 'a review is due';
  const obstacle = mustChangeFirst(scope.known.checks)
    ? 'it waits until the checks above pass'
    : scope.signal.aborted
      ? 'the run was stopped first'
      : (whyNot ?? (await settingsInDoubt(scope, writer)));
  if (obstacle) return halt(notRun(CHECK.audit, `${due}, and has not run: ${obstacle}`));
  const frozen = { subject: withAccepted(subject, accepted), frozenIn: id };
  return { frozen, asks: asksOf(scope.known.checks), writer, earlier: follows, auditDue };
}

/** Only by its own name: a pattern that widens the writer's paths says nothing of what may go unread. */
function withAccepted(subject: Subject, accepted: string[] = []): Subject {
  const named = accepted.map(withoutSlash);
  const leftOut = subject.leftOut.map((each) =>
    named.includes(withoutSlash(each.path))
      ? { ...each, accepted: true, reason: `${each.reason}, which you accepted` }
      : each,
  );
  return { ...subject, leftOut };
}

/** A review that runs beside the gates has their checks still to come, and waits for none. */
function mustChangeFirst(checks: Check[]): boolean {
  const gated = checks.some(({ name }) => name === CHECK.gate);
  return gated && checks.some(holdsReview);
}

/** The reviewer would start under the rules that the writer left, and could be sent a file that the user's own deny. */
async function settingsInDoubt({ store }: Project, writer: string): Promise<string | undefined> {
  const waiting = store.tryRead(writer)?.unstated?.filter(({ kind }) => kind !== 'unmentioned') ?? [];
  if (waiting.length === 0) return undefined;
  const changed = waiting.map(({ path }) => path).filter(await pathMatcher(AGENT_SETTINGS));
  return changed.length > 0 ? `it waits until you accept the change to ${someOf(changed)}` : undefined;
}

function targetOf(work?: Work): Target {
  return work?.base
    ? { kind: 'since', rev: work.base, paths: work.paths }
    : { kind: 'uncommitted', paths: work?.paths };
}
