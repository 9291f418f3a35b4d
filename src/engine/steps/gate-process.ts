import { existsSync } from 'node:fs';
import { childEnvironment } from '../../backends/environment';
import type { GateResult } from '../../model/record';
import { duration } from '../../model/time';
import { CappedLog } from '../../runs/output';
import type { Ending } from '../../runs/supervise';
import { supervise } from '../../runs/supervise';
import type { Execution } from '../agent/execution';
import { scriptText } from '../plan/gate-scripts';
import type { GatePlan } from '../plan/task';

export async function runGate(
  execution: Execution,
  id: string,
  plan: GatePlan,
  command: string,
  number: number,
): Promise<GateResult> {
  if (execution.signal.aborted) return { command, result: 'not-run', detail: `${command} was not started` };
  if (Object.hasOwn(plan.approved, command) && plan.approved[command] !== scriptText(plan.cwd, command)) {
    const detail = `${command} was not run: its script has changed since you approved it, so look at it and run Verify`;
    return { command, result: 'not-run', detail };
  }
  execution.log.step(id, `Gate: ${command}`);
  const log = new CappedLog(execution.store.path(id, `gate-${number}.log`));
  const started = Date.now();
  const ending = await supervise({
    tag: id,
    ...throughShell(command),
    cwd: plan.cwd,
    // Many test runners wait for changes unless CI is set.
    env: { ...childEnvironment(execution.env, id), PWD: plan.cwd, CI: 'true' },
    input: '',
    timeoutSeconds: plan.timeoutSeconds,
    signal: execution.signal,
    marksFile: execution.store.path(id, 'processes.json'),
    onOutput(chunk) {
      execution.log.active();
      log.write(chunk);
    },
  });
  log.close();
  const [result, words] = gateOutcome(ending, duration(Date.now() - started));
  return { command, result, detail: `${command} ${words}`, logPath: log.path };
}

const BASH = '/bin/bash';
const BROKEN_PIPE = 141;

/** Left to itself, a shell reports only the last part of `npm test | tail`, which always succeeds. */
function throughShell(command: string): { command: string; args: string[]; shell?: boolean } {
  const hasPipe = /(?<!\|)\|(?!\|)/.test(command);
  return hasPipe && existsSync(BASH)
    ? { command: BASH, args: ['-o', 'pipefail', '-c', command] }
    : { command, args: [], shell: true };
}

/** What a POSIX shell, and cmd.exe, exit with when they cannot start a command. */
const NOT_STARTED = [126, 127, 9009];

function gateOutcome({ code, signal, stopped, launchError }: Ending, took: string): [GateResult['result'], string] {
  if (stopped === 'aborted') return ['not-run', 'was stopped before it ended'];
  if (stopped) return ['failed', `did not end within ${took}`];
  if (launchError || NOT_STARTED.includes(code ?? 0))
    return ['not-run', `could not run (${launchError ?? 'command not found or not executable'})`];
  if (code === BROKEN_PIPE) return ['not-run', 'was cut off by its own pipe, so run it without one'];
  return code === 0 ? ['passed', `passed in ${took}`] : ['failed', `failed (${signal ?? `exit ${code}`})`];
}
