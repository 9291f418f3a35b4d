import type { GateResult } from '../../model/record';
import type { Execution } from '../agent/execution';
import { runCommand } from '../agent/shell-command';
import { hasUnapprovedScript } from '../plan/gate-scripts';
import type { GatePlan } from '../plan/task';

export async function runGate(
  execution: Execution,
  id: string,
  plan: GatePlan,
  command: string,
  logName: string,
): Promise<GateResult> {
  const { cwd, timeoutSeconds } = plan;
  if (hasUnapprovedScript(plan, command)) {
    const detail = `${command} was not run: its script has changed since you approved it. Read the script, then run Verify`;
    return { command, result: 'not-run', detail };
  }
  if (!execution.signal.aborted) execution.log.step(id, `Gate: ${command}`);
  return runCommand(execution, id, { line: command, cwd, timeoutSeconds, logName });
}
