import { backendName } from '../backends/names';
import { CHECK, needsMoreWork } from '../evidence/checks';
import { openChecks, waitsForReview } from '../evidence/experiments/asks';
import type { NextStep } from '../model/next-step';
import { partsOf, related } from '../model/relation';
import { kindOf } from '../model/roles';
import type { Recommendation, Run, RunFinding } from '../model/run';
import { count, oneLine, someOf } from '../model/text';
import { fixReason, isDisputed, settledReason } from './finding-advice';
import { outcomeReason } from './outcome-reason';
import { ofQueue } from './queue-advice';
import { gaveNoOpinion } from './resumable';

export type Facts = Omit<Run, 'recommendation' | 'reason' | 'doubts'>;

export interface Advice extends Pick<Run, 'recommendation' | 'reason' | 'doubts'> {
  /** Follows the reason, in each front end's own words. */
  next?: NextStep;
}

/** The first rule that matches wins, and `ship` is what is left only when every one of them has been passed. */
export function recommend(run: Facts): Advice {
  if (run.outcome === 'running') return { recommendation: null, reason: 'Still running.' };
  if (run.role === 'loop') return ofLoop(run);
  if (run.role === 'queue') return ofQueue(run);
  if (related(run, 'opinion').length > 0) return ofReviewers(run);
  if (run.relation === 'proof' && run.outcome === 'reported')
    return advise('read', 'The result of this proof is shown on the finding.');
  return unverified(run) ?? toFix(run) ?? toRead(run) ?? toDecide(run) ?? advise('ship', shipReason(run));
}

function unverified(run: Facts): Advice | undefined {
  const because = (reason: string) => advise('unverified', reason);
  const wrote = failedCheck(run, CHECK.readOnly);
  const warning = wrote && `Do not rely on this run: ${wrote.detail}. Check what changed before you go on.`;
  if (run.outcome !== 'reported') {
    const { reason, next } = outcomeReason(run);
    return { ...because([warning, reason].filter(Boolean).join(' ')), next };
  }
  if (warning) return because(warning);
  if (run.backend === null) return undefined;
  const { verdict } = run;
  if (!verdict?.decision) return because(`${verdict?.conflict ?? 'The verdict cannot be read.'} Read the raw report.`);
  if (verdict.decision === 'BLOCKED' && isSlice(run))
    return because('The agent says it was blocked. Answer its question or remove the obstacle, then continue.');
  if (verdict.decision === 'BLOCKED')
    return because('The agent says it was blocked. Remove the obstacle, then run it again.');
  const unread = failedCheck(run, CHECK.readTheChange);
  const approved = verdict.decision === 'GO' || verdict.decision === 'DONE';
  return unread && approved
    ? because(`The verdict is an approval, but ${unread.detail}. Run the review again.`)
    : undefined;
}

function toFix(run: Facts): Advice | undefined {
  const broken = run.checks
    .filter(needsMoreWork)
    .filter((check, at, all) => all.findIndex(({ name }) => name === check.name) === at);
  const faults = broken.map(({ detail }) => detail).join('; ');
  const lacksTest = broken.every(({ name }) => name === CHECK.testsNotice || name === CHECK.linesTested);
  if (faults && run.role === 'prove')
    return advise('fix', `${faults}. ${lacksTest ? 'Add a test that covers the change' : 'Fix that'}, then try again.`);
  if (faults && run.checkout) return advise('fix', `The work did not pass: ${faults}.`);
  if (faults) return advise('fix', `Fix this before you commit: ${faults}.`);
  const standing = thoseThatMatter(run).filter((finding) => !isSettled(finding));
  if (standing.length > 0) return advise('fix', fixReason(standing, run.findings, landing(run)));
  if (objects(run) && run.backend === null && run.stage) {
    const note = oneLine(run.sections?.answer.replace(run.verdict?.line ?? '', '') ?? '', 400);
    return advise('fix', `You said ${run.verdict?.decision}${note ? `: ${note}` : '.'}`);
  }
  if (objects(run) && run.findings.length === 0) {
    const items = failedItems(run).map(({ item }) => `"${oneLine(item, 60)}"`);
    const objection =
      items.length > 0 ? `The checklist fails on ${someOf(items)}` : `The verdict is ${run.verdict?.decision}`;
    return advise(
      'fix',
      `${objection}, but the report has no finding that we could read. Read the raw report to see why.`,
    );
  }
  const part = partsOf(run).find(({ recommendation }) => recommendation === 'fix');
  const source = part && part.relation === 'gates' ? 'Gates' : 'From the review that followed';
  return part && advise('fix', `${source}: ${part.reason}`);
}

