// A writer's reason for having no test: the line `No test: KIND — why` under DECISIONS.

import { oneLine } from '../../model/text';

const LABEL = /^no test ?: ?(?=\S)/i;
/** The kinds of the test policy in `templates/roles/implement.md`. */
const KIND = /^(?:an? )?(?:copy|rename|refactor|generated(?: code)?|screen|config(?:uration)?)s?$/i;
const BEFORE_THE_WHY = / ?[—–(]| --? |[:;,.](?: |$)/;

/** What follows the label. Of several such lines, one that names no kind counts, so that a reviewer sees it. */
export function reasonForNoTest(decisions: string[] = []): string | undefined {
  const reasons = decisions
    .map((decision) => oneLine(decision.replace(/[*`]/g, ''), 300))
    .filter((line) => LABEL.test(line))
    .map((line) => line.replace(LABEL, ''));
  return reasons.find((reason) => !namesPolicyKind(reason)) ?? reasons[0];
}

export function namesPolicyKind(reason: string): boolean {
  return KIND.test(reason.split(BEFORE_THE_WHY)[0] ?? '');
}
