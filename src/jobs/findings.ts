import { CockpitError } from '../model/errors';
import type { FindingState, RunFinding, RunRecord } from '../model/run';
import { addDismissal, withdrawDismissal, writeMark } from '../runs/notes';
import { codeOfFinding } from '../verdict/memory/dismissals';
import { findingsOf } from './history/findings';
import { settle } from './history/recover';
import type { Project } from './project';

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
    throw new CockpitError(
      'usage',
      'A dismissal needs a reason: the next reviewer is told it. Give one with --reason TEXT.',
    );
  }
  if (finding.dismissalId) withdrawDismissal(store, finding.dismissalId);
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

export async function reviewWithFinding(
  project: Project,
  runId: string,
  findingId: string,
): Promise<{ review: RunRecord; finding: RunFinding }> {
  const review = await settle(project, runId);
  const findings = findingsOf(project.store, review);
  const finding = findings.find(({ id }) => id === findingId);
  if (finding) return { review, finding };
  const known =
    findings.length > 0 ? `Its findings are ${findings.map(({ id }) => id).join(', ')}.` : 'It has none of its own.';
  throw new CockpitError('not-found', `Run ${runId} has no finding "${findingId}". ${known}`);
}
