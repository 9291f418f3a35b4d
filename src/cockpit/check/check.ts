import { count } from '../../model/text';
import type { Cockpit } from '../base/model';
import type { History, NoHistory } from '../git/history';
import { CHAIN_RULES } from './chain-rules';
import { DRIFT_RULES } from './drift-rules';
import { atKey, type CheckFinding, type CheckResult, type Rule } from './finding';
import { GIT_RULES } from './git-rules';
import { MIGRATION_RULES } from './migration-rules';
import { PROMPT_RULES } from './prompt-rules';
import { SESSION_RULES } from './session-rules';
import { STATE_RULES } from './state-rules';

export const RULES: Rule[] = [
  STATE_RULES,
  PROMPT_RULES,
  CHAIN_RULES,
  SESSION_RULES,
  MIGRATION_RULES,
  GIT_RULES,
  DRIFT_RULES,
].flat();

export const UNTRUSTED: NoHistory = { absent: 'the folder is not trusted, so git was not started' };

export function checkCockpit(cockpit: Cockpit, history: History | NoHistory): CheckResult {
  const findings: CheckFinding[] = [];
  const skipped = new Map<string, string[]>();
  const skip = (rule: string, reason: string) => skipped.set(reason, [...(skipped.get(reason) ?? []), rule]);
  for (const rule of RULES) {
    const reports = run(rule, cockpit, history);
    if (typeof reports === 'string') skip(rule.id, reports);
    else for (const found of reports) findings.push({ rule: rule.id, severity: rule.severity, ...found });
  }
  for (const file of cockpit.extras) {
    skip(file.endsWith('facts.json') ? 'FACT' : 'SCHEDULE', `Harness Cockpit does not check ${file}`);
  }
  if ('absent' in history && history !== UNTRUSTED && cockpit.state.sound) {
    findings.push({
      rule: 'GIT-003',
      severity: history.refused ? 'fail' : 'warn',
      ...atKey(cockpit, 'last_commit'),
      message: `Nothing could be checked against git: ${history.absent}.`,
      fix: 'Make "git status" work in this folder.',
    });
  }
  const failures = findings.filter(({ severity }) => severity === 'fail');
  return {
    version: 1,
    ok: failures.length === 0,
    findings: [...failures, ...findings.filter(({ severity }) => severity === 'warn')],
    notRun: Array.from(skipped, ([reason, rules]) => ({ rules, reason })),
  };
}

/** "passed", "passed with 2 warnings, 5 rules not run", "1 failure, 2 warnings" */
export function healthOf({ ok, findings, notRun }: CheckResult): string {
  const warnings = findings.filter(({ severity }) => severity === 'warn').length;
  const skipped = notRun.flatMap(({ rules }) => rules).length;
  const rest = [warnings > 0 && count(warnings, 'warning'), skipped > 0 && `${count(skipped, 'rule')} not run`];
  const tail = rest.filter(Boolean).join(', ');
  if (ok) return tail ? `passed with ${tail}` : 'passed';
  return [count(findings.length - warnings, 'failure'), tail].filter(Boolean).join(', ');
}

/** The rule's reports, or why it cannot run. */
function run(rule: Rule, cockpit: Cockpit, history: History | NoHistory) {
  if (rule.needs && !cockpit.state.sound) return 'state.json cannot be read';
  switch (rule.needs) {
    case 'git':
    case 'tree':
      return 'absent' in history ? history.absent : rule.find(cockpit, history);
    default:
      return rule.find(cockpit);
  }
}
