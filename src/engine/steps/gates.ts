import { join } from 'node:path';
import { CHECK, notRun } from '../../evidence/checks';
import { hiddenIn, withoutHidden } from '../../evidence/ignored-files';
import { gateChecks } from '../../evidence/writing';
import { isUnder } from '../../files/paths';
import { projectFiles } from '../../git/project-files';
import { changedSince, fingerprint, treeState } from '../../git/tree-state';
import { measureGates } from '../../history/gate-changes';
import { recentRecords } from '../../history/recent';
import { markFiles } from '../../history/staleness';
import type { GateResult } from '../../model/record';
import { someOf } from '../../model/text';
import { localTime } from '../../model/time';
import { failingLines, firstFailure } from '../../runs/gate-output';
import { userSavesSince } from '../../runs/user-saves';
import type { Workspace } from '../../workspace/workspace';
import { abortFacts, type Execution } from '../agent/execution';
import type { StepOf } from '../plan/step';
import type { GatePlan } from '../plan/task';
import { countsKeptFor } from '../workspace/kept-counts';
import { within } from '../workspace/use';
import { runGate } from './gate-process';
import { watchRemaking } from './left-out';
import type { GatesRun, Result, StepScope } from './scope';

const LINES_SHOWN = 16;

/** The gates, on a writer's work or on the tree as it is. */
export async function gatesStep(
  scope: StepScope,
  step: Omit<StepOf<'gates'>, 'kind'>,
  run = gatesInPlace,
): Promise<Result> {
  const { work } = scope.known;
  const { remade = [], scratch, ...ran } = await run(scope, step.gates);
  const earlier = withoutHidden(scope.known.checks, (path) => remade.includes(path));
  const gates = ran.gates.map((result): GateResult => {
    const gate = { ...result, output: result.output ?? failingLines(result, LINES_SHOWN) };
    const said = work?.claimedGates.find(({ command }) => command.includes(gate.command))?.passed;
    return said === undefined ? gate : { ...gate, claimed: said ? 'passed' : 'failed' };
  });
  const checks = [...(gates.length === 0 && step.optional ? [] : gateChecks(gates)), ...ran.checks];
  if (work && gates.length > 0) await measureGates(scope, scope.run.id);
  // After the gates, since one of them may be a formatter.
  const written = work && markFiles(scope.root, work.paths);
  scope.store.update(scope.run.id, { ...ran, gates, written, checks: [...earlier, ...checks] });
  const stopped = scope.signal.aborted && gates.some(({ result }) => result === 'not-run');
  const conclusion: Result['conclusion'] = stopped ? abortFacts(scope) : { outcome: 'reported' };
  if (remade.length === 0) return { checks, gates, scratch, conclusion };
  const standing = earlier.filter(({ name }) => name === CHECK.ignoredFiles);
  return { checks: [...standing, ...checks], replaces: [CHECK.ignoredFiles], gates, scratch, conclusion };
}

async function gatesInPlace(scope: StepScope, plan: GatePlan): Promise<GatesRun> {
  const remadeSince = watchRemaking(scope.root, hiddenIn(scope.known.checks));
  return { ...(await runGates(scope, scope.run.id, plan, Boolean(scope.known.work))), remade: remadeSince() };
}

/** The gates in a workspace that holds `tree`. Their counts are kept, as the experiments on later work start from them. */
export async function runGatesIn(
  execution: Execution,
  id: string,
  workspace: Workspace,
  tree: string,
  plan: GatePlan,
): Promise<GatesRun> {
  const moved = { ...plan, cwd: join(workspace.checkout, workspace.site.folder) };
  const { gates, checks } = await runGates(within(execution, workspace), id, moved, true);
  const counts = await countsKeptFor(execution.store, { workspace, hasBuilds: false }, tree, plan.except);
  for (const gate of gates) counts.keep(gate);
  return { gates: gates.map((gate) => ({ ...gate, output: failingLines(gate, LINES_SHOWN) })), checks };
}

/** Runs every gate ourselves, each under the time limit and with its output kept. */
async function runGates(execution: Execution, id: string, plan: GatePlan, mayRepeat: boolean): Promise<GatesRun> {
  if (plan.commands.length === 0) return { gates: [], checks: [] };
  const { root } = execution;
  const { except, session } = plan;
  execution.store.update(id, { session });
  // What a workspace holds says nothing of any run's staleness.
  const markTree = async () =>
    execution.workspace ? undefined : { fingerprint: await fingerprint(root, except), except };
  const before = execution.git ? await Promise.all([markTree(), treeState(root), projectFiles(execution)]) : undefined;
  const started = Date.now();
  const earlier = recentRecords(execution.store).filter((record) => record.id !== id);
  const gates: GateResult[] = [];
  for (const [at, command] of plan.commands.entries()) {
    const run = (suffix = '') => runGate(execution, id, plan, command, `gate-${at + 1}${suffix}.log`);
    const first = await run();
    const gate = mayRepeat && first.result === 'failed' ? afterSecondTry(first, await run('-again')) : first;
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
  const saved = new Set(userSavesSince(execution.store, execution.id, started).map(({ path }) => path));
  const edited = (await changedSince(root, state)).filter(
    (path) => (existing.has(path) || saved.has(path)) && !isUnder(except, path),
  );
  if (edited.length === 0) return { gates, checks: [], gatedTree: await markTree() };
  const doubt = notRun(
    CHECK.measured,
    `${someOf(edited)} changed while the gates ran, so ${execution.workspace ? 'they did not test the commit as it is' : 'they did not test the code as it is now. Run Verify'}`,
  );
  return { gates, checks: [doubt], gatedTree: tested };
}

/** A writer cannot mend a test that fails by chance, so a red gate stands only if it is red twice. */
function afterSecondTry(first: GateResult, second: GateResult): GateResult {
  if (second.result !== 'passed') return first;
  const detail = `${second.detail} on a second try, so it is flaky`;
  return { ...second, detail, flaky: firstFailure(first) ?? first.detail };
}
