// Which of the checkout's findings a review answers for.

import { code } from '../brief/markdown';
import type { BriefRequest } from '../brief/request';
import { openFrozen } from '../git/frozen';
import { atLine, type Finding, fileOf, placeOf } from '../model/finding';
import type { Subject } from '../model/subject';
import { oneLine } from '../model/text';
import type { Project } from '../runs/project';
import { CodeNow, pathsOf } from './code-now';
import { type Weighed, weigh } from './open-findings';
import { earlierReview, keyOf, refOf, type Trail, trailsIn } from './trails';

export interface Due extends Weighed {
  /** It was fixed, and its file has changed since. No reviewer is asked about it, but its test is run. */
  isFixed: boolean;
}

export async function earlierToAsk(
  project: Project,
  subject: Subject,
  frozen: string,
  follows?: string,
): Promise<BriefRequest['earlier']> {
  const items = (await dueIn(project, subject, frozen, follows))
    .filter(({ isFixed, finding: { state } }) => !isFixed && (state === 'open' || state === 'accepted'))
    .map(({ trail, finding, line }, at) => ({
      id: `E${at + 1}`,
      ...refOf(trail.latest),
      file: finding.file,
      text: describe(atLine(finding, line)),
    }));
  return items.length > 0 || earlierReview(project.store, follows) ? { items } : undefined;
}

/**
 * The findings of the reviewed files, as they stand in the frozen code, and all those of the review that this one
 * `follows`. `asked` has the keys of those that its brief names already.
 */
export async function dueIn(
  project: Project,
  subject: Subject,
  frozen: string,
  follows?: string,
  asked: { has(key: string): boolean } = new Set(),
): Promise<Due[]> {
  const repeated = earlierReview(project.store, follows);
  const paths = new Map(subject.files.flatMap(({ path, oldPath = path }) => [[oldPath, path] as const, [path, path]]));
  const isNamed = ({ sightings, fixed }: Trail) =>
    (fixed !== undefined && fixed.review.id === repeated?.id) ||
    sightings.some((each) => each.review.id === repeated?.id || asked.has(keyOf(refOf(each))));
  const isInReach = ({ latest: { review, finding } }: Trail) => {
    const own = fileOf(finding);
    return (own === undefined ? pathsOf(review) : [own]).some((path) => paths.has(path));
  };
  const trails = trailsIn(project.store.withEarlierRuns(), repeated).filter(
    (trail) => isInReach(trail) || isNamed(trail),
  );
  const snapshot = openFrozen(project, subject, frozen);
  const now = new CodeNow(project, (path) => snapshot.read(paths.get(path) ?? path, 'new'));

  const due: Due[] = [];
  for (const each of await weigh(project, trails, now)) {
    const { trail, status, reproduced, finding } = each;
    // A wrong edit can take a line away and leave its fault, so a test is run for as long as there is a file.
    const tested = reproduced && finding.file !== undefined ? await now.read(finding.file) : undefined;
    const isDue = trail.fixed
      ? tested !== undefined && tested !== (await now.frozen(trail.fixed.review, finding.file ?? ''))
      : tested !== undefined || isNamed(trail);
    if (status === 'stands' || isDue) due.push({ ...each, isFixed: status === 'fixed' });
  }
  // In the order in which the user last saw them.
  const startOf = ({ trail }: Due) => trail.latest.review.startedAt;
  return due.sort((a, b) => startOf(a).localeCompare(startOf(b)) || +a.finding.id - +b.finding.id);
}

function describe(finding: Finding): string {
  const { severity, title, file, quote, failureCase } = finding;
  const place = file && `It was at ${code(placeOf(finding))}${quote ? `, ${code(oneLine(quote))}` : ''}.`;
  return [
    `[${severity}] ${oneLine(title, 300).replace(/\.?$/, '.')}`,
    place,
    failureCase && `Failure case: ${oneLine(failureCase, 600)}`,
  ]
    .filter(Boolean)
    .join(' ');
}
