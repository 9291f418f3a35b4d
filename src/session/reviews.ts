import type { Cockpit } from '../cockpit/base/model';
import type { SessionWork } from '../cockpit/work';
import { tryGit } from '../git/git';
import { readRun } from '../history/read-run';
import { SEVERITY_RANK } from '../model/finding';
import type { RunRecord } from '../model/record';
import { related } from '../model/relation';
import { kindOf } from '../model/roles';
import type { Run } from '../model/run';
import type { Project } from '../runs/project';
import { isSettled } from '../verdict/recommend';
import { closedAt } from './opened';
import type { Session } from './session';

export interface SessionReview {
  run: Run;
  /** A later review speaks for it. */
  superseded: boolean;
  objects: boolean;
}

/** The reviews of this session's work, of any kind, newest first. */
export async function sessionReviews(
  project: Project,
  records: RunRecord[],
  { cockpit, inTree }: Session,
  work: SessionWork,
): Promise<SessionReview[]> {
  const files = new Set(work.files.map(inTree));
  const candidates = records.filter(
    (record) =>
      kindOf(record.role) === 'review' &&
      record.endedAt &&
      record.subject?.files.some(({ path }) => files.has(path)) &&
      // One reviewer of a group speaks only through the group's verdict.
      record.relation !== 'opinion',
  );
  if (!cockpit || candidates.length === 0) return [];
  const ours = candidates.filter(await sinceLastClose(cockpit, work));
  const runs = await Promise.all(ours.map(({ id }) => readRun(project, id)));
  return runs.map((run, at) => {
    const superseded = runs.slice(0, at).some((later) => speaksFor(later, run, files));
    return { run, superseded, objects: !superseded && objects(run) };
  });
}

async function sinceLastClose(cockpit: Cockpit, { base }: SessionWork) {
  const [closed, since] = await Promise.all([
    closedAt(cockpit),
    tryGit(cockpit.root, ['log', '--format=%H %T', base ? `${base}..HEAD` : 'HEAD', '--']),
  ]);
  const bases = new Set(since?.split(/\s/));
  // Git keeps whole seconds, so within the close's own second only the base tells before from after.
  return ({ startedAt, subject }: RunRecord) =>
    Date.parse(startedAt) >= closed + 1000 ||
    bases.has(subject?.base ?? 'none') ||
    (subject?.target.kind === 'since' && subject.target.rev === base);
}

/** It repeats the earlier review, or has taken over or settled all its findings, or has read the same files since they were changed. */
function speaksFor(later: Run, earlier: Run, work: Set<string>): boolean {
  if (later.recommendation === 'unverified') return false;
  if (later.follows === earlier.id) return true;
  const open = earlier.findings.filter((each) => !isSettled(each));
  const isCarried = (id: string) =>
    later.findings.some(({ earlier: was }) => was?.run === earlier.id && was.findingId === id) ||
    later.gone?.some((fixed) => fixed.run === earlier.id && fixed.id === id);
  if (open.length > 0 && open.every(({ id }) => isCarried(id))) return true;
  const blamed = new Set(open.map(({ file }) => file));
  const read = earlier.subject?.files.filter(({ path }) => work.has(path)) ?? [];
  const again = (path: string) => later.subject?.files.find((file) => file.path === path);
  const matter = read.some(({ path }) => blamed.has(path)) ? read.filter(({ path }) => blamed.has(path)) : read;
  return (
    matter.every(({ path }) => again(path)) && read.some(({ path, blob }) => again(path) && again(path)?.blob !== blob)
  );
}

function objects(run: Run): boolean {
  const open = run.findings.filter((finding) => !isSettled(finding));
  if (run.recommendation === 'decide')
    return [...open, ...(run.reopened ?? [])].some(({ severity }) => SEVERITY_RANK[severity] <= SEVERITY_RANK.high);
  // A failed gate is an obstacle of its own.
  const forGates = related(run, 'gates').some(({ recommendation }) => recommendation === 'fix');
  return run.recommendation === 'fix' && (open.length > 0 || !forGates);
}
