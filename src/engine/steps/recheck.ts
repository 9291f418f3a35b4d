// What a review makes of the findings that were open before it.

import type { BriefRequest } from '../../brief/request';
import { openFrozen } from '../../git/frozen';
import { hasFrozen } from '../../history/code-now';
import { type Due, dueIn } from '../../history/earlier';
import { keyOf, lastSeen, refOf, type Sighting, seenIn } from '../../history/trails';
import { atLine, type Finding, type FindingRef, fileOf, type Recheck } from '../../model/finding';
import type { Proof } from '../../model/proof';
import type { RunRecord } from '../../model/record';
import { kindOf } from '../../model/roles';
import { frozenFolder } from '../../runs/frozen-folder';
import { writeProof } from '../../runs/notes';
import type { Project } from '../../runs/project';
import { findSandbox } from '../../sandbox/find';
import { earlierAnswered } from '../../verdict/coverage/review';
import type { Earlier } from '../../verdict/memory/carry';
import { carryOver } from '../../verdict/memory/carry';
import { holdsExcerpt, linesOf, placesOfFix } from '../../verdict/memory/presence';
import { isBlocking } from '../../verdict/recommend';
import type { Execution } from '../agent/execution';
import { measured, proofAfter, type Rerun, rerunProof } from '../proof/rerun';
import { isOfCommits } from '../workspace/scratch';
import { citationChecker } from './citations';

/** What the location check added the last time. */
const UNPLACED = { excerpt: undefined, citedLine: undefined, fileLines: undefined, oldSide: undefined };

/** With its id in the brief, if the reviewer was asked about it. */
type Asked = Due & { asked?: string };

/**
 * The findings that a review answers for, looked up again as it ends: others may have been raised since its brief was
 * written. A new review that gave no report leaves them where they are.
 */
export async function earlierOf(project: Project, run: RunRecord, brief?: BriefRequest): Promise<Asked[] | undefined> {
  const { subject, frozenIn = run.id, follows } = run;
  if (!subject || kindOf(run.role) !== 'review' || (run.outcome !== 'reported' && !follows)) return undefined;
  const { items = [], run: sole = '' } = brief?.earlier ?? {};
  const ids = new Map(items.map(({ id, run = sole, findingId }) => [keyOf({ run, findingId }), id]));
  const due = await dueIn(project, subject, frozenFolder(project, frozenIn), follows, ids);
  const earlier = due
    .map((each) => ({ ...each, asked: each.trail.sightings.flatMap((at) => ids.get(keyOf(refOf(at))) ?? [])[0] }))
    // A dismissal is remembered by itself.
    .filter(({ asked, finding }) => asked || follows || finding.state !== 'dismissed');
  return earlier.length > 0 || (follows && brief?.earlier) ? earlier : undefined;
}

/**
 * A reviewer's answers, as far as they hold. None does from one that was blocked or broke its bounds, and "fixed"
 * needs the code to have changed, and that change to have been read.
 */
export async function soundRechecks(
  project: Project,
  run: RunRecord,
  earlier: Asked[],
): Promise<{ rechecks: Recheck[]; doubted: FindingRef[] }> {
  const spoiled = run.checks.some(({ result }) => result === 'failed');
  if (run.outcome !== 'reported' || !run.verdict?.decision || run.verdict.decision === 'BLOCKED' || spoiled)
    return { rechecks: [], doubted: [] };
  const rechecks: Recheck[] = [];
  const doubted: FindingRef[] = [];
  for (const { asked, trail } of earlier) {
    const answer = run.rechecks?.find(({ id }) => id === asked);
    if (!answer) continue;
    const hasCopy = (seen: Sighting) => hasFrozen(seen.review, fileOf(seen.finding) ?? '');
    const { review, finding } = seenIn(trail).findLast(hasCopy) ?? lastSeen(trail);
    if (!answer.fixed || (await hasChanged(project, review, run, finding, answer.note))) rechecks.push(answer);
    else doubted.push(refOf(trail.latest));
  }
  return { rechecks, doubted };
}

