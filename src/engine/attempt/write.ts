import { join } from 'node:path';
import { classifier } from '../../evidence/classifier';
import { testsKept } from '../../evidence/experiments/checks';
import { reasonForNoTest } from '../../evidence/experiments/no-test';
import { dependenciesKept, leftOutOfCommit } from '../../evidence/ignored-files';
import { checksOf } from '../../evidence/turn';
import { namesIn } from '../../files/json';
import { isUnder } from '../../files/paths';
import { changesBetween } from '../../git/raw/changes';
import { editedDependencies } from '../../history/dependency-edits';
import { snapshotAfter, snapshotBefore, snapshotStore, snapshotsOf } from '../../history/snapshots';
import { markFiles } from '../../history/staleness';
import { unfinishedWork } from '../../history/unfinished';
import type { Requirement } from '../../model/asked-item';
import { isLockfile } from '../../model/file-kinds';
import { type FileChange, isAgents } from '../../model/record';
import { requirementsFor } from '../../verdict/report/answers';
import type { Report } from '../../verdict/report/parse';
import { noteOf } from '../../workspace/workspace';
import { GIVEN } from '../agent/run-agent';
import type { Attempt } from '../plan/attempt';
import { withDeliverables } from '../steps/deliverables';
import { ignoredByWriter, worthNaming } from '../steps/left-out';
import type { Result, StepScope } from '../steps/scope';
import { watchGit } from './git-watch';
import { markersLeft } from './markers';
import { statementsLost, watchRedTests } from './red-tests';
import { sideReader } from './side-reader';
import { settleTurn } from './work';
import { judgePaths } from './write-paths';
import { runWriter, usersOwn, type WriterReport } from './writer';

const OUR_FILES = [...GIVEN, 'brief.md', 'report.md', 'last.md', 'stderr.log', 'capture-status.txt'];

