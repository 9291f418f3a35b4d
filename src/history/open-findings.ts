// A checkout's one list of findings. Nothing stores it: it follows from the runs, and from the code as it is now.

import { fileOf } from '../model/finding';
import type { Proof } from '../model/proof';
import type { RunFinding } from '../model/run';
import type { Project } from '../runs/project';
import { CodeNow, type Place, savedText } from './code-now';
import { findingReader } from './findings';
import { noteMerged } from './landed';
import { lastSeen, seenIn, type Trail, trailsIn } from './trails';

export interface Standing {
  trail: Trail;
  /** As the latest review holds it, with all that has been said of it. */
  finding: RunFinding;
  /** Where its code is now. */
  line?: number;
}

export interface Weighed extends Standing {
  status: 'stands' | 'fixed' | 'gone';
  /** The proof that reproduced it, whatever its test has done since. */
  reproduced?: Proof;
}

/** The findings that are not fixed, and whose code is in the saved files. Those that are put aside are among them. */
export async function standingFindings(project: Project): Promise<Standing[]> {
  return (await everyFinding(project)).filter(({ status }) => status === 'stands');
}

/** What has become of each fault in the saved files. */
export async function everyFinding(project: Project): Promise<Weighed[]> {
  for (const id of project.store.ids()) await noteMerged(project.store, id);
  return weigh(project, trailsIn(project.store), new CodeNow(project, async (path) => savedText(project.root, path)));
}

/** What has become of each fault in one version of the code. */
export async function weigh({ store }: Project, trails: Trail[], code: CodeNow): Promise<Weighed[]> {
  if (trails.length === 0) return [];
  const read = findingReader(store);
  const weighed: Weighed[] = [];
  for (const trail of trails) {
    const finding = read(trail.latest.review.id, trail.latest.finding);
    const said = [...trail.sightings.slice(0, -1).map((each) => read(each.review.id, each.finding)), finding];
    const reproduced = said.findLast(({ proof }) => proof === 'reproduced')?.proofDetails;
    const place = trail.fixed ? await placeIfBack(trail, code) : await placeIfThere(trail, code, Boolean(reproduced));
    const status = place ? 'stands' : trail.fixed ? 'fixed' : 'gone';
    weighed.push({ trail, finding, reproduced, status, line: place?.line });
  }
  return weighed;
}

async function placeIfThere(trail: Trail, code: CodeNow, isReproduced: boolean): Promise<Place | undefined> {
  const last = lastSeen(trail);
  // A rename shows only in the review that carried it there.
  const isRenamed = fileOf(trail.latest.finding) !== fileOf(last.finding);
  let place = await code.placeOf(isRenamed ? trail.latest : last);
  // Taking back an edit that did not mend it leaves the code in which it was first seen.
  for (const sighting of seenIn(trail).toReversed()) {
    if (place?.intact) break;
    const earlier = await code.placeOf(sighting);
    if (earlier?.intact) place = earlier;
  }
  // Another review has read what was written in its place, and no test speaks for it.
  return trail.passedOver && !place?.intact && !isReproduced ? undefined : place;
}

async function placeIfBack(trail: Trail, code: CodeNow): Promise<Place | undefined> {
  for (const sighting of seenIn(trail).toReversed())
    if (trail.fixed && (await code.lacksFix(sighting, trail.fixed))) return code.placeOf(sighting);
  return undefined;
}
