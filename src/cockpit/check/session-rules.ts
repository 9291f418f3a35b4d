import type { Cockpit } from '../base/model';
import { isFiller, slugOfLog, stemOf } from '../base/names';
import { atKey, hasProblem, type Report, type Rule, report, stateRepair, warning } from './finding';

export const SESSION_RULES: Rule[] = [
  { id: 'SESSION-001', severity: 'fail', needs: 'state', find: lastLogMissing },
  { id: 'SESSION-002', severity: 'fail', needs: 'state', find: foldersMissing },
  { id: 'SESSION-003', severity: 'fail', needs: 'state', find: undeclaredPhases },
];

/** No session has been closed yet, so `pending` is the truth. */
export function isNew({ state }: Cockpit): boolean {
  return state.lastSessionId?.text.toLowerCase() === 'pending' && state.shipped.length === 0;
}

function lastLogMissing(cockpit: Cockpit): Report[] {
  const { lastSessionId: id, logsDir, shipped } = cockpit.state;
  if (!id || cockpit.lastLog || isNew(cockpit)) return [];
  const file = `${logsDir}/${stemOf(id.text)}.md`;
  const folderTold = hasProblem(cockpit, logsDir) || (cockpit.missing.includes(logsDir) && shipped.length > 0);
  if (hasProblem(cockpit, file) || (folderTold && !isFiller(id.text))) return [];
  // Older, undated names can sort after the dated ones.
  const newest = cockpit.logs.findLast((log) => slugOfLog(log.id))?.id;
  const repair = newest
    ? stateRepair(cockpit, `Set last_session_id to ${newest}`, { set: 'last_session_id', to: newest })
    : undefined;
  const fix = "Name the last session's log, or write that log.";
  if (id.text.toLowerCase() === 'pending') {
    return [warning(report(id, 'last_session_id is still "pending", though phases have shipped.', fix, repair))];
  }
  return [
    report(id, id.text ? `The last session's log, ${file}, does not exist.` : 'last_session_id is blank.', fix, repair),
  ];
}

function foldersMissing(cockpit: Cockpit): Report[] {
  const { state, missing } = cockpit;
  if (state.shipped.length === 0) return [];
  return Object.entries({ sessions_dir: state.sessionsDir, logs_dir: state.logsDir })
    .filter(([, folder]) => missing.includes(folder))
    .map(([key, folder]) => {
      const place = atKey(cockpit, key in state.lines ? key : 'phases_shipped');
      return report(
        place,
        `Phases have shipped, but the folder ${folder} does not exist.`,
        `Restore it, or set ${key}.`,
      );
    });
}

/** A project that has never declared phases in its logs is not held to it. */
function undeclaredPhases(cockpit: Cockpit): Report[] {
  const { logsDir, shipped } = cockpit.state;
  // A log that cannot be read may be the one that declares the phase.
  if (cockpit.problems.some(({ file }) => file.startsWith(`${logsDir}/`))) return [];
  const declared = new Set(cockpit.logs.flatMap(({ phases }) => phases));
  const first = shipped.findIndex(({ text }) => declared.has(text));
  return (first < 0 ? [] : shipped.slice(first))
    .filter(({ text }) => !declared.has(text))
    .map((phase) =>
      report(
        phase,
        `No log declares the shipped phase "${phase.text}".`,
        `Add "phase: ${phase.text}" to its log's front matter.`,
      ),
    );
}
