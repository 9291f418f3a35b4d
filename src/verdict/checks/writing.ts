import type { Check } from '../../model/finding';
import type { FileChange, GateResult } from '../../model/record';
import { count, someOf } from '../../model/text';
import { CHECK, failed, notRun, passed } from './names';

export function changedSomething(changes: FileChange[]): Check {
  return changes.length > 0
    ? passed(CHECK.changedSomething, `changed ${count(changes.length, 'file')}`)
    : failed(CHECK.changedSomething, 'it changed nothing in the project');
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
