import { join } from 'node:path';
import { openFrozen } from '../../git/frozen';
import type { CheckedCitation, Citation } from '../../model/finding';
import type { RunRecord } from '../../model/record';
import { frozenFolder } from '../../runs/frozen-folder';
import type { Project } from '../../runs/project';
import { checkCitation } from '../../verdict/citations/check';

/** Checks citations against the run's snapshot, which its agent could not reach. */
export function citationChecker(project: Project, record: RunRecord): (citation: Citation) => Promise<CheckedCitation> {
  const subject = record.subject ?? { target: { kind: 'question' }, label: '', files: [], leftOut: [], coAuthors: [] };
  const frozen = openFrozen(project, subject, frozenFolder(project, record.frozenIn ?? record.id));
  const mirrors = (record.exchanges ?? []).map((exchange) => join(exchange, 'files'));
  return ({ file, line, endLine, quote }) => checkCitation({ file, line, endLine, quote }, frozen, mirrors);
}
