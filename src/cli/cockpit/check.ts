import { healthOf } from '../../cockpit/check/check';
import type { CheckResult } from '../../cockpit/check/finding';
import { wordedCheck } from '../../cockpit/check/finding';
import { requireCockpit } from '../../cockpit/find';
import { repositoryOf } from '../../cockpit/git/queries';
import { inspectCockpit, inspectCommit } from '../../cockpit/inspect';
import { type SarifResult, sarifLog } from '../../model/sarif';
import { oneLine, someOf } from '../../model/text';
import { EXIT, type Handler } from '../shell/command';

export const check: Handler = async (call) => {
  const ref = call.value('ref');
  const inspection = ref === undefined ? inspectCockpit(requireCockpit(call.cwd)) : inspectCommit(call.cwd, ref);
  const { cockpit, check: found } = await inspection;
  const result = wordedCheck(found, 'terminal');
  if (call.format === 'json') call.printJson(result);
  else if (call.format === 'sarif') call.printJson(sarifLog(await sarifResults(cockpit.root, result)));
  else if (call.format === 'markdown') call.printMarkdown(checkMarkdown(result));
  else call.print(checkText(result));
  return result.ok ? EXIT.ok : EXIT.attention;
};

export function checkText(result: CheckResult): string {
  return [
    ...result.findings.flatMap(({ severity, rule, file, line, message, fix }) => [
      `${severity.toUpperCase()}  ${rule}  ${oneLine(file)}:${line}`,
      `      ${oneLine(message, 1000)}`,
      `      Fix: ${oneLine(fix, 1000)}`,
    ]),
    ...notRunLines(result),
    `Check: ${healthOf(result)}.`,
  ].join('\n');
}

function checkMarkdown(result: CheckResult): string {
  const text = (value: string) => oneLine(value, 1000).replace(/[\\`*_[\]<>&|]/g, '\\$&');
  const findings = result.findings.map(
    ({ severity, rule, file, line, message, fix }) =>
      `- **${severity.toUpperCase()}** ${rule}, ${text(`${file}:${line}: ${message} ${fix}`)}`,
  );
  const skipped = notRunLines(result).map((line) => `- ${text(line)}`);
  return [`**Cockpit check: ${healthOf(result)}.**`, '', ...findings, ...skipped].join('\n').trim();
}

async function sarifResults(root: string, result: CheckResult): Promise<SarifResult[]> {
  const repository = await repositoryOf(root);
  const prefix = 'absent' in repository ? '' : repository.prefix;
  return [
    ...result.findings.map(({ rule, severity, message, fix, file, line }): SarifResult => {
      return {
        ruleId: rule,
        level: severity === 'fail' ? 'error' : 'warning',
        message: `${message} ${fix}`,
        file: prefix + file,
        line,
      };
    }),
    ...notRunLines(result).map((message): SarifResult => ({ ruleId: 'NOT-RUN', level: 'note', message })),
  ];
}

function notRunLines({ notRun }: CheckResult): string[] {
  return notRun.map(({ rules, reason }) => `Not run, because ${reason}: ${someOf(rules, 6)}.`);
}
