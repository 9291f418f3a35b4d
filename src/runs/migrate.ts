// A stored record, as today's code expects it.

import type { RunRecord } from '../model/record';
import type { Relation } from '../model/relation';

/** A child's record of 0.1 has no relation. Its role tells it, since that release made no other kind of child. */
export function migrated(record: RunRecord, parent: () => RunRecord | undefined): RunRecord {
  return record.relation || !record.id.includes('.') ? record : { ...record, relation: relationOf(record, parent()) };
}

function relationOf({ role, stage }: RunRecord, parent?: RunRecord): Relation | undefined {
  if (role === 'judge' || role === 'reply') return role;
  if (stage !== undefined) return 'stage';
  if (!parent) return undefined;
  if (role === 'verify') return 'gates';
  return role === parent.role ? 'opinion' : 'review';
}