/** An agent writes, and we measure what it did, whatever it says. */
export async function write(scope: StepScope, attempt: Attempt): Promise<Result> {
  const { store, root, known, away, workspace } = scope;
  const { id } = scope.run;
  const task = { ...attempt.task, ...known.round?.task, brief: withDeliverables(attempt.task.brief, known.stages) };
  store.update(id, { session: attempt.gates.session });
  scope.log.step(id, 'Taking a snapshot, so that this can be undone');
  const continues =
    known.round || (known.resumed && snapshotsOf(store, id))
      ? id
      : (attempt.continues ?? (scope.run.stage && known.earlier));
  const earlier = continues === undefined ? undefined : store.tryRead(continues);
  const lastEnd = continues === undefined ? undefined : snapshotsOf(store, continues)?.after;
  const start = await snapshotBefore(scope, id, { continues });
  watchRedTests(scope, [continues, scope.run.continues], start);
  const git = await watchGit(scope, id, continues);
  const measureAndThrow = async (error: unknown): Promise<never> => {
    await snapshotAfter(scope, id);
    throw error;
  };
  const ran = attempt.byUser ? usersOwn(scope, task) : await runWriter(scope, task).catch(measureAndThrow);
  // Before the work is measured, since the lockfile is a part of it.
  const settled =
    away && ran.facts.outcome === 'reported'
      ? await settleTurn(scope, away, attempt.accepted).catch(measureAndThrow)
      : undefined;
  const measured = await snapshotAfter(scope, id, { agentWrote: ran.wrote });

  const { report, facts } = ran;
  const sinceLast = lastEnd && (await changesBetween(snapshotStore(store), lastEnd, measured.after)).changes;
  const changes = withEarlierMarks(
    withClaims(measured.changes, report, root, Boolean(away)),
    earlier?.changes,
    sinceLast,
  );
  // All that a workspace holds is committed, so what the user has changed there is a part of the work too.
  const agents = changes.filter((each) => !each.ignored && (away ? !each.byGate : isAgents(each)));
  // A checkout of our own holds no other writer's work.
  const unfinished =
    agents.length > 0 && !scope.run.checkout ? await unfinishedWork(scope, scope.id, measured) : undefined;
  // Only now is it known whose unfinished work this run builds on.
  watchRedTests(scope, unfinished?.runs ?? [], start);
  const covered = [...new Map([...agents, ...(unfinished?.changes ?? [])].map((each) => [each.path, each])).values()];
  const sides = { ...measured, before: unfinished?.before ?? measured.before };
  const unmetClaims = claimedPaths(report, root).filter((claim) => !changes.some(({ path }) => sameFile(path, claim)));
  const done = facts.outcome === 'reported' && facts.verdict?.decision !== 'BLOCKED';
  const strays = namesIn(ran.exchange).filter((name) => !OUR_FILES.includes(name) && !name.startsWith('.'));
  const hooks = [...new Set([...(earlier?.changedHooks ?? []), ...(await git.changedHooks())])];
  const paths = await judgePaths(attempt, changes, [...hooks, ...(unfinished?.unaccepted ?? [])]);
  const requirements = done ? requirementsFor(askedIn(ran), report.requirements) : [];
  const read = await sideReader(store, sides, covered);
  const changed = covered.map(({ path }) => path);
  const work = {
    changes,
    since: measured.before.takenAt,
    newlyIgnored: measured.newlyIgnored,
    wrote: ran.wrote,
    earlier,
    left: unfinished?.hidden,
  };
  const installed = workspace ? noteOf(workspace).kept : [];
  const inPlace = async () => [
    leftOutOfCommit(await worthNaming(root, await ignoredByWriter(root, work), attempt.accepted)),
    done ? dependenciesKept(await editedDependencies(root, sides.before.takenAt, changed)) : undefined,
  ];
  const kindOf = await classifier(attempt.gates.kinds);
  const checks = await checksOf({
    done,
    changes: changes.filter(({ path }) => !isUnder(installed, path)),
    work: agents,
    covered,
    read,
    kindOf,
    gates: task.brief.bounds?.gates ?? [],
    requirements,
    paths,
    historyMoved: measured.history ?? git.movedEarlier,
    // A workspace is put back on its base before each turn.
    earlier: away ? undefined : earlier?.checks,
    exchange: { folder: ran.exchange, strays },
    ofItsPlace: [
      testsKept(await statementsLost(scope, measured.after, { changes, covered, read, kindOf })),
      ...(workspace ? (settled?.checks ?? []) : await inPlace()),
      done ? markersLeft(root, away?.conflicts) : undefined,
    ],
  });
  const noTest = reasonForNoTest(report.account?.decisions);
  // A writer that leaves missed lines as they are has said its piece, and a reviewer rules on it.
  const explains = known.round?.heardLines || (known.round?.owesTest && noTest !== undefined);
  const idle =
    done &&
    known.round !== undefined &&
    !known.round.afterInstall &&
    !known.resumed &&
    sinceLast?.length === 0 &&
    !explains;
  const halted = !done || idle || agents.length === 0 || Boolean(settled?.halts);
  store.update(id, { unstated: paths.unstated, changedHooks: hooks.length > 0 ? hooks : undefined });
  // The outcome waits for the gates: a crash before they end must not leave a report that looks checked.
  store.update(id, {
    ...facts,
    outcome: halted ? facts.outcome : 'running',
    changes,
    unmetClaims,
    checks,
    covers: unfinished?.runs,
    // No gate will mark this round's files, and the marks of the round before would make its own edits look stale.
    ...(known.round && halted && !idle && { written: markFiles(root, changed) }),
    requirements: requirements.length > 0 ? requirements : undefined,
  });
  git.judged();
  return {
    checks,
    halted,
    idle,
    conclusion: { outcome: facts.outcome, failure: facts.failure },
    work: {
      paths: changed,
      base: measured.before.head,
      claimedGates: report.claimedGates,
      written: { changes: covered, before: sides.before, read, noTest, writer: task.agent },
    },
    author: task.agent.backend,
  };
}

/** What an earlier turn claimed stays claimed, and what its gates made is not the agent's until the agent touches it. */
function withEarlierMarks(
  changes: FileChange[],
  earlier: FileChange[] = [],
  since: { path: string }[] = [],
): FileChange[] {
  const marks = new Map(earlier.map((change) => [change.path, change]));
  const touched = new Set(since.map(({ path }) => path));
  return changes.map((change) => {
    const { claimed, byGate } = marks.get(change.path) ?? {};
    return { ...change, ...(claimed && { claimed }), ...(byGate && !touched.has(change.path) && { byGate }) };
  });
}

/** The user may have taken some out of the brief. */
function askedIn({ request, brief }: WriterReport): Requirement[] {
  return request.requirements?.filter(({ id }) => brief.includes(`\n- ${id}: `)) ?? [];
}

/** In a workspace it is we who write the lockfiles, so no report names them. */
function withClaims(changes: FileChange[], report: Report, root: string, weInstall: boolean): FileChange[] {
  const claimed = claimedPaths(report, root);
  return report.verdict
    ? changes.map((change) =>
        weInstall && isLockfile(change.path)
          ? change
          : { ...change, claimed: claimed.some((path) => sameFile(change.path, path)) },
      )
    : changes;
}

function claimedPaths({ claimedFiles }: Report, root: string): string[] {
  return claimedFiles.map((path) => path.replace(join(root, '/'), '').replaceAll('\\', '/').replace(/^\.\//, ''));
}

function sameFile(path: string, claimed: string): boolean {
  return `/${path}`.endsWith(`/${claimed}`);
}
