import { CHECK } from '../evidence/checks';
import { isUnder } from '../files/paths';
import { questionOf } from '../history/answers';
import { recentRecords } from '../history/recent';
import { quote } from '../model/memory';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import type { Project } from '../runs/project';
import type { Session } from './session';

/** A writing run of this session, and what has become of it. */
export interface Attempt {
  record: RunRecord;
  /** The prompt that it was given, in the working tree. */
  prompt?: string;
  /** It mends a review's findings, which says nothing of what the session was for. */
  mends: boolean;
  undone: boolean;
  /** Some of what it changed is part of the work. */
  kept: boolean;
  /** The loop that it is a stage of. */
  loop?: RunRecord;
}

/** However many runs have followed a failure, it is not forgotten. */
export function everyRecord({ store }: Pick<Project, 'store'>): RunRecord[] {
  return recentRecords(store, Number.POSITIVE_INFINITY);
}

/** Newest first. `files` is the session's work, relative to the cockpit's project. */
export function sessionAttempts(records: RunRecord[], session: Session, files: string[] = []): Attempt[] {
  const work = new Set(files.map(session.inTree));
  const byId = new Map(records.map((record) => [record.id, record]));
  const undos = records.filter(({ role }) => role === 'undo');
  const firstTurn = (id = ''): string => {
    const earlier = byId.get(id)?.continues;
    return earlier && earlier !== id ? firstTurn(earlier) : id;
  };
  const isAbout = ({ follows, undoesTurn }: RunRecord, id: string) =>
    follows === id || (!undoesTurn && firstTurn(follows) === firstTurn(id));
  // An undo can itself be undone.
  const undoOf = (id: string, path: string): RunRecord | undefined =>
    undos.find((undo) => isAbout(undo, id) && undo.changedFiles.includes(path) && !undoOf(undo.id, path));
  return records
    .filter((record) => record.session === session.key && kindOf(record.role) === 'write')
    .map((record) => {
      // A later turn lists the whole slice's files, of which undoing the turn puts back only its own.
      const turnUndone = record.changedFiles.some((path) => undoOf(record.id, path)?.undoesTurn);
      const left = turnUndone ? [] : record.changedFiles.filter((path) => !undoOf(record.id, path));
      const job = byId.get(record.id.split('.')[0] ?? '');
      const loop = job?.role === 'loop' ? job : undefined;
      const followed = byId.get(record.follows ?? '');
      return {
        record,
        loop,
        prompt: record.prompt ?? loop?.prompt,
        mends: followed !== undefined && kindOf(followed.role) === 'review',
        undone: record.changedFiles.length > 0 && left.length === 0,
        // A slice can be about the cockpit's own pages.
        kept: left.some((path) => work.has(path) || isUnder(session.except, path)),
      };
    });
}

/** The attempts at a prompt in the last session that had any. That session's close has committed what they left. */
export function closedAttempts(records: RunRecord[], session: Session, prompt: string): Attempt[] {
  const path = session.inTree(prompt);
  const key = records.find((each) => each.prompt === path && each.session)?.session;
  const attempts = key ? sessionAttempts(records, { ...session, key }) : [];
  return attempts.filter((each) => each.prompt === path).map((each) => ({ ...each, kept: !each.undone }));
}

/** A writer that fails one of these has built something other than the slice. */
export const OF_THE_SLICE: string[] = [CHECK.allowList, CHECK.requirements];

/**
 * Did this slice finish? Undefined when it did, and otherwise why not. `attempts` are those at one slice, newest first.
 * Gates, reviews and the other checks are not asked here: they stop a close until they are settled.
 */
export function whyUnfinished(attempts: Attempt[]): string | undefined {
  const last =
    attempts.find(({ record, kept, undone }) => kept || (!undone && record.outcome === 'reported')) ?? attempts[0];
  if (!last) return undefined;
  const { record, undone, loop } = last;
  if (undone) return 'its run was undone';
  if (record.outcome !== 'reported') return `its run ended with the outcome "${record.outcome}"`;
  const question = questionOf(record);
  if (question) return `its writer is waiting for you, and says ${quote(question, 240)}`;
  if (record.verdict?.decision !== 'DONE') return 'its writer did not say that it was done';
  if (!attempts.some(({ kept }) => kept)) return 'none of the changes that its writer made are left';
  if (/^(?:spec|plan)/.test(record.role)) return 'it has been planned, but not built';
  if (loop && loop.outcome !== 'reported') return 'its loop has not reached the end';
  return record.checks.find(({ name, result }) => OF_THE_SLICE.includes(name) && result === 'failed')?.detail;
}
