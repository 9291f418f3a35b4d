// A review's report. An objection is read generously; an approval counts only as far as it fits the layout.

import type { Recheck } from '../../model/finding';
import { SEVERITY_RANK } from '../../model/finding';
import { findLocation } from '../citations/location';
import { sameWords, textLikeness } from '../memory/likeness';
import { pairUp } from '../memory/pair';
import { checklistFor, rechecksFor } from './answers';
import { approves, objectsIn } from './decision';
import type { ReportedFinding } from './finding';
import type { Layout } from './layout';
import { place } from './layout';
import type { Line } from './lines';
import { saysNone, scanLines } from './lines';
import { wholeReply } from './own-text';
import type { Report } from './parse';
import { parseReport } from './parse';
import { gradeOf, worstOf } from './severity';
import { afterVerdictLabel } from './verdict';

export interface ReviewReport extends Report {
  rechecks: Recheck[];
  /** For an approval, or a report with no readable verdict: the lines that have no place in the layout. */
  leftOver: Line[];
  /** How many things it raises with no grade. They are no findings of an approval, and must not vanish. */
  ungraded: number;
}

export function readReview(reply: string, layout: Layout, tolerant: Report = parseReport(reply)): ReviewReport {
  const report = {
    ...tolerant,
    checklist: checklistFor(layout.items, tolerant.checklist),
    rechecks: rechecksFor(layout.earlier, tolerant.earlier),
  };
  const decision = report.verdict?.decision;
  if (decision && !approves(decision)) return { ...report, leftOver: [], ungraded: 0 };
  const { findings, leftOver, listsNone } = place(scanLines(wholeReply(reply)), layout);
  // Outside the layout, only what the reviewer graded is a finding.
  const isPlaced = (each: ReportedFinding) => findings.some(({ title }) => title === each.title);
  const graded = leftOver.length > 0 ? tolerant.findings.filter((each) => !each.ungraded && !isPlaced(each)) : [];
  const listed = tolerant.findings.filter((each) => each.ungraded && each.file && !isPlaced(each)).length;
  // In a report that neither lists findings nor says that it has none, an entry about a line of code may be one.
  const isSilent = findings.length + graded.length === 0 && !leftOver.some(({ plain }) => saysNone(plain));
  const cites = isSilent && leftOver.some(({ marker, text }) => marker && findLocation(text)?.citation.line);
  const ungraded = Math.max(listsNone ? 0 : Math.max(listed, Number(cites)), Number(leftOver.some(qualifiesVerdict)));
  // Without a verdict it may be an objection, whose findings are all shown.
  return {
    ...report,
    findings: decision ? [...findings, ...graded] : tolerant.findings,
    unreadFindings: false,
    leftOver,
    ungraded,
  };
}

/** Words that go on from GO in the same clause narrow it. After a dash or a full stop they only give its reason. */
function qualifiesVerdict(line: Line): boolean {
  const rider = /^GO(?:, | \(| (?=\p{L}))(.+)/iu.exec(afterVerdictLabel(line) ?? '')?.[1];
  return rider !== undefined && !saysNone(rider);
}

/** It approves, and neither a finding nor a failed item of its own stands against that. */
export function isApproval({ verdict, findings, checklist }: Report): boolean {
  const objects =
    findings.some(({ severity }) => severity === 'high') || checklist.some(({ result }) => result === 'FAIL');
  return verdict?.decision === 'GO' && !objects;
}

/** The report that stands after the reviewer has been asked again. Nothing that the first raised is lost or graded down. */
export function afterRestating(first: ReviewReport, second: ReviewReport, layout: Layout): ReviewReport {
  const standing = second.verdict?.decision ? second : first;
  const earlier = first.findings.filter(({ ungraded }) => !ungraded || !second.verdict?.decision);
  const findings = keepingWorst(
    earlier,
    second.findings.filter(({ ungraded }) => !ungraded || standing === second),
  );
  const unplaced = standing === second ? dropped(first, findings) : first.leftOver;
  const approved = standing.verdict?.decision === 'GO';
  const rechecks = [...first.rechecks, ...second.rechecks];
  return {
    ...standing,
    findings,
    checklist: checklistFor(layout.items, [...second.checklist, ...first.checklist]),
    rechecks: layout.earlier.flatMap(({ id }) => {
      const answers = rechecks.filter((each) => each.id === id);
      return answers.find(({ fixed }) => !fixed) ?? answers.at(-1) ?? [];
    }),
    answer: second.answer || first.answer,
    unverified: standing.unverified || first.unverified,
    leftOver: approved ? [...unplaced, ...second.leftOver] : [],
  };
}

function keepingWorst(first: ReportedFinding[], second: ReportedFinding[]): ReportedFinding[] {
  const pairs = pairUp(first, second, (a, b) => {
    if (a.file !== undefined && b.file !== undefined && a.file !== b.file) return 0;
    return textLikeness(a.title, b.title) + Number(a.file !== undefined && a.file === b.file && a.line === b.line);
  });
  const earlierOf = new Map([...pairs].map(([before, now]) => [now, before]));
  return [
    ...second.map((now) => {
      const { severity, title = now.title } = earlierOf.get(now) ?? {};
      // That the two are one is a judgement of ours, so the first words stay in sight.
      const reworded = sameWords(title, now.title) ? '' : `Raised first as: ${title}`;
      const body = [now.body, reworded].filter(Boolean).join('\n\n');
      return { ...now, body, severity: worstOf([now.severity, severity]) ?? now.severity };
    }),
    ...first.filter((before) => !pairs.has(before)),
  ];
}

/** What the first report raised outside the layout, when the restated one has no finding that could be it. */
function dropped({ leftOver, ungraded, findings: raised }: ReviewReport, findings: ReportedFinding[]): Line[] {
  if (findings.length < ungraded + raised.filter((each) => !each.ungraded).length) return leftOver;
  const worst = Math.min(...findings.map(({ severity }) => SEVERITY_RANK[severity]));
  const raises = (line: Line, at: number) => {
    const grade = gradeOf(line);
    const next = leftOver[at + 1];
    if (grade && grade !== 'low') return SEVERITY_RANK[grade] < worst && !(next && saysNone(next.plain));
    return objectsIn(line.plain) && worst > SEVERITY_RANK.high;
  };
  return leftOver.some(raises) ? leftOver : [];
}
