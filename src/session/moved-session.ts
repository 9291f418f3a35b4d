import type { Cockpit } from '../cockpit/base/model';
import { workCommitIn } from '../cockpit/base/work-commit';
import { decodeText } from '../files/decode';
import { readAt } from '../git/raw/changes';
import type { RawSnapshot } from '../git/raw/snapshot';
import { snapshotStore, snapshotsOf } from '../history/snapshots';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import { fieldsOf, parseJson, stringOf } from '../model/unknown';
import type { Project } from '../runs/project';
import type { Session } from './session';

/**
 * Runs are matched to a session by `last_session_id`. A writer that moves it, committed or not, would hide its own
 * failed gates. `records` are newest first.
 */
export async function requireSameSession(
  project: Project,
  cockpit: Cockpit,
  session: Session,
  records: RunRecord[],
): Promise<void> {
  const file = session.inTree(cockpit.state.file);
  const writers = records.filter(
    (each) =>
      kindOf(each.role) === 'write' && each.session && each.session !== session.key && each.changedFiles.includes(file),
  );
  for (const writer of writers) await requireUnmoved(project, cockpit, session, writer);
}

async function requireUnmoved(
  { store }: Project,
  { state, lastLog }: Cockpit,
  { inTree }: Session,
  mover: RunRecord,
): Promise<void> {
  // Each turn answers for itself, since a close may lie between two of them.
  const { before: start, turnStart: before = start, after } = snapshotsOf(store, mover.id) ?? {};
  if (!before || !after) return;
  const textAt = async (snapshot: RawSnapshot, file: string) => {
    const bytes = await readAt(snapshotStore(store), snapshot, inTree(file)).catch(() => undefined);
    return bytes && decodeText(bytes).text;
  };
  const idAt = async (snapshot: RawSnapshot) =>
    stringOf(fieldsOf(parseJson((await textAt(snapshot, state.file)) ?? '')).last_session_id)?.trim();
  const [was, left] = await Promise.all([idAt(before), idAt(after)]);
  if (was === undefined || was === left || left !== state.lastSessionId?.text) return;
  // A true close may have taken the same id since, by completing the writer's log.
  if (lastLog && workCommitIn(lastLog.text) && lastLog.text !== (await textAt(after, lastLog.file))) return;
  throw new CockpitError(
    'refused',
    `Run ${mover.id} edited ${state.file}, and changed last_session_id without a close. That hides this session's runs and gates. Set last_session_id back to "${was}", then close again.`,
  );
}
