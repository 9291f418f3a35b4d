import { dirname, isAbsolute, join } from 'node:path';
import { BACKENDS } from '../../backends';
import { realPath } from '../../files/paths';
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
  const places = [project.root, ...mirrors].map(realPath);
  return ({ file, line, endLine, quote }) =>
    checkCitation({ file, line, endLine, quote }, frozen, [...mirrors, ...linksTo(places, file)]);
}

/** The folder above a cited file that is one of `places` under another name. A network share is never looked up. */
function linksTo(places: string[], file = ''): string[] {
  const folder = dirname(file);
  if (!isAbsolute(file) || folder === file || file.startsWith('\\\\') || file.startsWith('//')) return [];
  return places.includes(realPath(folder)) && !places.includes(folder) ? [folder] : linksTo(places, folder);
}

/** What those who raised a review's findings may not read. */
export function reviewersDenial(project: Project, { findings }: RunRecord): Denial {
  const raisers = BACKENDS.filter(({ id }) => findings.some(({ raisedBy }) => raisedBy.includes(id)));
  return denialFor(
    project,
    raisers.map(({ id }) => ({ backend: id })),
  );
}
