import { freeze } from '../git/freeze';
import { dismissalsFor } from '../history/findings';
import { snapshotsOf } from '../history/snapshots';
import { codeOf, messageOf } from '../model/errors';
import type { Check } from '../model/finding';
import { titleOf } from '../model/roles';
import type { Subject, Target } from '../model/subject';
import { frozenFolder } from '../runs/frozen-folder';
import { auditReasons } from '../session/audit-due';
import { CHECK, notRun, passed } from '../verdict/checks/names';
import { askedLine } from '../verdict/show/asked';
import { auditBrief } from './audit-brief';
import { childStage, type Execution } from './execution';
import { opinionsStage } from './opinions';
import { agentFacts, type FollowUp } from './plan';

interface Work {
  /** What the writer changed. */
  paths: string[];
  /** Resolves once the gates have run: false when the work has to change first. */
  clear(): Promise<boolean>;
}

/** The review after a writer: an audit when one is due, or the same review again after a fix. It answers as a check. */
export async function followUpStage(
  job: Execution,
  id: string,
  followUp: FollowUp | undefined,
  work: Work,
): Promise<Check[]> {
  if (!followUp) return [];
  const { agent, others = [], follows, judge } = followUp;
  const { role } = followUp.brief;
  const clear = followUp.withGates || (await work.clear());
  const frozen = frozenFolder(job, id);
  let subject: Subject;
  try {
    subject = await freeze(job, followUp.target ?? writersWork(job, id, work.paths), frozen);
  } catch (error) {
    const nothing = codeOf(error) === 'nothing-to-review' && !follows;
    return nothing ? [] : [notRun(CHECK.audit, `the work could not be frozen for its review: ${messageOf(error)}`)];
  }

  const reasons = auditReasons(subject, frozen);
  if (!follows && reasons.length === 0) return [passed(CHECK.audit, 'no audit is due')];
  const due = follows ? 'the review is to be repeated' : `an audit is due (${reasons.join('; ')})`;
  const obstacle = !clear
    ? 'it waits until the checks above pass'
    : job.signal.aborted
      ? 'the run was stopped first'
      : followUp.whyNot;
  if (obstacle || !agent) return [notRun(CHECK.audit, `${due}, and has not run: ${obstacle}`)];

  const plain = { ...followUp.brief, subject, dismissals: dismissalsFor(job.store, subject) };
  const brief = role === 'audit' ? auditBrief(plain, frozen, followUp.template) : plain;
  const author = job.store.read(id).backend ?? undefined;
  const facts = {
    role,
    asked: askedLine(titleOf(role), subject),
    subject,
    frozenIn: id,
    follows,
    author,
    ...(others.length === 0 && agentFacts(agent)),
  };
  const tasks = [agent, ...others].map((each) => ({ agent: each, brief }));
  await childStage(job, id, facts, (child) => opinionsStage(job, child, { kind: 'read', tasks, judge }));
  // The child's own verdict is weighed when the run is read, since its findings can still be judged or dismissed.
  return [];
}

function writersWork({ store }: Execution, id: string, paths: string[]): Target {
  const rev = snapshotsOf(store, id)?.before.head;
  return rev ? { kind: 'since', rev, paths } : { kind: 'uncommitted', paths };
}
