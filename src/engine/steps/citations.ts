import { join } from 'node:path';
import { BACKENDS } from '../../backends';
import type { Denial } from '../../git/denied';
import { openFrozen } from '../../git/frozen';
import type { CheckedCitation, Citation } from '../../model/finding';
import type { RunRecord } from '../../model/record';
import { frozenFolder } from '../../runs/frozen-folder';
import { denialFor } from '../../runs/place';
import type { Project } from '../../runs/project';
import { checkCitation } from '../../verdict/citations/check';

/** Checks citations against the run's snapshot, which its agent could not reach. */
export function citationChecker(
  project: Project,
  record: RunRecord,
  denial = reviewersDenial(project, record),
): (citation: Citation) => Promise<CheckedCitation> {
  const subject = record.subject ?? { target: { kind: 'question' }, label: '', files: [], leftOut: [], coAuthors: [] };
  const frozen = openFrozen(project, subject, frozenFolder(project, record.frozenIn ?? record.id), denial);
  const mirrors = (record.exchanges ?? []).map((exchange) => join(exchange, 'files'));
  return ({ file, line, endLine, quote }) => checkCitation({ file, line, endLine, quote }, frozen, mirrors);
}

/** What those who raised a review's findings may not read. */
export function reviewersDenial(project: Project, { findings }: RunRecord): Denial {
  const raisers = BACKENDS.filter(({ id }) => findings.some(({ raisedBy }) => raisedBy.includes(id)));
  return denialFor(
    project,
    raisers.map(({ id }) => ({ backend: id })),
  );
}
