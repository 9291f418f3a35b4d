import { join } from 'node:path';
import { decodeText } from '../files/decode';
import { namesIn } from '../files/json';
import { readAt } from '../git/raw/changes';
import { snapshotAfter, snapshotBefore, snapshotStore, snapshotsOf } from '../history/snapshots';
import { markFiles } from '../history/staleness';
import type { Check } from '../model/finding';
import type { FileChange, GateResult } from '../model/run';
import { gatesIntact, type ReadSide } from '../verdict/checks/gates-intact';
import { CHECK } from '../verdict/checks/names';
import {
  changedSomething,
  gateChecks,
  nothingLeftInExchange,
  noUnaskedCommit,
  withinAllowList,
} from '../verdict/checks/writing';
import type { Report } from '../verdict/report/parse';
import { type Attempt, GIVEN, runAgent } from './attempt';
import { abortFacts, type Execution } from './execution';
import { followUpStage } from './follow-up';
import { runGates } from './gates';
import type { WritePlan } from './plan';

const OUR_FILES = [...GIVEN, 'brief.md', 'report.md', 'last.md', 'stderr.log', 'capture-status.txt'];

/** An agent writes; we measure what it did, run the gates ourselves, and have the work reviewed if that is due. */
export async function writingStage(job: Execution, id: string, plan: WritePlan): Promise<void> {
  const { store } = job;
  store.update(id, { session: plan.gates.session });
  job.log.stage(id, 'Taking a snapshot, so that this can be undone');
  await snapshotBefore(job, id, { continues: plan.continues });
  let attempt: Attempt | undefined;
  let history: string | undefined;
  try {
    attempt = await runAgent(job, id, plan.task);
  } finally {
    ({ history } = await snapshotAfter(job, id, { agentWrote: attempt?.activity.wrote }));
  }

  const { report, facts } = attempt;
  const changes = withClaims(store.read(id).changes ?? [], report, job.root);
  const agents = changes.filter(({ by }) => by !== 'user');
  const changed = new Set(changes.map(({ path }) => path));
  const unmetClaims = claimedPaths(report, job.root).filter(
    (path) => ![...changed].some((each) => sameFile(each, path)),
  );
  const done = facts.outcome === 'reported' && facts.verdict?.decision !== 'BLOCKED';
  const strays = namesIn(attempt.exchange).filter((name) => !OUR_FILES.includes(name) && !name.startsWith('.'));
  const measured = [
    done ? changedSomething(agents) : undefined,
    agents.length > 0 ? await withinAllowList(agents, plan.task.brief.bounds?.allow ?? [], plan.companions) : undefined,
    agents.length > 0 ? await gatesIntact(agents, plan.gates.commands, sideReader(job, id)) : undefined,
    done || history ? noUnaskedCommit(history) : undefined,
    nothingLeftInExchange(attempt.exchange, strays),
  ].filter((check) => check !== undefined);
  const gating = done && agents.length > 0;
  // The outcome waits for the gates: a crash before they end must not leave a report that looks checked.
  store.update(id, { ...facts, outcome: gating ? 'running' : facts.outcome, changes, unmetClaims, checks: measured });
  if (!gating) return;

  const paths = agents.map(({ path }) => path);
  const gates = gatesStep(job, id, plan, { report, paths });
  const clear = async () =>
    ![...measured, ...(await gates)].some(({ name, result }) => result === 'failed' && BLOCKING.includes(name));
  const reviewChecks = await followUpStage(job, id, plan.followUp, { paths, clear });
  const checks = [...measured, ...(await gates), ...reviewChecks];
  const stopped = job.signal.aborted && store.read(id).gates?.some(({ result }) => result === 'not-run');
  store.update(id, { checks, ...(stopped ? abortFacts(job) : { outcome: 'reported' }) });
}

/** After one of these has failed the work must change, so a review of it would be wasted. */
const BLOCKING: string[] = [CHECK.gate, CHECK.allowList];

async function gatesStep(
  job: Execution,
  id: string,
  plan: WritePlan,
  { report, paths }: { report: Report; paths: string[] },
): Promise<Check[]> {
  const { store } = job;
  const ran = await runGates(job, id, plan.gates);
  const gates = ran.gates.map((gate): GateResult => {
    const said = report.claimedGates.find(({ command }) => command.includes(gate.command))?.passed;
    return said === undefined ? gate : { ...gate, claimed: said ? 'passed' : 'failed' };
  });
  const needsGate = plan.task.brief.role.startsWith('implement');
  const checks = [...(gates.length > 0 || needsGate ? gateChecks(gates) : []), ...ran.checks];
  store.update(id, {
    ...ran,
    gates,
    written: markFiles(job.root, paths),
    checks: [...store.read(id).checks, ...checks],
  });
  return checks;
}

function sideReader({ store }: Execution, id: string): ReadSide {
  const snapshots = snapshotsOf(store, id);
  return async (path, side) => {
    const snapshot = snapshots?.[side];
    const bytes = snapshot && (await readAt(snapshotStore(store), snapshot, path));
    return bytes ? decodeText(bytes).text : '';
  };
}

function withClaims(changes: FileChange[], report: Report, root: string): FileChange[] {
  const claimed = claimedPaths(report, root);
  return report.verdict
    ? changes.map((change) => ({ ...change, claimed: claimed.some((path) => sameFile(change.path, path)) }))
    : changes;
}

function claimedPaths({ claimedFiles }: Report, root: string): string[] {
  return claimedFiles.map((path) => path.replace(join(root, '/'), '').replaceAll('\\', '/').replace(/^\.\//, ''));
}

function sameFile(path: string, claimed: string): boolean {
  return `/${path}`.endsWith(`/${claimed}`);
}
