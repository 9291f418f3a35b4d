import { type Finding, SEVERITY_RANK } from '../../model/finding';
import { distance } from '../citations/quote';
import { isQuoted, problemLikeness } from './likeness';
import { pairUp } from './pair';

type Group = [Finding, ...Finding[]];

/** Reviewers point at neighbouring lines of one statement. */
const NEAR_LINES = 2;

/** One list from those of several reviewers, worst first. Two findings of one reviewer never merge. */
export function mergeFindings(lists: Finding[][]): Finding[] {
  const groups: Group[] = [];
  for (const list of lists) {
    const pairs = pairUp(list, groups, (finding, group) =>
      Math.max(...group.map((other) => (samePlace(finding, other) ? problemLikeness(finding, other) : 0))),
    );
    for (const finding of list) {
      const group = pairs.get(finding);
      if (group) group.push(finding);
      else groups.push([finding]);
    }
  }
  return groups
    .map(combine)
    .sort(worstFirst)
    .map((finding, index) => ({ ...finding, id: String(index + 1) }));
}

const worstFirst = (a: Finding, b: Finding) => SEVERITY_RANK[a.severity] - SEVERITY_RANK[b.severity];

function samePlace(a: Finding, b: Finding): boolean {
  if (a.file !== b.file || Boolean(a.oldSide) !== Boolean(b.oldSide)) return false;
  if (a.line === undefined || b.line === undefined) return a.line === b.line;
  return (
    distance({ start: a.line, end: a.endLine ?? a.line }, { start: b.line, end: b.endLine ?? b.line }) <= NEAR_LINES
  );
}

/** The best cited finding leads, and what the others say follows in its body, under their names. */
function combine(group: Group): Finding {
  const [lead = group[0], ...others] = group.toSorted(
    (a, b) => Number(isQuoted(b)) - Number(isQuoted(a)) || worstFirst(a, b),
  );
  const [worst = lead] = group.toSorted(worstFirst);
  const rule = lead.rule ?? others.find((other) => other.rule)?.rule;
  const remarks = others.map((other) => remark(other, { ...lead, rule }));
  return {
    ...lead,
    severity: worst.severity,
    body: [lead.body, ...remarks].filter(Boolean).join('\n\n'),
    raisedBy: [...new Set(group.flatMap(({ raisedBy }) => raisedBy))],
    opinions: others.length > 0 ? group.map(opinionOf) : undefined,
    rule,
    // One reviewer calling it a repeat must not fold what another raises afresh.
    repeats: others.every(({ repeats }) => repeats === lead.repeats) ? lead.repeats : undefined,
  };
}

function opinionOf({ raisedBy: [by = ''], severity, title, body, failureCase }: Finding) {
  return { by, severity, title, body, failureCase };
}

function remark(other: Finding, lead: Finding): string {
  const own = (field: 'title' | 'body' | 'failureCase' | 'rule', label = '') =>
    other[field] && other[field] !== lead[field] ? [label + other[field]] : [];
  const lines = [...own('title'), ...own('body'), ...own('failureCase', 'Failure case: '), ...own('rule', 'Rule: ')];
  return lines.length > 0 ? `${other.raisedBy.join(', ')}: ${lines.join('\n')}` : '';
}
