import { type Dismissal, type Finding, SEVERITY_RANK } from '../../model/finding';
import { citedLines, codeOfFinding, formsOf, sameWords } from './likeness';

export { codeOfFinding };

/**
 * Finds the dismissal that a finding repeats. It names the dismissal or has its title: a title that is only alike may
 * be another bug. Each quote is read once, however many findings are looked up.
 */
export function dismissalFinder(dismissals: Dismissal[]): (finding: Finding) => Dismissal | undefined {
  const byCode = new Map<string | undefined, number[]>();
  for (const [at, { quote }] of dismissals.entries()) {
    for (const key of new Set(keysOf(quote))) {
      if (!byCode.has(key)) byCode.set(key, []);
      byCode.get(key)?.push(at);
    }
  }
  return (finding) => {
    if (dismissals.length === 0) return undefined;
    const code = codeOfFinding(finding);
    const keys = [code, citedLines(finding) ?? code].flatMap(keysOf);
    const candidates = [...new Set(keys.flatMap((key) => byCode.get(key) ?? []))]
      .sort((a, b) => a - b)
      .flatMap((at) => dismissals[at] ?? [])
      .filter(
        ({ file, severity }) => file === finding.file && SEVERITY_RANK[finding.severity] >= SEVERITY_RANK[severity],
      );
    return (
      candidates.find(({ id }) => id === finding.repeats) ??
      candidates.findLast(({ title }) => sameWords(title, finding.title))
    );
  };
}

/** A finding that cites no code can repeat only a dismissal that cites none. */
function keysOf(code: string | undefined): (string | undefined)[] {
  return code === undefined ? [undefined] : formsOf(code);
}
