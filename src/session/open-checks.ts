import { CHECK } from '../evidence/checks';
import { openChecks } from '../evidence/experiments/asks';
import { readRun } from '../history/read-run';
import type { Check } from '../model/finding';
import type { RunRecord } from '../model/record';
import type { Project } from '../runs/project';
import type { Attempt } from './attempts';

export interface OpenChecks {
  attempt: Attempt;
  checks: Check[];
}

/** What keeps this session's writers from `ship`, by their own verdicts, as far as no later run has settled it. */
export async function writersOpenChecks(
  project: Project,
  records: RunRecord[],
  attempts: Attempt[],
): Promise<OpenChecks[]> {
  const inForce = attempts.filter(({ undone, record }) => !undone && record.changedFiles.length > 0);
  const finished = inForce.map(({ record }) => record).filter(({ verdict }) => verdict?.decision === 'DONE');
  const undone = attempts.filter(({ undone }) => undone).map(({ record }) => record);
  const doubted = inForce
    .filter(({ record }) => record.checks.some(({ result }) => result !== 'passed'))
    .filter(({ record }) => !finished.some((later) => isLaterTurn(later, record, records)));
  return Promise.all(
    doubted.map(async (attempt) => {
      const { record } = attempt;
      const since = records.filter((each) => each.startedAt > record.startedAt && !undone.includes(each));
      const isCovered = finished.some(({ covers }) => covers?.includes(record.id));
      const checks = openChecks(await readRun(project, record.id))
        .filter((check) => !isCovered || isBesideTheWork(check))
        .filter((check) => !since.some((run) => passesAgain(run, check, record)));
      return { attempt, checks };
    }),
  );
}

/** A later turn is measured from the slice's start, so its checks replace those of the turns before. */
function isLaterTurn(later: RunRecord, earlier: RunRecord, records: RunRecord[]): boolean {
  if (later.stage && later.stage === earlier.stage && later.id.split('.')[0] === earlier.id.split('.')[0])
    return later.startedAt > earlier.startedAt;
  const before = records.find(({ id }) => id === later.continues && id !== later.id);
  return before !== undefined && (before === earlier || isLaterTurn(before, earlier, records));
}

/** A run that builds on unfinished work checks that work again, but not what else its writer did. */
function isBesideTheWork({ name, files }: Check): boolean {
  return name === CHECK.noCommit || name === CHECK.exchange || (name === CHECK.ignoredFiles && !files);
}

/** The run has made the same check on the same files, and it passed. */
function passesAgain(run: RunRecord, { name, files }: Check, writer: RunRecord): boolean {
  const own = run.checks.filter((check) => check.name === name);
  const covered = run.subject?.files.map(({ path }) => path) ?? run.changedFiles;
  return (
    own.length > 0 &&
    own.every(({ result }) => result === 'passed') &&
    (files ?? writer.changedFiles).every((path) => covered.includes(path))
  );
}
