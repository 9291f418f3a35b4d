import type { BriefRequest } from '../../brief/request';
import { earlierToAsk } from '../../history/earlier';
import { dismissalsFor } from '../../history/findings';
import { unstatedIn } from '../../history/unstated';
import { kindOf } from '../../model/roles';
import type { Subject } from '../../model/subject';
import type { Project } from '../../runs/project';
import { frozenChange, partsIn } from '../agent/frozen-change';

/** A brief with all that depends on the frozen change: its files and parts, and what earlier reviews left. */
export async function briefOn(
  project: Project,
  brief: BriefRequest,
  subject: Subject,
  frozen: string,
  follows?: string,
): Promise<BriefRequest> {
  const { store } = project;
  const isReview = kindOf(brief.role) === 'review';
  return {
    ...brief,
    subject,
    dismissals: dismissalsFor(store, subject),
    unstated: unstatedIn(store, brief.project, subject),
    parts: isReview ? partsIn(frozenChange(subject, frozen)) : undefined,
    earlier: isReview ? await earlierToAsk(project, subject, frozen, follows) : undefined,
  };
}
