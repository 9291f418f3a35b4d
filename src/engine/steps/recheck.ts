// What a repeated review makes of the earlier one's findings.

import { posix } from 'node:path';
import type { BriefRequest } from '../../brief/request';
import { openFrozen } from '../../git/frozen';
import { findingsOf } from '../../history/findings';
import type { Finding, FindingRef, Recheck } from '../../model/finding';
import type { Proof } from '../../model/proof';
import type { RunRecord } from '../../model/record';
import { frozenFolder } from '../../runs/frozen-folder';
import { writeProof } from '../../runs/notes';
import type { Project } from '../../runs/project';
import { earlierAnswered } from '../../verdict/checks/review';
import { names } from '../../verdict/coverage/coverage';
import type { Earlier } from '../../verdict/memory/carry';
import { carryOver } from '../../verdict/memory/carry';
import type { Execution } from '../agent/execution';
import { measured, proofAfter, type Rerun, rerunProof } from '../proof/rerun';
import { citationChecker } from './citations';

/** What the location check added the last time. */
const UNPLACED = { excerpt: undefined, citedLine: undefined, fileLines: undefined, oldSide: undefined };

type Asked = NonNullable<BriefRequest['earlier']>;

/**
 * A reviewer's answers, as far as they hold. None does from one that was blocked or broke its bounds, and "fixed"
 * needs the code to have changed, and that change to have been read.
 */
export async function soundRechecks(
  project: Project,
  run: RunRecord,
  asked: Asked,
): Promise<{ rechecks: Recheck[]; doubted: FindingRef[] }> {
  const earlier = project.store.tryRead(asked.run);
  const spoiled = run.checks.some(({ result }) => result === 'failed');
  if (!earlier || run.outcome !== 'reported' || !run.verdict?.decision || run.verdict.decision === 'BLOCKED' || spoiled)
    return { rechecks: [], doubted: [] };
  const rechecks: Recheck[] = [];
  const doubted: FindingRef[] = [];
  for (const { id, findingId } of asked.items) {
    const answer = run.rechecks?.find((each) => each.id === id);
    const finding = earlier.findings.find((each) => each.id === findingId);
    if (!answer || !finding) continue;
    if (!answer.fixed || (await hasChanged(project, lastSeenIn(project, earlier, finding), run, finding, answer.note)))
      rechecks.push(answer);
    else doubted.push({ run: asked.run, findingId });
  }
  return { rechecks, doubted };
}

/** The run's own findings, then those of the earlier review that are not shown to be fixed. */
export async function withEarlier(
  project: Execution,
  run: RunRecord,
  asked: Asked,
  recheckOf: (id: string, finding: Finding) => Recheck | undefined,
  doubted: FindingRef[] = [],
): Promise<Pick<RunRecord, 'findings' | 'gone' | 'checks'>> {
  const review = project.store.tryRead(asked.run);
  const standing = new Map((review ? findingsOf(project.store, review) : []).map((each) => [each.id, each]));
  const retested = new Map<string, Proof>();
  const cite = citationChecker(project, run);
  const earlier: Earlier[] = [];
  for (const original of review?.findings ?? []) {
    const id = asked.items.find(({ findingId }) => findingId === original.id)?.id;
    const finding = id === undefined ? original : { ...original, ...UNPLACED, ...(await cite(original)) };
    const { state, proofDetails: proof } = standing.get(original.id) ?? {};
    let recheck = id === undefined ? undefined : recheckOf(id, original);
    if (id !== undefined && proof?.result === 'reproduced' && run.outcome === 'reported') {
      const rerun = await rerunProof(project, run, proof).catch((): Rerun => ({ result: 'unknown' }));
      recheck = measured(id, rerun, recheck);
      retested.set(original.id, proofAfter(proof, rerun));
    }
    earlier.push({
      run: asked.run,
      original,
      finding,
      asked: id,
      recheck,
      dismissed: state === 'dismissed',
    });
  }
  const { findings, gone } = carryOver(run.findings, earlier);
  for (const { id, earlier: was } of findings) {
    const proof = was && retested.get(was.findingId);
    if (proof) writeProof(project.store, run.id, { ...proof, findingId: id });
  }
  const answers = run.outcome === 'reported' && asked.items.length > 0;
  return {
    findings,
    gone,
    checks: answers ? [...run.checks, earlierAnswered(asked.items.length, findings, doubted)] : run.checks,
  };
}

/** The latest review in which a reviewer saw the fault. One that only carried it may hold its fix already. */
function lastSeenIn(project: Project, review: RunRecord, { since, earlier }: Finding): RunRecord {
  const before =
    since === 'not-rechecked' && earlier && earlier.run !== review.id ? project.store.tryRead(earlier.run) : undefined;
  const finding = before?.findings.find(({ id }) => id === earlier?.findingId);
  return before && finding ? lastSeenIn(project, before, finding) : review;
}

/** Whether the file of a finding has changed between two reviews, or else another that the reviewer names as the fix. */
async function hasChanged(
  project: Project,
  then: RunRecord,
  now: RunRecord,
  { file, location, excerpt }: Finding,
  how: string,
): Promise<boolean> {
  const [before, after] = [then, now].map(
    ({ subject, frozenIn, id }) => subject && openFrozen(project, subject, frozenFolder(project, frozenIn ?? id)),
  );
  const paths = [...new Set([then, now].flatMap(({ subject }) => subject?.files.map(({ path }) => path) ?? []))];
  const own = location === 'missing-file' ? undefined : file;
  const candidates = own === undefined ? paths : [own, ...paths.filter((path) => names(how, posix.basename(path)))];
  for (const path of candidates.filter((each) => !now.unread?.includes(each))) {
    const [was, is] = [await before?.read(path, 'new'), await after?.read(path, 'new')];
    // A file that is gone may only have moved.
    const texts = is === undefined ? await Promise.all(paths.map((each) => after?.read(each, 'new'))) : [];
    if (![is, ...texts].map((text) => codeIn(path, text)).includes(codeIn(path, was))) return true;
    const holdsExcerpt = (text?: string) =>
      linesOf(text)
        .join('\n')
        .includes(linesOf(excerpt?.lines.join('\n')).join('\n'));
    if (path === own && is !== undefined && holdsExcerpt(was) && !holdsExcerpt(is)) return true;
  }
  return false;
}

const linesOf = (text = '') =>
  text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean);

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
