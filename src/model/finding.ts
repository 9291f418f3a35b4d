export type Decision = 'GO' | 'GO-WITH-FIXES' | 'NO-GO' | 'DONE' | 'BLOCKED';
export type Severity = 'high' | 'medium' | 'low';
export type LocationStatus =
  'matches' | 'exists' | 'moved' | 'quote-not-found' | 'out-of-range' | 'missing-file' | 'none';

/** Lower is worse. */
export const SEVERITY_RANK: Record<Severity, number> = { high: 0, medium: 1, low: 2 };

export interface Verdict {
  /** The agent's own line, verbatim. */
  line: string;
  /** Null when the report contradicts itself. */
  decision: Decision | null;
  /** What the contradiction is. */
  conflict?: string;
}

/** A place in the code as an agent wrote it, not yet checked. */
export interface Citation {
  file?: string;
  line?: number;
  endLine?: number;
  quote?: string;
}

/** A citation after the location check: `file` is relative to the working tree and `line` is where the quote is. */
export interface CheckedCitation extends Citation {
  location: LocationStatus;
  /** The cited file is part of what was reviewed. */
  inDiff: boolean;
  /** The line the agent gave, when the quote was found elsewhere. */
  citedLine?: number;
  /** The file's length, when the citation is past its end. */
  fileLines?: number;
  /** The cited code was deleted, so the lines are those of the old side. */
  oldSide?: boolean;
  /** The cited lines and a few around them, from the snapshot. */
  excerpt?: { startLine: number; lines: string[] };
}

export interface Claim {
  title: string;
  body: string;
  severity: Severity;
  failureCase?: string;
  /** The id of the critical rule it breaks. */
  rule?: string;
  /** The id of a dismissed finding that the agent says this one repeats. */
  repeats?: string;
}

export interface Finding extends Claim, CheckedCitation {
  /** Its number in the run: "1", "2". */
  id: string;
  raisedBy: string[];
}

export interface ChecklistItem {
  item: string;
  result: 'PASS' | 'WARN' | 'FAIL';
  note: string;
}

export interface Ruling {
  findingId: string;
  ruling: 'agree' | 'disagree' | 'unsure';
  reason: string;
  evidence?: CheckedCitation;
  /** The judge disagreed but cited no code that passes the location check, so it counts as unsure. */
  unsupported?: boolean;
}

export interface Check {
  name: string;
  result: 'passed' | 'failed' | 'not-run';
  detail: string;
}

/** A finding that the user turned down. It is remembered across reviews of one working tree. */
export interface Dismissal {
  /** Unique in the working tree: "D1", "D2". */
  id: string;
  title: string;
  severity: Severity;
  file?: string;
  /** The code it was about: the agent's quote, or else the cited lines. */
  quote?: string;
  reason: string;
  at: string;
}