function toRead(run: Facts): Advice | undefined {
  if (run.role === 'undo' && !failedCheck(run, CHECK.restored)) {
    const remains = run.checks.find(({ result }) => result !== 'passed');
    const said = remains
      ? `Only the files that you picked are restored. These are still ${remains.detail}.`
      : 'The files are restored.';
    return advise('read', `${said} You can undo this run too.`);
  }
  if (run.role === 'apply')
    return advise(
      'read',
      'The test and its fix are now in your project. Review again to check that the test passes. You can undo this run.',
    );
  if (run.role === 'prove' && run.checks.length === 0)
    return advise(
      'read',
      'There is nothing to try the tests on. The change has no test, and no code that a test could notice.',
    );
  return kindOf(run.role) === 'answer'
    ? advise('read', 'Read the answer and judge it yourself. It is not an approval.')
    : undefined;
}

function toDecide(run: Facts): Advice | undefined {
  const doubts = doubtsOf(run);
  return doubts.length > 0 ? yourCall(doubts) : undefined;
}

function doubtsOf(run: Facts): string[] {
  const expected = kindOf(run.role) === 'write' ? 'DONE' : 'GO';
  const disputed = thoseThatMatter(run).some((finding) => isDisputed(finding));
  return [
    objects(run) || disputed
      ? settledReason(run.findings)
      : run.backend !== null &&
        run.verdict?.decision !== expected &&
        `the verdict is ${run.verdict?.decision}, not ${expected}`,
    ...openChecks(run).map(({ detail }) => detail),
    run.checks.length === 0 && 'nothing was checked',
    ...partsOf(run)
      .filter(({ recommendation }) => recommendation !== 'ship')
      .map(
        (part) =>
          `the ${part.role === 'unknown' ? 'run' : part.role} that followed is not a clear pass (${groundsOf(part)})`,
      ),
    run.reopened &&
      `${count(run.reopened.length, 'finding')} that this review found fixed ${run.reopened.length === 1 ? 'is' : 'are'} open again`,
    run.stale && `the verdict is stale, because ${someOf(run.staleFiles) || 'the working tree'} changed after this run`,
  ].flatMap((doubt) => doubt || []);
}

function groundsOf(part: Run): string {
  return part.doubts?.join('; ') ?? part.reason.replace(/\.$/, '');
}

function yourCall(doubts: string[]): Advice {
  return { ...advise('decide', `This needs your decision: ${doubts.join('; ')}.`), doubts };
}

function shipReason(run: Facts): string {
  if (run.role === 'verify') return gatesReason(run);
  const untried = (run.experiments?.notes ?? []).map((note) => ` ${note}.`).join('');
  if (run.role === 'prove')
    return `${run.checks.map(({ detail }) => `${detail}.`).join(' ')}${untried} This checks only the tests. It is not a review.`;
  const minor = run.findings.filter((finding) => !isSettled(finding)).map(({ id }) => id);
  const aside = minor.length > 0 ? ` These findings block nothing, but are worth a look: ${someOf(minor)}.` : '';
  const said = run.verdict ? `The verdict is ${run.verdict.decision}, and every` : 'Every';
  const yours = run.requirements?.filter(({ answer }) => answer === 'needs a person') ?? [];
  const toCheck =
    yours.length > 0
      ? ` For you to check: ${someOf(yours.map(({ id, text }) => `${id} (${oneLine(text, 90)})`))}.`
      : '';
  const agreed = run.checks.some(waitsForReview) ? ', or the reviewer accepted its result' : '';
  return `${said} check passed${agreed}.${goAhead(run)}${toCheck}${aside}${toKnow(run)}${untried}${notChecked(run)}`;
}

