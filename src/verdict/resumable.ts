import { BACKENDS } from '../backends';
import { CHECK } from '../evidence/checks';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';

export type AgentSession = Pick<RunRecord, 'role' | 'backend' | 'sessionId' | 'checks' | 'changes'>;

/** Why a run's session cannot be gone on with, if it cannot. */
export function resumeObstacle({ role, backend, sessionId, checks, changes = [] }: AgentSession): string | undefined {
  const noResume = BACKENDS.find(({ id }) => id === backend)?.noResume;
  if (noResume) return noResume;
  if (sessionId === undefined) return 'The run ended before the agent had started a conversation.';
  // The resumed run is measured afresh, and would pass for one that had only read.
  const wrote = checks.some(({ name, result }) => name === CHECK.readOnly && result === 'failed');
  return wrote || (kindOf(role) !== 'write' && changes.length > 0)
    ? 'The project changed during that run, though the agent was only meant to read.'
    : undefined;
}

/** It failed, or said that it was blocked. */
export function gaveNoOpinion({ outcome, verdict }: Pick<RunRecord, 'outcome' | 'verdict'>): boolean {
  return outcome !== 'reported' || verdict?.decision === 'BLOCKED';
}
