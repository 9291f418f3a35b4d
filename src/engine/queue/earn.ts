// From a turn's `ship` to a commit that may join the branch.

import { join, posix } from 'node:path';
import { code } from '../../brief/markdown';
import type { Cockpit } from '../../cockpit/base/model';
import { bookkeeping } from '../../cockpit/base/names';
import { readCockpit } from '../../cockpit/read/cockpit';
import type { SessionWork } from '../../cockpit/work';
import { isUnder } from '../../files/paths';
import { carry } from '../../git/carry';
import { git } from '../../git/git';
import { commitIndex } from '../../git/plain-commits';
import { related } from '../../model/relation';
import type { Run } from '../../model/run';
import { oneLine, someOf } from '../../model/text';
import { everyRecord, sessionAttempts } from '../../session/attempts';
import { accountOf } from '../../session/close';
import { sessionEvidence } from '../../session/evidence';
import { sessionOf } from '../../session/session';
import { findStep, ownSteps, writeOf } from '../plan/walk';
import type { Bench } from './bench';
import { pathsInDoubt } from './doubts';
import { queueRecord } from './ledger';
import type { Earned } from './notes';
import { entriesOfWork, stage } from './work';

/** The work as a commit with its evidence, or what stands in the way. The checkout's files stay as they are. */
export async function earn(bench: Bench, run: Run): Promise<Earned | { obstacle: string; toAllow?: string[] }> {
  const { workspace } = bench;
  const { checkout: root } = workspace;
  const { base = 'HEAD', title } = bench.slice;
  const { changes = [] } = run;
  const leaveOut = changes.filter(({ byGate, status }) => byGate && status === 'added').map(({ path }) => path);
  const entries = await entriesOfWork(workspace, changes);
  const files = entries.map(({ path }) => path);
  const nested = entries.flatMap(({ path, nested }) => (nested ? path : []));
  const needsReview = Boolean(findStep(ownSteps(bench.planned.step), 'review-due')?.always);
  // Work of images or lockfiles alone gives a reviewer nothing to read, so the user's word stands in for its.
  const unread = needsReview && related(run, 'review').length === 0 ? files : [];
  const obstacle =
    missingEvidence(run, needsReview && unread.length === 0) ||
    (nested.length > 0 && `It made or changed a repository inside the project: ${someOf(nested)}`);
  if (obstacle) return { obstacle: `${obstacle}.` };
  const doubts = await pathsInDoubt(bench, files, unread);
  if (doubts) return doubts;

  const told = await evidenceOf(bench, files, leaveOut);
  if ('obstacle' in told) return told;
  if (unread.length > 0) told.evidence.push(`- **Review** : none. The user accepted ${someOf(unread.map(code))}`);
  await stage(workspace, base, files);
  const commit = await commitIndex(root, base, oneLine(title, 72));
  await carry({ cwd: root, env: {} }, workspace.project, commit, base);
  const isTested = (await git(root, ['rev-parse', `${commit}^{tree}`])).trim() === bench.notes.tested;
  return { commit, base, ...told, isTested };
}

/** `ship` already says as much. The branch is what the user lands unread, so it is asked once more, and directly. */
function missingEvidence(run: Run, needsReview: boolean): string | false {
  const { gates = [] } = run;
  if (gates.length === 0 || gates.some(({ result }) => result !== 'passed')) return 'Its gates have not all passed';
  return needsReview && related(run, 'review').at(-1)?.recommendation !== 'ship' && 'No review has passed it';
}

/** The cockpit in a slice's checkout, if the slice is one of its prompts. */
export async function cockpitOf({ place, planned }: Bench, root = place.root): Promise<Cockpit | undefined> {
  const { cockpit } = queueRecord(place).queue;
  return cockpit && planned.inCockpit
    ? readCockpit({ root: join(root, cockpit.project), folder: cockpit.folder })
    : undefined;
}

/** The slice's own files, as a close counts them. Whatever was committed before its base is none of its work. */
export function workOf(bench: Bench, cockpit: Cockpit, base: string, paths: string[]): SessionWork {
  const leaveOut = bookkeeping(cockpit);
  const files = paths.map((path) => inProject(bench, path)).filter((file) => !isUnder(leaveOut, file));
  return { base, head: base, commits: [], files, uncommitted: files, leaveOut, closedInside: [], nested: [] };
}

export function inProject({ shop }: Bench, path: string): string {
  return posix.relative(`/${shop.site.folder}`, `/${path}`);
}

async function evidenceOf(
  bench: Bench,
  files: string[],
  leaveOut: string[],
): Promise<Pick<Earned, 'evidence' | 'account'> | { obstacle: string }> {
  const { place, slice, planned } = bench;
  const found = await cockpitOf(bench);
  if (!found) return { evidence: [], account: {} };
  const base = slice.base ?? 'HEAD';
  const lastCommit = { file: found.state.file, line: 1, text: base };
  const cockpit = { ...found, state: { ...found.state, lastCommit } };
  const records = everyRecord(place);
  const session = { ...sessionOf(place.root, cockpit), key: writeOf(planned.step).session };
  const work = workOf(bench, cockpit, base, files);
  const attempts = sessionAttempts(records, session, work.files);
  const { evidence, obstacles } = await sessionEvidence(place, session, {
    work,
    records,
    attempts,
    leaveOut: leaveOut.map((path) => inProject(bench, path)),
    left: [],
  });
  if (obstacles.length > 0) return { obstacle: obstacles.map(({ problem }) => `${problem}.`).join(' ') };
  const { decisions, notShipped } = accountOf(attempts);
  const built = `- **Queue** : built in a workspace of its own, from ${code(base.slice(0, 7))}`;
  return { evidence: [...evidence, built], account: { decisions, notShipped } };
}
