import { needsMoreWork } from '../../evidence/checks';
import { openChecks } from '../../evidence/experiments/asks';
import type { Severity } from '../../model/finding';
import { isMissed, missedText } from '../../model/mutant';
import { partsOf, related } from '../../model/relation';
import type { Run } from '../../model/run';
import { type SarifResult, sarifLog } from '../../model/sarif';
import { isSettled } from '../recommend';
import { findingView } from './finding-view';

const LEVEL: Record<Severity, SarifResult['level']> = { high: 'error', medium: 'warning', low: 'note' };

/** A verdict as SARIF. Anything short of `ship` is a result of its own, so an empty log never hides a failed run. */
export function verdictSarif(run: Run): ReturnType<typeof sarifLog> {
  const { recommendation, reason } = run;
  const fine = recommendation === 'ship' || recommendation === 'read';
  const level = recommendation === 'decide' ? 'warning' : 'error';
  const overall: SarifResult[] = fine
    ? []
    : [{ ruleId: `verdict/${recommendation ?? 'running'}`, level, message: reason }];
  return sarifLog([...overall, ...checkResults(run), ...missedResults(run), ...findingResults(run)]);
}

/** Code scanning shows only a result with a place, so an experiment has one for each of its files. */
function checkResults(run: Run): SarifResult[] {
  return openChecks(run).flatMap((check) =>
    (check.files ?? []).map((file) => ({
      ruleId: `check/${check.name}`,
      level: needsMoreWork(check) ? 'error' : 'warning',
      message: unlinked(check.detail),
      file,
      line: run.subject?.files.find(({ path }) => path === file)?.hunks[0]?.start ?? 1,
    })),
  );
}

function missedResults(run: Run): SarifResult[] {
  const own = (run.mutants ?? []).filter(isMissed).map((mutant): SarifResult => {
    const { file, line } = mutant;
    return {
      ruleId: 'missed-line',
      level: 'note',
      message: `The tests miss this line: ${missedText(mutant)}.`,
      file,
      line,
    };
  });
  const turns = run.children.filter(({ id }) => run.slices?.some(({ runId }) => runId === id));
  return [...own, ...[...partsOf(run), ...turns].flatMap(missedResults)];
}

/** SARIF reads square brackets as links. */
function unlinked(text: string): string {
  return text.replace(/[[\]]/g, '\\$&');
}

function findingResults(run: Run): SarifResult[] {
  const own = run.findings.map((finding): SarifResult => {
    const { tags, openable, judgement } = findingView(finding, run);
    const { title, body, failureCase, severity, rule, file, line, endLine, location, oldSide } = finding;
    const lines = location === 'out-of-range' || oldSide ? {} : { line, endLine };
    return {
      ruleId: rule ? `rule/${rule}` : `finding/${severity}`,
      level: isSettled(finding) ? 'note' : LEVEL[severity],
      message: unlinked([title, failureCase ?? body, judgement, `(${tags.join(', ')})`].filter(Boolean).join('\n')),
      ...(openable && { file, ...lines }),
    };
  });
  return [...own, ...[...partsOf(run), ...related(run, 'reply')].flatMap(findingResults)];
}
