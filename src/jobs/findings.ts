import { applyEdit } from '../cockpit/edit/edit';
import { deferEdit } from '../cockpit/edit/repair';
import { writeJson } from '../files/json';
import { findingsOf } from '../history/findings';
import { settle } from '../history/recover';
import { noteUserEdit } from '../history/user-edits';
import { CockpitError } from '../model/errors';
import type { FindingState } from '../model/finding';
import type { RunRecord } from '../model/record';
import type { RunFinding } from '../model/run';
import { someOf } from '../model/text';
import { addDismissal, withdrawDismissals } from '../runs/dismissals';
import { readNotes, writeMarks } from '../runs/notes';
import type { Project } from '../runs/project';
import { backlogItem, deferralPath } from '../session/deferrals';
import { openSession } from '../session/session';
import { codeOfFinding } from '../verdict/memory/dismissals';

/** The user's word on some findings. A dismissal is remembered across reviews; any other state takes it back. */
export async function markFindings(
  project: Project,
  runId: string,
  findingIds: string[],
  state: FindingState,
  reason?: string,
): Promise<void> {
  const { store } = project;
  const { findings } = await reviewWithFindings(project, runId, findingIds);
  if (state === 'dismissed' && !reason?.trim()) {
    throw new CockpitError('usage', 'A dismissal needs a reason: we pass it on to the next reviewer.', {
      next: { action: 'give-reason' },
    });
  }
  const { marks } = readNotes(store, runId);
  const withdrawn = findings.flatMap(({ id, dismissalId }) => {
    const mark = marks.find(({ findingId }) => findingId === id);
    return dismissalId ? { dismissalId, ofCheckout: mark !== undefined && !mark.shared } : [];
  });
  withdrawDismissals(store, withdrawn);
  const at = new Date().toISOString();
  const said = findings.map((finding) => {
    const { id, title, severity, file } = finding;
    const dismissal =
      state === 'dismissed' && reason
        ? addDismissal(store, { title, severity, file, quote: codeOfFinding(finding), reason, at })
        : undefined;
    return { findingId: id, state, reason, dismissalId: dismissal?.id };
  });
  writeMarks(store, runId, said);
}

/** Adds findings to the backlog of the cockpit's roadmap, and marks them deferred. */
export async function deferFindings(
  context: Project & { cwd: string },
  runId: string,
  findingIds: string[],
): Promise<void> {
  for (const finding of (await reviewWithFindings(context, runId, findingIds)).findings) {
    const { cockpit, key, inTree } = await openSession(context);
    if (!cockpit) {
      throw new CockpitError(
        'no-cockpit',
        'A deferred finding goes to the backlog of a cockpit, and there is none here. You can dismiss the finding with a reason instead.',
        { next: { action: 'create-cockpit' } },
      );
    }
    applyEdit(deferEdit(cockpit, backlogItem(finding)));
    noteUserEdit(context, inTree(cockpit.roadmap.file));
    writeJson(deferralPath(context, runId, finding.id), key);
  }
  await markFindings(context, runId, findingIds, 'deferred');
}

export async function reviewWithFinding(
  project: Project,
  runId: string,
  findingId: string,
): Promise<{ review: RunRecord; finding: RunFinding }> {
  const { review, findings } = await reviewWithFindings(project, runId, [findingId]);
  return { review, finding: findings[0] as RunFinding };
}

/** One mistyped number stops them all, so that the request can be made again as a whole. */
export async function reviewWithFindings(
  project: Project,
  runId: string,
  findingIds: string[],
): Promise<{ review: RunRecord; findings: RunFinding[] }> {
  const review = await settle(project, runId);
  const all = new Map(findingsOf(project.store, review).map((finding) => [finding.id, finding]));
  const unknown = findingIds.find((id) => !all.has(id));
  if (unknown === undefined) return { review, findings: [...new Set(findingIds)].flatMap((id) => all.get(id) ?? []) };
  const holder = project.store.family(runId).findLast((id) => project.store.tryRead(id)?.findings.length);
  const elsewhere = holder ? `Use run ${holder}, which has the findings.` : 'It has none.';
  const known = all.size > 0 ? `Its findings are ${someOf([...all.keys()], 50)}.` : elsewhere;
  throw new CockpitError('not-found', `Run ${runId} has no finding "${unknown}". ${known}`);
}
