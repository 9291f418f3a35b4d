import { withNextStep } from '../../model/errors';
import type { FrontEnd, NextStep } from '../../model/next-step';
import type { Cockpit, Place } from '../base/model';
import type { History } from '../git/history';

export interface CheckResult {
  version: 1;
  /** No finding is a failure. What was not run is neither passed nor failed. */
  ok: boolean;
  findings: CheckFinding[];
  notRun: { rules: string[]; reason: string }[];
}

export interface CheckFinding extends Place {
  rule: string;
  severity: 'fail' | 'warn';
  message: string;
  fix: string;
  /** The command that does it, which each front end names in its own way. */
  next?: NextStep | undefined;
  /** Present when the fix is mechanical. `repairEdit` turns it into an edit. */
  repair?: Repair | undefined;
}

export type Repair = { title: string; file: string } & (
  | { kind: 'state'; changes: StateChange[] }
  | { kind: 'trailing-comma' }
  | { kind: 'sync' }
  | { kind: 'field'; key: string; value: string }
  | { kind: 'updated'; day: string }
  | { kind: 'drop-row'; line: number; text: string }
);

export type StateChange =
  | { set: string; to: unknown }
  | { addTo: string; item: string; first?: boolean }
  | { removeFrom: string; item: string; keepFirst?: boolean };

/** A finding without its rule. It takes the rule's severity unless it gives another. */
export type Report = Omit<CheckFinding, 'rule' | 'severity'> & { severity?: CheckFinding['severity'] };

export type Rule = { id: string; severity: CheckFinding['severity'] } & (
  | { needs?: 'state'; find(cockpit: Cockpit): Report[] }
  | { needs: 'git' | 'tree'; find(cockpit: Cockpit, history: History): Report[] }
);

export function report({ file, line }: Place, message: string, fix: string, repair?: Repair): Report {
  return { file, line, message, fix, repair };
}

/** The result as a front end shows it: each fix ends with its next step. */
export function wordedCheck(result: CheckResult, wording: FrontEnd): CheckResult {
  const findings = result.findings.map(({ next, ...found }) => ({
    ...found,
    fix: withNextStep(found.fix, next, wording),
  }));
  return { ...result, findings };
}

export function leadingTo(action: NextStep['action'], found: Report): Report {
  return { ...found, next: { action } };
}

export function warning(found: Report): Report {
  return { ...found, severity: 'warn' };
}

export function atKey({ state }: Cockpit, key: string): Place {
  return { file: state.file, line: state.lines[key] ?? 1 };
}

export function stateRepair({ state }: Cockpit, title: string, ...changes: StateChange[]): Repair {
  return { title, file: state.file, kind: 'state', changes };
}

export function syncRepair({ state }: Cockpit): Repair {
  return { title: 'Repair the cockpit', file: state.file, kind: 'sync' };
}

export function fieldRepair(file: string, key: string, value: string): Repair {
  return { title: `Set ${key} to ${value}`, file, kind: 'field', key, value };
}

/** A file that is already reported as unreadable or ambiguous gets no second finding. */
export function hasProblem({ problems }: Cockpit, file: string | undefined): boolean {
  return problems.some((problem) => problem.file === file);
}
