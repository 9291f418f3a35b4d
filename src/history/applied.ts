import type { StoredFile } from '../git/tree-files';
import type { RunFinding } from '../model/run';
import type { Project } from '../runs/project';
import { type ProofFile, readProofFiles } from '../runs/proof-files';
import { presenceOf } from '../verdict/memory/presence';
import { savedText } from './code-now';

/** Says whether a reproduced finding's test and fix are in the project now, whoever put them there or took them out. */
export function withApplied({ root, store }: Project, finding: RunFinding): RunFinding {
  const { proof, proofDetails } = finding;
  if (proof !== 'reproduced' || !proofDetails) return finding;
  let files: ProofFile[];
  try {
    files = readProofFiles(store, proofDetails.proofRun).files;
  } catch {
    // Apply says what is wrong with them. The run can still be shown.
    return finding;
  }
  const text = (file?: StoredFile) => file?.bytes.toString();
  const since = (stage: 'reviewed' | 'tested') =>
    files.flatMap((file) => presenceOf(text(file[stage]), text(file.fixed), savedText(root, file.path)) ?? []);
  const [whole, fix] = [since('reviewed'), since('tested')];
  const isTakenOut = fix.length > 0 && fix.every((presence) => presence === 'absent');
  return {
    ...finding,
    applied: whole.length > 0 && whole.every((presence) => presence === 'present'),
    proofDetails: isTakenOut ? { ...proofDetails, appliedIn: undefined } : proofDetails,
  };
}
