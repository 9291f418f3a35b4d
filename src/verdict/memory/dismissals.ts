import { type Dismissal, type Finding, SEVERITY_RANK } from '../../model/finding';
import { citedLines, codeOfFinding, sameCode, textLikeness } from './likeness';

export { codeOfFinding };

/** The dismissal that a finding repeats. Changed code, a higher severity or another bug on the line is no repeat. */
export function dismissalFor(finding: Finding, dismissals: Dismissal[]): Dismissal | undefined {
  const code = codeOfFinding(finding);
  const candidates = dismissals.filter(
    ({ file, quote, severity }) =>
      file === finding.file &&
      SEVERITY_RANK[finding.severity] >= SEVERITY_RANK[severity] &&
      (quote === code || sameCode(quote, code) || sameCode(quote, citedLines(finding))),
  );
  return (
    candidates.find(({ id }) => id === finding.repeats) ??
    candidates.findLast(({ title }) => textLikeness(title, finding.title, code) > 0)
  );
}