/** The run's own findings, then the earlier ones that are not shown to be fixed. */
export async function withEarlier(
  project: Execution,
  run: RunRecord,
  due: Asked[],
  recheckOf: (id: string, finding: Finding) => Recheck | undefined,
  doubted: FindingRef[] = [],
): Promise<Pick<RunRecord, 'findings' | 'gone' | 'checks'>> {
  const retested = new Map<string, Proof>();
  const cite = citationChecker(project, run);
  const earlier: Earlier[] = [];
  for (const { trail, finding: standing, line, asked, reproduced, isFixed } of due) {
    const { review, finding: original } = trail.latest;
    const isLive = standing.state === 'open' || standing.state === 'accepted';
    let recheck = asked === undefined ? undefined : recheckOf(asked, original);
    const rerun = reproduced && isLive && mayRunTests(project, run) && (await retest(project, run, reproduced));
    if (isFixed && !(rerun && rerun.result === 'fails')) continue;
    if (rerun) {
      recheck = measured(asked ?? '', rerun, recheck);
      retested.set(keyOf(refOf(trail.latest)), proofAfter(reproduced, rerun));
    }
    const open = asked !== undefined || (isLive && (isFixed || isBlocking(standing)));
    const finding = open ? { ...original, ...UNPLACED, ...(await cite(atLine(original, line))) } : original;
    earlier.push({
      run: review.id,
      original,
      finding,
      asked,
      open,
      recheck,
      dismissed: standing.state === 'dismissed',
    });
  }
  if (earlier.length === 0 && !run.follows) return { findings: run.findings, checks: run.checks };
  const { findings, gone } = carryOver(run.findings, earlier);
  for (const { id, earlier: was } of findings) {
    const proof = was && retested.get(keyOf(was));
    if (proof) writeProof(project.store, run.id, { ...proof, findingId: id });
  }
  const owed = run.outcome === 'reported' ? earlier.filter(({ open }) => open).length : 0;
  return { findings, gone, checks: owed > 0 ? [...run.checks, earlierAnswered(owed, findings, doubted)] : run.checks };
}

/** With no sandbox, the user's yes to a test was for the code that they work on. Other commits may be anyone's. */
function mayRunTests({ env }: Project, { outcome, subject, follows }: RunRecord): boolean {
  const isTheirs = follows !== undefined || (subject !== undefined && !isOfCommits(subject));
  return outcome === 'reported' && (isTheirs || findSandbox(env).kind !== 'none');
}

function retest(project: Execution, run: RunRecord, proof: Proof): Promise<Rerun> {
  return rerunProof(project, run, proof).catch((): Rerun => ({ result: 'unknown' }));
}

/** Whether the file of a finding has changed between two reviews, or else another that the reviewer names as the fix. */
async function hasChanged(
  project: Project,
  then: RunRecord,
  now: RunRecord,
  finding: Finding,
  how: string,
): Promise<boolean> {
  const [before, after] = [then, now].map(
    ({ subject, frozenIn, id }) => subject && openFrozen(project, subject, frozenFolder(project, frozenIn ?? id)),
  );
  const paths = [...new Set([then, now].flatMap(({ subject }) => subject?.files.map(({ path }) => path) ?? []))];
  const own = fileOf(finding);
  const candidates = placesOfFix(finding, paths, how);
  for (const path of candidates.filter((each) => !now.unread?.includes(each))) {
    const [was, is] = [await before?.read(path, 'new'), await after?.read(path, 'new')];
    // With no copy of the file as it was, only the cited lines can tell.
    if (!hasFrozen(then, path) && path === own && finding.excerpt) return !holdsExcerpt(is, finding);
    // A file that is gone may only have moved.
    const texts = is === undefined ? await Promise.all(paths.map((each) => after?.read(each, 'new'))) : [];
    if (![is, ...texts].map((text) => codeIn(path, text)).includes(codeIn(path, was))) return true;
    if (path === own && is !== undefined && holdsExcerpt(was, finding) && !holdsExcerpt(is, finding)) return true;
  }
  return false;
}

/** Other line ends, empty lines and comments away from a finding fix nothing. Indentation can. */
function codeIn(path: string, text: string | undefined): string | undefined {
  const comment = /\.(?:py|rb|sh|ya?ml|toml)$/.test(path) ? /^\s*#\s/ : /^\s*\/\//;
  return (
    text &&
    linesOf(text)
      .filter((line) => !comment.test(line))
      .join('\n')
  );
}
