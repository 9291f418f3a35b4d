import type { Check } from '../../model/finding';
import type { FileChange, GateResult } from '../../model/record';
import { count, someOf } from '../../model/text';
import { CHECK, failed, notRun, passed } from './names';

export function changedSomething(changes: FileChange[]): Check {
  return changes.length > 0
    ? passed(CHECK.changedSomething, `changed ${count(changes.length, 'file')}`)
    : failed(CHECK.changedSomething, 'it changed nothing in the project');
}

/** Left out when the whole project was allowed. */
export async function withinAllowList(
  changes: FileChange[],
  allow: string[],
  companions: string[],
): Promise<Check | undefined> {
  if (allow.length === 0) return undefined;
  const { default: picomatch } = await import('picomatch');
  const patterns = [...allow, ...companions]
    .map((pattern) => pattern.replace(/^\.\//, '').replace(/\/$/, ''))
    .filter(Boolean);
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  // A pattern is also taken literally, since routes such as app/[id]/page.tsx look like globs.
  const allowed = (path: string) =>
    matches(path) || patterns.some((pattern) => pattern === '.' || `${path}/`.startsWith(`${pattern}/`));
  const outside = changes.map(({ path }) => path).filter((path) => !allowed(path));
  return outside.length > 0
    ? failed(CHECK.allowList, `it changed paths outside the allow-list: ${someOf(outside)}`)
    : passed(CHECK.allowList, 'stayed inside the allow-list');
}

export function gateChecks(gates: GateResult[]): Check[] {
  if (gates.length === 0) return [notRun(CHECK.gate, 'there is no gate, so nothing has tested this work')];
  return gates.map(({ result, detail, claimed }) => ({
    name: CHECK.gate,
    result,
    detail: claimed && claimed !== result ? `${detail}, though the report says it ${claimed}` : detail,
  }));
}

export function noUnaskedCommit(historyMoved: string | undefined): Check {
  return historyMoved
    ? failed(CHECK.noCommit, `${historyMoved} during the run, which nobody asked for`)
    : passed(CHECK.noCommit, 'made no commit');
}

export function nothingLeftInExchange(exchange: string, strays: string[]): Check | undefined {
  return strays.length > 0
    ? failed(CHECK.exchange, `it left work outside the project, in ${exchange}: ${someOf(strays)}`)
    : undefined;
}
