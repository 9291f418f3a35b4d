import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { holdsOnlyTests } from '../engine/proof/written';
import { CHECK, passed } from '../evidence/checks';
import { withTestPartsOf } from '../evidence/experiments/sides-mixed';
import { realPath } from '../files/paths';
import { MEGABYTE, readBytes } from '../files/read';
import { writeAtomic } from '../files/write';
import { diskAt, isPlainPath } from '../git/disk';
import { LINK_MODE } from '../git/listings';
import { mergeFile } from '../git/merge-file';
import { findingsOf } from '../history/findings';
import { CockpitError } from '../model/errors';
import { sideOf } from '../model/file-kinds';
import type { RunFinding } from '../model/run';
import { count, someOf } from '../model/text';
import { writeProof } from '../runs/notes';
import type { Project } from '../runs/project';
import { type ProofFile, readProofFiles } from '../runs/proof-files';
import { isSettled } from '../verdict/recommend';
import { markFindings, reviewWithFindings } from './findings';
import { writeAsRun } from './setup/own-write';
import { requireReviewedBranch } from './setup/reviewed-branch';

export interface Application {
  findings: RunFinding[];
  /** Each file that would change. One with no bytes is removed. */
  files: Map<string, { bytes?: Buffer; isProgram: boolean }>;
}

const PROGRAM_MODE = '100755';

/** What applying the named proofs, or all that stand, would write. Edits made since the review are kept. */
export async function planApply(project: Project, reviewId: string, findingIds: string[]): Promise<Application> {
  const { root, store } = project;
  const { review, findings: named } = await reviewWithFindings(project, reviewId, findingIds);
  const standing = () => findingsOf(store, review).filter((each) => each.proof === 'reproduced' && !isSettled(each));
  const findings = findingIds.length > 0 ? named : standing();
  const unproved = findings.find(({ proof }) => proof !== 'reproduced');
  if (unproved || findings.length === 0) {
    const problem = unproved
      ? `Finding ${unproved.id} has not been reproduced`
      : `Run ${reviewId} has no reproduced finding`;
    const why = unproved?.proofDetails?.summary ?? 'Prove it first, or have an agent fix it.';
    throw new CockpitError('refused', `${problem}, so there is no fix to apply. ${why}`);
  }
  await requireReviewedBranch(root, review);
  const files: Application['files'] = new Map();
  for (const { id, proofDetails } of findings) {
    for (const file of readProofFiles(store, proofDetails?.proofRun ?? '').files) {
      const { path, fixed } = file;
      const now = files.has(path) ? files.get(path)?.bytes : onDisk(root, file);
      const bytes = await merged(store.path(reviewId), now, file);
      if (bytes === false) {
        const cause = files.has(path)
          ? 'another of these fixes changes the same lines'
          : 'those lines have changed since the review';
        throw new CockpitError(
          'conflict',
          `The test and fix of finding ${id} cannot be applied to ${path}: ${cause}. Nothing was changed.`,
          { next: { action: 'have-it-fixed', run: reviewId, name: id } },
        );
      }
      if (bytes && now ? !bytes.equals(now) : bytes !== now)
        files.set(path, { bytes, isProgram: fixed?.mode === PROGRAM_MODE });
    }
  }
  if (files.size > 0) return { findings, files };
  throw new CockpitError('refused', 'The project has that test and fix already.', {
    next: { action: 'review-again', run: reviewId },
  });
}

/** Puts the tests and the fixes in the project. Answers with the id of a run that can be undone. */
export async function applyProofs(project: Project, reviewId: string, findingIds: string[]): Promise<string> {
  const { root, store } = project;
  const { findings, files } = await planApply(project, reviewId, findingIds);
  const ids = findings.map(({ id }) => id);
  const asked = `Apply the test and fix of ${ids.length === 1 ? 'finding' : 'findings'} ${someOf(ids)}`;
  return writeAsRun(project, {
    facts: { role: 'apply', asked, follows: reviewId },
    async write() {
      for (const [path, { bytes, isProgram }] of files) {
        if (bytes) writeAtomic(join(root, path), bytes, isProgram ? 0o755 : undefined);
        else rmSync(join(root, path));
      }
    },
    async check(_, appliedIn) {
      for (const { id, proofDetails } of findings)
        if (proofDetails) writeProof(store, reviewId, { ...proofDetails, findingId: id, appliedIn });
      await markFindings(project, reviewId, ids, 'accepted');
      return [passed(CHECK.changedSomething, `changed ${count(files.size, 'file')}`)];
    },
  });
}

function onDisk(root: string, { path, fixed }: ProofFile): Buffer | undefined {
  const full = join(root, path);
  const isPlain = isPlainPath(path) && fixed?.mode !== LINK_MODE && realPath(full) === full;
  if (isPlain && ['file', 'absent'].includes(diskAt(root)(path).kind)) return readBytes(full, 64 * MEGABYTE);
  throw new CockpitError('refused', `${path} is not a plain file, so nothing was changed. Make that fix by hand.`);
}

/** False when the proof's change collides with what is there. */
async function merged(
  folder: string,
  now: Buffer | undefined,
  { path, reviewed, fixed }: ProofFile,
): Promise<Buffer | undefined | false> {
  const [base, theirs] = [reviewed, fixed].map((file) => file && withLineEndsOf(now, file.bytes));
  const isNow = (bytes?: Buffer) => (bytes && now ? bytes.equals(now) : bytes === now);
  if (isNow(base) || isNow(theirs)) return theirs;
  if (!now || !base || !theirs) return false;
  // Two tests that were added at one place can both stand there. Two pieces of code may not.
  const codeOf = async (bytes: Buffer) => Buffer.from((await withTestPartsOf(path, bytes.toString(), '')) ?? bytes);
  const keepsBothAdditions =
    holdsOnlyTests(path) ||
    (sideOf(path) === 'code' &&
      (await mergeFile(
        folder,
        { ours: await codeOf(now), base: await codeOf(base), theirs: await codeOf(theirs) },
        false,
      )) !== undefined);
  return (await mergeFile(folder, { ours: now, base, theirs }, keepsBothAdditions)) ?? false;
}

/** Git may have turned the file's line ends on their way into the review. */
function withLineEndsOf(now: Buffer | undefined, bytes: Buffer): Buffer {
  if (!now?.includes('\r\n') || bytes.includes('\r\n') || bytes.includes(0)) return bytes;
  return Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
}
