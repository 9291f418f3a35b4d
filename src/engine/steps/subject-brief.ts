import type { BriefRequest } from '../../brief/request';
import { earlierToAsk } from '../../history/earlier';
import { dismissalsFor } from '../../history/findings';
import { unstatedIn } from '../../history/unstated';
import { kindOf } from '../../model/roles';
import type { Subject } from '../../model/subject';
import type { RunStore } from '../../runs/store';
import { frozenChange, partsIn } from '../agent/frozen-change';

/** A brief with all that depends on the frozen change: its files and parts, and what earlier reviews left. */
export function briefOn(
  store: RunStore,
  brief: BriefRequest,
  subject: Subject,
  frozen: string,
  follows?: string,
): BriefRequest {
  return {
    ...brief,
    subject,
    dismissals: dismissalsFor(store, subject),
    unstated: unstatedIn(store, brief.project, subject),
    parts: kindOf(brief.role) === 'review' ? partsIn(frozenChange(subject, frozen)) : undefined,
    earlier: earlierToAsk(store, follows),
  };
}