/** What a check that passed has still found. */
function toKnow({ checks }: Facts): string {
  return checks
    .filter(({ result }) => result === 'passed')
    .flatMap(({ name, detail, files }) => {
      if (name === CHECK.packages) return ` Packages: ${detail}.`;
      return name === CHECK.linesTested || (name === CHECK.testsNotice && files) ? ` ${detail}.` : [];
    })
    .join('');
}

/** It is never said beside an open finding, be that this run's or another's. */
function goAhead(run: Facts): string {
  if (run.checkout) return '';
  const others = run.openElsewhere ?? [];
  const isDone = run.isCommitted && landing(run) === 'commit';
  if (others.length === 0) return run.findings.every(isSettled) && !isDone ? ` Go ahead and ${landing(run)}.` : '';
  const files = someOf([...new Set(others.flatMap(({ file }) => file ?? []))]);
  return ` This checkout still has ${count(others.length, 'open finding')}${files && `, in ${files}`}.`;
}

function gatesReason({ stillStanding }: Facts): string {
  return stillStanding
    ? `Every gate passed, but that does not close any finding. These findings of audit ${stillStanding.run} are still open: ${someOf(stillStanding.findings, 8)}.`
    : 'Every gate passed. This checks only the gates. It is not a review.';
}

/** A writer's run that can be continued by itself, as a loop's stage cannot. */
export function isSlice({ role, job, id, relation }: Pick<Run, 'role' | 'job' | 'id' | 'relation'>): boolean {
  return kindOf(role) === 'write' && (job === id || relation === 'slice');
}

/** A `ship` repeats what its agents say that they could not check. */
function notChecked(run: Facts): string {
  const agents = (each: Facts): Facts[] => [each, ...related(each, 'opinion', 'review', 'stage').flatMap(agents)];
  const sentences = agents(run)
    .filter(({ sections }) => sections?.unverified)
    .map(
      ({ backend, sections }) =>
        ` Not checked by ${backend ? backendName(backend) : 'you'}: ${oneLine(sections?.unverified ?? '', 240).replace(/\.?$/, '.')}`,
    );
  return [...new Set(sentences)].join('');
}

/** What comes next for work that passes. */
function landing({ subject, checkout }: Facts): string {
  if (checkout) return 'land it';
  return ['branch', 'commit', 'range'].includes(subject?.target.kind ?? '') ? 'merge' : 'commit';
}

const WORST_FIRST: Recommendation[] = ['unverified', 'fix', 'decide', 'read', 'ship'];

