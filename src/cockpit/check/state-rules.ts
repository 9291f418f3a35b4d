import type { Contradiction } from '../base/contradictions';
import { contradictions } from '../base/contradictions';
import { findDay } from '../base/dates';
import type { Cockpit, Problem } from '../base/model';
import {
  atKey,
  hasProblem,
  leadingTo,
  type Repair,
  type Report,
  type Rule,
  report,
  stateRepair,
  syncRepair,
  warning,
} from './finding';

export const STATE_RULES: Rule[] = [
  { id: 'STATE-001', severity: 'fail', find: problemsOf('syntax') },
  { id: 'STATE-002', severity: 'fail', needs: 'state', find: problemsOf('shape') },
  { id: 'STATE-003', severity: 'fail', needs: 'state', find: (cockpit) => listedTwice(cockpit, 'shipped') },
  { id: 'STATE-004', severity: 'fail', needs: 'state', find: shippedAndWaiting },
  {
    id: 'STATE-005',
    severity: 'warn',
    needs: 'state',
    find: (cockpit) => [...listedTwice(cockpit, 'queued'), ...listedTwice(cockpit, 'backlog')],
  },
  { id: 'STATE-006', severity: 'warn', needs: 'state', find: unreadableDates },
  { id: 'STATE-007', severity: 'fail', needs: 'state', find: contradicted },
  { id: 'IO-001', severity: 'fail', find: problemsOf('unreadable') },
  { id: 'IO-003', severity: 'fail', find: problemsOf('conflict') },
  { id: 'IO-004', severity: 'fail', find: problemsOf('front-matter') },
];

function problemsOf(kind: Problem['kind']): (cockpit: Cockpit) => Report[] {
  return (cockpit) =>
    cockpit.problems
      .filter((problem) => problem.kind === kind)
      .map((problem) => {
        const removeComma: Repair = { title: 'Remove the comma', file: problem.file, kind: 'trailing-comma' };
        const repair = problem.trailingComma ? removeComma : kind === 'conflict' ? syncRepair(cockpit) : undefined;
        const found = { ...report(problem, problem.message, problem.fix, repair), next: problem.next };
        return problem.minor ? warning(found) : found;
      });
}

function listedTwice(cockpit: Cockpit, list: 'shipped' | 'queued' | 'backlog'): Report[] {
  const seen = new Map<string, number>();
  const seconds = cockpit.state[list].filter(({ text }) => seen.set(text, (seen.get(text) ?? 0) + 1).get(text) === 2);
  return seconds.map((phase) => {
    const change = { removeFrom: `phases_${list}`, item: phase.text, keepFirst: true };
    const message = `"${phase.text}" is in phases_${list} more than once.`;
    return report(phase, message, 'Keep the first entry only.', stateRepair(cockpit, 'Remove the duplicate', change));
  });
}

function shippedAndWaiting(cockpit: Cockpit): Report[] {
  const { state } = cockpit;
  const shipped = new Set(state.shipped.map(({ text }) => text));
  const waiting = (['queued', 'backlog'] as const).flatMap((list) =>
    state[list]
      .filter(({ text }) => shipped.has(text))
      .map((phase) => {
        const fix = `Remove "${phase.text}" from phases_${list}`;
        const repair = stateRepair(cockpit, fix, { removeFrom: `phases_${list}`, item: phase.text });
        return report(phase, `"${phase.text}" is shipped, but it is still in phases_${list}.`, `${fix}.`, repair);
      }),
  );
  const next = state.nextPhase;
  // A shipped next prompt, or a queue that still holds the phase, is the same defect.
  const told = cockpit.nextSlice?.status === 'shipped' || state.queued.some(({ text }) => text === next?.text);
  if (!next || !shipped.has(next.text) || told) return waiting;
  return [...waiting, report(next, `next_phase "${next.text}" is already shipped.`, 'Name the phase that comes next.')];
}

function contradicted(cockpit: Cockpit): Report[] {
  const { nextSlice, state } = cockpit;
  // PROMPT-003 reports a next prompt that is finished, and STATE-004 a shipped phase that is still waiting.
  const isTold = ({ prompt, phase, listed }: Contradiction) =>
    hasProblem(cockpit, prompt.file) ||
    (listed === 'shipped'
      ? [state.nextPhase, ...state.queued].some((each) => each?.text === phase)
      : prompt.file === nextSlice?.file);
  return contradictions(cockpit)
    .filter((found) => !isTold(found))
    .map(({ prompt, phase, listed }) => {
      const said = listed === 'nowhere' ? `does not list "${phase}" as shipped` : `lists "${phase}" as ${listed}`;
      const place = atKey(cockpit, listed === 'queued' ? 'phases_queued' : 'phases_shipped');
      const message = `state.json ${said}, but its prompt, ${prompt.file}, is ${prompt.status}.`;
      return leadingTo(
        'sync',
        report(place, message, "Correct the prompt's status, or state.json.", syncRepair(cockpit)),
      );
    });
}

function unreadableDates(cockpit: Cockpit): Report[] {
  const { updatedAt } = cockpit.state;
  if (!updatedAt || findDay(updatedAt.text)) return [];
  const message = `updated_at "${updatedAt.text}" is not a date, or is an ambiguous one.`;
  return [report(atKey(cockpit, 'updated_at'), message, 'Write it as YYYY-MM-DD.')];
}
