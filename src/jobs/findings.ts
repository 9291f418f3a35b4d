import { applyEdit } from '../cockpit/edit/edit';
import { deferEdit } from '../cockpit/edit/repair';
import { writeJson } from '../files/json';
import { findingsOf } from '../history/findings';
import { settle } from '../history/recover';
import { markFiles } from '../history/staleness';
import { CockpitError } from '../model/errors';
import type { FindingState } from '../model/finding';
import type { RunRecord } from '../model/record';
import type { RunFinding } from '../model/run';
import { addDismissal, withdrawDismissal } from '../runs/dismissals';
import { readNotes, writeMark } from '../runs/notes';
import type { Project } from '../runs/project';
import { currentWriter, noteUserSave } from '../runs/user-saves';
import { backlogItem, deferralPath } from '../session/deferrals';
import { openSession } from '../session/session';
import { codeOfFinding } from '../verdict/memory/dismissals';

/** The user's word on a finding. A dismissal is remembered across reviews; any other state takes it back. */
export async function markFinding(
  project: Project,
  runId: string,
  findingId: string,
  state: FindingState,
  reason?: string,
): Promise<void> {
  const { store } = project;
  const { finding } = await reviewWithFinding(project, runId, findingId);
  if (state === 'dismissed' && !reason?.trim()) {
    throw new CockpitError('usage', 'A dismissal needs a reason: the next reviewer is told it.', {
      next: { action: 'give-reason' },
    });
  }
  const mark = readNotes(store, runId).marks.find((each) => each.findingId === findingId);
  if (finding.dismissalId)
    withdrawDismissal(store, finding.dismissalId, mark && !mark.shared ? 'checkout' : 'repository');
  const { title, severity, file } = finding;
  const dismissal =
    state === 'dismissed' && reason
      ? addDismissal(store, {
          title,
          severity,
          file,
          quote: codeOfFinding(finding),
          reason,
          at: new Date().toISOString(),
        })
      : undefined;
  writeMark(store, runId, { findingId, state, reason, dismissalId: dismissal?.id });
}

/** Adds a finding to the backlog of the cockpit's roadmap, and marks it deferred. */
export async function deferFinding(
  context: Project & { cwd: string },
  runId: string,
  findingId: string,
): Promise<void> {
  const { finding } = await reviewWithFinding(context, runId, findingId);
  const { cockpit, key, inTree } = await openSession(context);
  if (!cockpit) {
    throw new CockpitError(
      'no-cockpit',
      'A deferred finding goes to the backlog of a cockpit, and there is none here. You can dismiss the finding with a reason instead.',
      { next: { action: 'create-cockpit' } },
    );
  }
  applyEdit(deferEdit(cockpit, backlogItem(finding)));
  // A writer that is at work must not be blamed for this edit.
  const [writer, path] = [currentWriter(context.store), inTree(cockpit.roadmap.file)];
  if (writer)
    noteUserSave(context.store, writer, { path, mark: markFiles(context.root, [path])[path] ?? null, at: Date.now() });
  writeJson(deferralPath(context, runId, findingId), key);
  await markFinding(context, runId, findingId, 'deferred');
}

export async function reviewWithFinding(
  project: Project,
  runId: string,
  findingId: string,
): Promise<{ review: RunRecord; finding: RunFinding }> {
  const review = await settle(project, runId);
  const findings = findingsOf(project.store, review);
  const finding = findings.find(({ id }) => id === findingId);
  if (finding) return { review, finding };
  const stage = project.store.family(runId).findLast((id) => project.store.tryRead(id)?.findings.length);
  const elsewhere = stage ? `The findings are those of run ${stage}.` : 'It has none.';
  const known = findings.length > 0 ? `Its findings are ${findings.map(({ id }) => id).join(', ')}.` : elsewhere;
  throw new CockpitError('not-found', `Run ${runId} has no finding "${findingId}". ${known}`);
}
