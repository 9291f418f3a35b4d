import type { AgentPlan } from '../../engine/plan/task';
import { CockpitError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { denialFor } from '../../runs/place';
import type { Project } from '../../runs/project';

/** A refusal for each finding that quotes a file which this agent may not read. */
export function deniedFindings(project: Project, agent: AgentPlan, findings: Finding[]): CockpitError[] {
  const denial = denialFor(project, [agent]);
  return findings.flatMap(({ id, file }) => {
    const reason = file && denial(file);
    return reason
      ? [new CockpitError('refused', `Finding ${id} is about ${file}, and ${reason}. Choose another backend.`)]
      : [];
  });
}