/** The worst result wins. A reviewer that failed never counts as agreement, and caps the rest at `decide`. */
function ofReviewers(group: Facts): Advice {
  if (group.outcome !== 'reported') return { recommendation: 'unverified', ...outcomeReason(group) };
  const reviewers = related(group, 'opinion', undefined);
  // One that wrote in the project spoils the others' reading too, however it ended.
  const failures = reviewers.filter((each) => gaveNoOpinion(each) && !failedCheck(each, CHECK.readOnly));
  // Rulings and dismissals are made on the merged findings, so each reviewer is weighed with its share of those.
  const advice = reviewers
    .filter((reviewer) => !failures.includes(reviewer))
    .map((reviewer) => {
      // One that comes from an earlier review is everyone's, since whoever raised it may be absent.
      const findings = group.findings.filter(
        ({ raisedBy, earlier }) => earlier || raisedBy.includes(reviewer.backend ?? ''),
      );
      const checks = [...reviewer.checks, ...group.checks];
      const { stale, staleFiles, reopened } = group;
      const children = related(group, 'gates');
      return recommend({ ...reviewer, findings, checks, stale, staleFiles, reopened, children });
    });
  const worst = WORST_FIRST.flatMap((rank) => advice.filter(({ recommendation }) => recommendation === rank))[0];
  const missing = failures.map(({ backend, id, reason }) => `${backend ?? id} gave no opinion. ${reason}`).join(' ');
  if (!worst) return advise('unverified', missing);
  if (worst.recommendation === 'ship' || worst.recommendation === 'read')
    return missing
      ? yourCall([`the other reviewers found nothing blocking, but ${missing.replace(/\.$/, '')}`])
      : worst.recommendation === 'ship'
        ? advise('ship', shipReason({ ...group, verdict: reviewers[0]?.verdict ?? null }))
        : worst;
  const overall = worst.recommendation === 'fix' ? groupFix(group, reviewers) : undefined;
  return { ...worst, reason: `${overall ?? worst.reason} ${missing}`.trim() };
}

/** What to fix, over the findings of all the reviewers. */
function groupFix(group: Facts, reviewers: Run[]): string | undefined {
  const objectors = reviewers.filter(objects).map(({ backend }) => backend);
  const standing = group.findings.filter(
    (finding) => !isSettled(finding) && (isBlocking(finding) || finding.raisedBy.some((by) => objectors.includes(by))),
  );
  return standing.length > 0 ? fixReason(standing, group.findings, landing(group)) : undefined;
}

function ofLoop(loop: Facts): Advice {
  const waiting = loop.children.find(({ outcome }) => outcome === 'waiting');
  if (waiting) return { recommendation: 'decide', ...outcomeReason(waiting) };
  // A stage that was run again counts by its last run.
  const stages = [...new Map(loop.children.map((child) => [child.stage, child])).values()];
  const worst = WORST_FIRST.slice(0, 3).flatMap((rank) =>
    stages.filter(({ recommendation }) => recommendation === rank),
  )[0];
  if (worst)
    return {
      recommendation: worst.recommendation,
      reason: `${worst.reason} (From the ${worst.stage} stage.)`,
    };
  if (loop.outcome !== 'reported') return { recommendation: 'unverified', ...outcomeReason(loop) };
  const doubts = loop.checks.filter(({ result }) => result !== 'passed').map(({ detail }) => detail);
  const measured = stages.filter(({ backend, role }) => backend !== null || role === 'verify');
  if (!measured.some(({ recommendation }) => recommendation === 'ship')) doubts.push('no stage checked the work');
  return doubts.length > 0
    ? yourCall(doubts)
    : advise('ship', `Every stage passed.${goAhead(loop)}${notChecked(loop)}`);
}

/** Under an objection every finding is a reason for it; otherwise only one that blocks, once someone has looked at it again. */
function thoseThatMatter(run: Facts): RunFinding[] {
  return objects(run)
    ? run.findings
    : run.findings.filter((each) => isBlocking(each) && each.since !== 'not-rechecked' && run.role !== 'unstuck');
}

/** No approval outweighs it. */
export function isBlocking({ severity, proof }: RunFinding): boolean {
  return severity === 'high' || proof === 'reproduced';
}

function objects(run: Facts): boolean {
  return run.verdict?.decision === 'NO-GO' || run.verdict?.decision === 'GO-WITH-FIXES' || failedItems(run).length > 0;
}

function failedItems(run: Facts) {
  return run.sections?.checklist.filter(({ result }) => result === 'FAIL') ?? [];
}

export function isSettled(finding: RunFinding): boolean {
  return isDisputed(finding) || finding.state === 'dismissed' || finding.state === 'deferred';
}

function failedCheck(run: Facts, name: string) {
  return run.checks.find((check) => check.name === name && check.result === 'failed');
}

function advise(recommendation: Recommendation, reason: string): Advice {
  return { recommendation, reason };
}
