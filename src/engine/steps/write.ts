import { join } from 'node:path';
import { namesIn } from '../../files/json';
import { snapshotAfter, snapshotBefore } from '../../history/snapshots';
import type { FileChange } from '../../model/record';
import { gatesIntact } from '../../verdict/checks/gates-intact';
import { ignoredFilesKept } from '../../verdict/checks/ignored-files';
import { changedSomething, nothingLeftInExchange, noUnaskedCommit } from '../../verdict/checks/writing';
import type { Report } from '../../verdict/report/parse';
import { GIVEN, runAgent } from '../agent/attempt';
import type { StepOf } from '../plan/step';
import { withDeliverables } from './deliverables';
import type { Result, StepScope } from './scope';
import { sideReader } from './side-reader';
import { hooksChangedBy, judgePaths, watchHooks } from './write-paths';

const OUR_FILES = [...GIVEN, 'brief.md', 'report.md', 'last.md', 'stderr.log', 'capture-status.txt'];

/** An agent writes, and we measure what it did, whatever it says. */
export async function writeStep(scope: StepScope, step: StepOf<'write'>): Promise<Result> {
  const { store, root, known } = scope;
  const { id } = scope.run;
  const task = { ...step.task, brief: withDeliverables(step.task.brief, known.stages) };
  store.update(id, { session: step.session });
  scope.log.step(id, 'Taking a snapshot, so that this can be undone');
  await snapshotBefore(scope, id, { continues: step.continues ?? (scope.run.stage && known.earlier) });
  const changedHooks = await watchHooks(root);
  const attempt = await runAgent(scope, id, task).catch(async (error: unknown) => {
    await snapshotAfter(scope, id);
    throw error;
  });
  const measured = await snapshotAfter(scope, id, { agentWrote: attempt.activity.wrote });

  const { report, facts } = attempt;
  const changes = withClaims(measured.changes, report, root);
  const agents = changes.filter(({ by, ignored }) => by !== 'user' && !ignored);
  const unmetClaims = claimedPaths(report, root).filter((claim) => !changes.some(({ path }) => sameFile(path, claim)));
  const done = facts.outcome === 'reported' && facts.verdict?.decision !== 'BLOCKED';
  const strays = namesIn(attempt.exchange).filter((name) => !OUR_FILES.includes(name) && !name.startsWith('.'));
  const { gates = [] } = task.brief.bounds ?? {};
  const earlierHooks = hooksChangedBy(step.continues === undefined ? undefined : store.tryRead(step.continues));
  const paths = await judgePaths(step, changes, [...earlierHooks, ...(await changedHooks())]);
  const checks = [
    done ? changedSomething(agents) : undefined,
    ...(agents.length > 0 || paths.unstated.length > 0 ? paths.checks : []),
    agents.length > 0 ? await gatesIntact(agents, gates, await sideReader(store, measured, agents)) : undefined,
    ignoredFilesKept(changes),
    done || measured.history ? noUnaskedCommit(measured.history) : undefined,
    nothingLeftInExchange(attempt.exchange, strays),
  ].filter((check) => check !== undefined);
  const halted = !done || agents.length === 0;
  store.update(id, { unstated: paths.unstated });
  // The outcome waits for the gates: a crash before they end must not leave a report that looks checked.
  store.update(id, { ...facts, outcome: halted ? facts.outcome : 'running', changes, unmetClaims, checks });
  return {
    checks,
    halted,
    conclusion: { outcome: facts.outcome, failure: facts.failure },
    work: { paths: agents.map(({ path }) => path), base: measured.before.head, claimedGates: report.claimedGates },
    author: task.agent.backend,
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
