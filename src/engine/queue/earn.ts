// From a turn's `ship` to a commit that may join the branch.

import { join, posix } from 'node:path';
import { code } from '../../brief/markdown';
import type { Cockpit } from '../../cockpit/base/model';
import { bookkeeping } from '../../cockpit/base/names';
import { readCockpit } from '../../cockpit/read/cockpit';
import type { SessionWork } from '../../cockpit/work';
import { isUnder } from '../../files/paths';
import { git, joinNul, splitNul } from '../../git/git';
import { readStatus } from '../../git/listings';
import { commitIndex } from '../../git/plain-commits';
import { withoutSlash } from '../../git/scope';
import { addedDependencies } from '../../history/dependency-edits';
import { requireSnapshots } from '../../history/snapshots';
import { related } from '../../model/relation';
import type { Run } from '../../model/run';
import { oneLine, someOf } from '../../model/text';
import { everyRecord, sessionAttempts } from '../../session/attempts';
import { accountOf } from '../../session/close';
import { sessionEvidence } from '../../session/evidence';
import { sessionOf } from '../../session/session';
import { findStep, ownSteps } from '../plan/walk';
import { ignoredByWriter } from './aside';
import type { Bench } from './bench';
import { clearFlags } from './checkout';
import { changesInstall } from './dependencies';
import { pathsInDoubt } from './doubts';
import { queueRecord } from './ledger';
import type { Earned } from './notes';
import { writeOf } from './turn';

/** The work as a commit with its evidence, or what stands in the way. The checkout's files stay as they are. */
export async function earn(bench: Bench, run: Run): Promise<Earned | { obstacle: string; toAllow?: string[] }> {
  const { root } = bench.place;
  const { base = 'HEAD', title } = bench.slice;
  const { leftovers = [] } = bench.notes;
  const { changes = [] } = run;
  const output = changes.filter(({ byGate, status }) => byGate && status === 'added').map(({ path }) => path);
  const leaveOut = [...leftovers, ...output];
  await clearFlags(bench.room);
  const { head, entries } = await readStatus(root);
  const files = entries.map(({ path }) => path).filter((path) => !isUnder(leaveOut, path));

  const paths = (what: string, found: string[]) => found.length > 0 && `${what}: ${someOf(found)}`;
  const written = changes.filter(({ byGate, ignored }) => !byGate && !ignored).map(({ path }) => path);
  const needsReview = Boolean(findStep(ownSteps(bench.planned.step), 'review-due')?.always);
  // Work of images or lockfiles alone gives a reviewer nothing to read, so the user's word stands in for its.
  const unread = needsReview && related(run, 'review').length === 0 ? files : [];
  const obstacle =
    missingEvidence(run, needsReview && unread.length === 0) ||
    (head !== base && 'Its checkout is no longer at the commit that it started from') ||
    paths(
      'It changed what the set-up makes, which no commit holds',
      written.filter((path) => isUnder(leftovers, path)),
    ) ||
    paths(
      'It made a repository inside the project',
      entries.flatMap(({ path, nested, untracked }) => (nested && untracked && files.includes(path) ? path : [])),
    );
  if (obstacle) return { obstacle: `${obstacle}.` };
  const doubts = await pathsInDoubt(bench, files, unread);
  if (doubts) return doubts;

  const told = await evidenceOf(bench, files, leaveOut);
  if ('obstacle' in told) return told;
  if (unread.length > 0) told.evidence.push(`- **Review** : none. The user accepted ${someOf(unread.map(code))}`);
  await git(root, ['read-tree', '--reset', base]);
  await git(root, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: joinNul(files) });
  const ownIgnored = await ignoredByWriter(bench.place, run);
  const ignored = [...ownIgnored, ...(await addedPackages(bench, run)), ...(await emptyFolders(root, leaveOut))];
  // Its gates passed on what was installed before, or its tests failed in the experiments' own checkout.
  const control = run.experiments?.runs?.control;
  const retest = (Boolean(bench.shop.site.setup) && changesInstall(files)) || (control && control.result !== 'passed');
  return { commit: await commitIndex(root, base, oneLine(title, 72)), base, ...told, ignored, ownIgnored, retest };
}

/** `ship` already says as much. The branch is what the user lands unread, so it is asked once more, and directly. */
function missingEvidence(run: Run, needsReview: boolean): string | false {
  const { gates = [] } = run;
  if (gates.length === 0 || gates.some(({ result }) => result !== 'passed')) return 'Its gates have not all passed';
  return needsReview && related(run, 'review').at(-1)?.recommendation !== 'ship' && 'No review has passed it';
}

async function addedPackages({ place, shop }: Bench, { id }: Run): Promise<string[]> {
  const hasPackages = shop.site.setup || shop.site.borrowed.length > 0;
  return hasPackages ? addedDependencies(place.root, requireSnapshots(place.store, id).before.takenAt) : [];
}

/** Once the work is staged, they are all that is left untracked, besides what is left out. */
async function emptyFolders(root: string, leaveOut: string[]): Promise<string[]> {
  const listed = splitNul(await git(root, ['ls-files', '-z', '-o', '--exclude-standard', '--directory']));
  return listed
    .filter((path) => path.endsWith('/') && !leaveOut.some((each) => each.startsWith(path)))
    .map(withoutSlash)
    .filter((path) => !isUnder(leaveOut, path))
    .map((path) => `the empty folder ${path}`);
}

/** The cockpit in a slice's checkout, if the slice is one of its prompts. */
export async function cockpitOf({ place, planned }: Bench): Promise<Cockpit | undefined> {
  const { cockpit } = queueRecord(place).queue;
  return cockpit && planned.inCockpit
    ? readCockpit({ root: join(place.root, cockpit.project), folder: cockpit.folder })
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
  const except = [...session.except, ...(bench.notes.leftovers ?? [])];
  const { evidence, obstacles } = await sessionEvidence(
    place,
    { ...session, except },
    {
      work,
      records,
      attempts,
      leaveOut: leaveOut.map((path) => inProject(bench, path)),
      left: [],
    },
  );
  if (obstacles.length > 0) return { obstacle: obstacles.map(({ problem }) => `${problem}.`).join(' ') };
  const { decisions, notShipped } = accountOf(attempts);
  const built = `- **Queue** : built in a checkout of its own, from ${code(base.slice(0, 7))}`;
  return { evidence: [...evidence, built], account: { decisions, notShipped } };
}
