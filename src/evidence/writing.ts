import type { AnsweredRequirement } from '../model/asked-item';
import type { Check } from '../model/finding';
import type { FileChange, GateResult } from '../model/record';
import { count, oneLine, someOf } from '../model/text';
import { CHECK, failed, notRun, passed } from './checks';

export function changedSomething(changes: FileChange[]): Check {
  return changes.length > 0
    ? passed(CHECK.changedSomething, `changed ${count(changes.length, 'file')}`)
    : failed(CHECK.changedSomething, 'the writer changed nothing in the project');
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
    ? failed(CHECK.noCommit, `${historyMoved} during the run, though the writer was not asked to do that`)
    : passed(CHECK.noCommit, 'made no commit');
}

export function nothingLeftInExchange(exchange: string, strays: string[]): Check | undefined {
  return strays.length > 0
    ? failed(CHECK.exchange, `the writer left work outside the project, in ${exchange}: ${someOf(strays)}`)
    : undefined;
}

export function requirementsMet(requirements: AnsweredRequirement[]): Check | undefined {
  if (requirements.length === 0) return undefined;
  const named = (items: AnsweredRequirement[]) => someOf(items.map(({ id, text }) => `${id} (${oneLine(text, 60)})`));
  const undone = requirements.filter(({ answer }) => answer === 'not done');
  if (undone.length > 0) return failed(CHECK.requirements, `the writer says that it has not done ${named(undone)}`);
  const open = requirements.filter(
    ({ answer, kind }) => answer === 'no answer' || (answer === 'needs a person' && kind !== 'verify'),
  );
  return open.length > 0
    ? notRun(CHECK.requirements, `the writer does not confirm that it has done ${named(open)}`)
    : passed(CHECK.requirements, `answered for ${count(requirements.length, 'requirement')}`);
}
