import { type Dismissal, type Finding, SEVERITY_RANK } from '../../model/finding';
import { citedLines, codeOfFinding, sameCode, sameWords } from './likeness';

export { codeOfFinding };

/** The dismissal that a finding repeats. It names the dismissal or has its title: a title that is only alike may be another bug. */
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
    candidates.findLast(({ title }) => sameWords(title, finding.title))
  );
}
