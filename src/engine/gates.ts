import { existsSync } from 'node:fs';
import { childEnvironment } from '../backends/environment';
import { isUnder } from '../files/paths';
import { projectFiles } from '../git/project-files';
import { changedSince, fingerprint, treeState } from '../git/tree-state';
import { recentRecords } from '../history/recent';
import type { Check } from '../model/finding';
import type { GateResult, RunRecord } from '../model/run';
import { someOf } from '../model/text';
import { duration, localTime } from '../model/time';
import { CappedLog } from '../runs/output';
import { type Ending, supervise } from '../runs/supervise';
import { userSavesSince } from '../runs/user-saves';
import { CHECK, notRun } from '../verdict/checks/names';
import { gateChecks } from '../verdict/checks/writing';
import { abortFacts, type Execution } from './execution';
import { scriptText } from './gate-scripts';
import type { GatePlan } from './plan';

/** The gates as a run of their own. */
export async function verifyStage(job: Execution, id: string, plan: GatePlan): Promise<void> {
  const { checks, ...facts } = await runGates(job, id, plan);
  job.store.update(id, {
    ...facts,
    checks: [...gateChecks(facts.gates), ...checks],
    ...(job.signal.aborted ? abortFacts(job) : { outcome: 'reported' }),
  });
}

/** Runs every gate ourselves, each under the time limit and with its output kept. `checks` cast doubt on the results. */
export async function runGates(
  job: Execution,
  id: string,
  plan: GatePlan,
): Promise<{ gates: GateResult[]; checks: Check[] } & Pick<RunRecord, 'gatedTree'>> {
  if (plan.commands.length === 0) return { gates: [], checks: [] };
  const { root } = job;
  const { except, session } = plan;
  job.store.update(id, { session });
  const before = job.git
    ? await Promise.all([fingerprint(root, except), treeState(root), projectFiles(job)])
    : undefined;
  const started = Date.now();
  const earlier = recentRecords(job.store).filter((record) => record.id !== id);
  const gates: GateResult[] = [];
  for (const [at, command] of plan.commands.entries()) {
    const gate = await runGate(job, id, plan, command, at + 1);
    const last = earlier.find((record) =>
      record.gates?.some((each) => each.command === command && each.result !== 'not-run'),
    );
    const failedBefore =
      gate.result === 'failed' && last?.gates?.find((each) => each.command === command)?.result === 'failed';
    gates.push(
      last && failedBefore
        ? { ...gate, detail: `${gate.detail}; it also failed before, at ${localTime(last.startedAt)}` }
        : gate,
    );
  }
  if (!before) return { gates, checks: [] };
  // New files are the gates' own output. An edit to an existing one means that they ran on something else than is there.
  const [tested, state, files] = before;
  const existing = new Set(files);
  const saved = new Set(userSavesSince(job.store, job.id, started).map(({ path }) => path));
  const edited = (await changedSince(root, state)).filter(
    (path) => (existing.has(path) || saved.has(path)) && !isUnder(except, path),
  );
  if (edited.length === 0)
    return { gates, checks: [], gatedTree: { fingerprint: await fingerprint(root, except), except } };
  const doubt = notRun(CHECK.measured, `${someOf(edited)} changed while the gates ran, so run Verify`);
  return { gates, checks: [doubt], gatedTree: { fingerprint: tested, except } };
}

async function runGate(
  job: Execution,
  id: string,
  plan: GatePlan,
  command: string,
  number: number,
): Promise<GateResult> {
  if (job.signal.aborted) return { command, result: 'not-run', detail: `${command} was not started` };
  if (Object.hasOwn(plan.approved, command) && plan.approved[command] !== scriptText(plan.cwd, command)) {
    const detail = `${command} was not run: its script has changed since you approved it, so look at it and run Verify`;
    return { command, result: 'not-run', detail };
  }
  job.log.stage(id, `Gate: ${command}`);
  const log = new CappedLog(job.store.path(id, `gate-${number}.log`));
  const started = Date.now();
  const ending = await supervise({
    tag: id,
    ...throughShell(command),
    cwd: plan.cwd,
    env: { ...childEnvironment(job.env, id), PWD: plan.cwd },
    input: '',
    timeoutSeconds: plan.timeoutSeconds,
    signal: job.signal,
    marksFile: job.store.path(id, 'processes.json'),
    onOutput(chunk) {
      job.log.active();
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
