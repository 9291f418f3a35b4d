import * as v from 'valibot';
import type { Infer } from './schema';
import { givenNumber, optionalFlag, optionalText, text, texts } from './schema';

const DECISION = v.picklist(['GO', 'GO-WITH-FIXES', 'NO-GO', 'DONE', 'BLOCKED']);
export type Decision = Infer<typeof DECISION>;

const SEVERITY = v.picklist(['high', 'medium', 'low']);
export type Severity = Infer<typeof SEVERITY>;

/** Lower is worse. */
export const SEVERITY_RANK: Record<Severity, number> = { high: 0, medium: 1, low: 2 };

export const VERDICT = v.object({
  /** The agent's own line, verbatim. */
  line: text,
  /** Null when the report contradicts itself. */
  decision: v.nullable(DECISION),
  /** What the contradiction is. */
  conflict: optionalText,
});
export type Verdict = Infer<typeof VERDICT>;

/** A place in the code as an agent wrote it, not yet checked. */
const CITATION = v.object({ file: optionalText, line: givenNumber, endLine: givenNumber, quote: optionalText });
export type Citation = Infer<typeof CITATION>;

/** A citation after the location check: `file` is relative to the working tree and `line` is where the quote is. */
const CHECKED_CITATION = v.object({
  ...CITATION.entries,
  location: v.picklist(['matches', 'exists', 'moved', 'quote-not-found', 'out-of-range', 'missing-file', 'none']),
  /** The cited file is part of what was reviewed. */
  inDiff: v.boolean(),
  /** The line the agent gave, when the quote was found elsewhere. */
  citedLine: givenNumber,
  /** The file's length, when the citation is past its end. */
  fileLines: v.optional(v.number()),
  /** The cited code was deleted, so the lines are those of the old side. */
  oldSide: optionalFlag,
  /** The cited lines and a few around them, from the snapshot. */
  excerpt: v.optional(v.object({ startLine: v.number(), lines: texts })),
});
export type CheckedCitation = Infer<typeof CHECKED_CITATION>;
export type LocationStatus = CheckedCitation['location'];

const CLAIM = v.object({
  title: text,
  body: text,
  severity: SEVERITY,
  failureCase: optionalText,
  /** The id of the critical rule it breaks. */
  rule: optionalText,
  /** The id of the dismissed or earlier finding that the agent says this one repeats. */
  repeats: optionalText,
});
export type Claim = Infer<typeof CLAIM>;

const FINDING_REF = v.object({ run: text, findingId: text });
export type FindingRef = Infer<typeof FINDING_REF>;

export const FINDING = v.object({
  /** Its number in the run: "1", "2". */
  id: text,
  ...CLAIM.entries,
  ...CHECKED_CITATION.entries,
  raisedBy: texts,
  /** For one that several reviewers raised: how each put it. */
  opinions: v.optional(v.array(v.object({ by: text, ...v.omit(CLAIM, ['rule', 'repeats']).entries }))),
  /** Against the findings that were open before this review. */
  since: v.optional(v.picklist(['still-there', 'not-rechecked', 'new'])),
  /** The finding of an earlier review which this one is. It keeps that one's marks, ruling and replies. */
  earlier: v.optional(FINDING_REF),
});
export type Finding = Infer<typeof FINDING>;

export const FINDING_STATE = v.picklist(['open', 'accepted', 'dismissed', 'deferred']);
export type FindingState = Infer<typeof FINDING_STATE>;

export const CHECKLIST_ITEM = v.object({
  id: optionalText,
  item: text,
  result: v.picklist(['PASS', 'WARN', 'FAIL']),
  note: text,
});
export type ChecklistItem = Infer<typeof CHECKLIST_ITEM>;

/** What a reviewer says of one finding of an earlier review. */
export const RECHECK = v.object({ id: text, fixed: v.boolean(), note: text });
export type Recheck = Infer<typeof RECHECK>;

export const FIXED_FINDING = v.object({
  ...FINDING.entries,
  /** The review in which it has that id. */
  run: optionalText,
  /** In the reviewer's words. */
  fixedBy: optionalText,
});
export type FixedFinding = Infer<typeof FIXED_FINDING>;

export const RULING = v.object({
  findingId: text,
  ruling: v.picklist(['agree', 'disagree', 'unsure']),
  reason: text,
  evidence: v.optional(CHECKED_CITATION),
  /** The judge disagreed but cited no code that passes the location check, so it counts as unsure. */
  unsupported: optionalFlag,
  /** A backend's id, or the name of the editor's model. */
  by: text,
  /** The judge is of the family that wrote the code. */
  byAuthor: v.boolean(),
});
export type Ruling = Infer<typeof RULING>;

export const CHECK_RESULT = v.object({
  name: text,
  result: v.picklist(['passed', 'failed', 'not-run']),
  detail: text,
  /** Checklist items for the review of the work. They make one due if the check has failed, and PASS on each settles it. */
  asks: v.optional(texts),
  /** It goes back to the writer this one time, and after that to a reviewer. */
  once: optionalFlag,
  /** For an experiment that did not pass: the files that it is about. */
  files: v.optional(texts),
});
export type Check = Infer<typeof CHECK_RESULT>;

/** A finding that the user turned down. It is remembered across the reviews of a repository. */
export const DISMISSAL = v.object({
  /** Unique in the repository: "D1", "D2". */
  id: text,
  title: text,
  severity: SEVERITY,
  file: optionalText,
  /** The code it was about: the agent's quote, or else the cited lines. */
  quote: optionalText,
  reason: text,
  at: text,
});
export type Dismissal = Infer<typeof DISMISSAL>;

/** The file that it cites, if there was such a file. */
export function fileOf({ file, location }: CheckedCitation): string | undefined {
  return location === 'missing-file' ? undefined : file;
}

/** The same citation, with its code on another line. */
export function atLine<Cited extends Citation>(cited: Cited, now?: number): Cited {
  const { line, endLine } = cited;
  return now && line ? { ...cited, line: now, endLine: endLine && endLine + now - line } : cited;
}

export function placeOf({ file, line, endLine }: Pick<CheckedCitation, 'file' | 'line' | 'endLine'>): string {
  if (!file || !line) return file ?? '';
  return `${file}:${line}${endLine && endLine > line ? `-${endLine}` : ''}`;
}
