import { rmSync } from 'node:fs';
import { CHECK, notRun, passed } from '../../evidence/checks';
import { changesAnAssertion, type TestText } from '../../evidence/experiments/assertions';
import { changedAssertions, testsRan } from '../../evidence/experiments/checks';
import { sideOf } from '../../evidence/experiments/sides';
import { gatesIntact } from '../../evidence/gates-intact';
import { hiddenIn } from '../../evidence/ignored-files';
import { freeze } from '../../git/freeze';
import { readManifest } from '../../git/raw/manifest';
import { storeWorkspace } from '../../git/raw/store';
import { runWorkspace } from '../../git/run-folder';
import { filesIn } from '../../git/tree-files';
import { snapshotStore } from '../../history/snapshots';
import { messageOf } from '../../model/errors';
import { isProgramText } from '../../model/file-kinds';
import type { Check } from '../../model/finding';
import type { GateResult, RunRecord } from '../../model/record';
import { frozenFolder } from '../../runs/frozen-folder';
import { failingLines } from '../../runs/gate-output';
import { adviceOn } from '../../workspace/advice';
import { abortFacts } from '../agent/execution';
import { runExperiments, type Trial } from '../experiments/experiments';
import { countsIn, outputOf } from '../experiments/kept-counts';
import { TestRuns, testGatesOf } from '../experiments/test-runs';
import { type Variations, variationsOf } from '../experiments/variations';
import type { StepOf } from '../plan/step';
import { type Frozen, type Scratch, siteOf, withScratch } from '../workspace/scratch';
import type { Result, StepScope, Written } from './scope';

type Step = Omit<StepOf<'experiments'>, 'kind'>;

interface Outcome {
  checks: Check[];
  runs?: Record<string, GateResult>;
  variations?: Variations;
}

const LINES_SHOWN = 16;

/** The experiments on a writer's work, or on the frozen change of a job that asked for nothing else. */
export function experimentsStep(scope: StepScope, step: Step): Promise<Result> {
  const written = scope.known.work?.written;
  return written ? afterWriter(scope, step, written) : byName(scope, step);
}

async function byName(scope: StepScope, step: Step): Promise<Result> {
  const { subject, frozenIn = scope.run.id } = scope.known.frozen ?? {};
  if (!subject?.base) throw new Error('Experiments need a change');
  const folder = frozenFolder(scope, frozenIn);
  const paths = [...subject.files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]), ...leftOutOf(subject)];
  const before = await filesIn(runWorkspace(scope.root, folder), subject.base, paths);
  const recognised = testGatesOf(step.gates);
  const commands = recognised.length > 0 ? recognised : step.gates.commands;
  const { checks, runs } = await onFrozen(scope, step, { subject, folder }, { before, commands });
  store(scope, { notes: [], runs });
  return { checks, conclusion: scope.signal.aborted ? abortFacts(scope) : { outcome: 'reported' } };
}

const leftOutOf = ({ leftOut }: Frozen['subject']) =>
  leftOut.map(({ path }) => path).filter((path) => !path.endsWith('/'));

/** What cannot be run or trusted is a note here, and `gates-intact` stands in for it. */
async function afterWriter(scope: StepScope, step: Step, written: Written): Promise<Result> {
  const { checks: sofar, gates = [] } = scope.known;
  const commands = testGatesOf(step.gates, gates);
  const isGreen = sofar.every(({ name, result }) => name !== CHECK.gate || result === 'passed');
  const paths = written.changes.map(({ path }) => path);
  store(scope, undefined);
  if (!isGreen || commands.length === 0 || paths.every((path) => sideOf(path) === 'prose')) return {};
  if (step.off) {
    store(scope, { notes: ['The experiments on the tests are turned off in config.toml'] });
    return standingIn(sofar, [], await editedTests(written));
  }

  const { checks, runs, variations } = await onWork(scope, step, written, commands).catch(
    (error: unknown): Outcome => ({ checks: [notTried(messageOf(error).replace(/\.$/, ''))] }),
  );
  if (scope.signal.aborted) return { conclusion: abortFacts(scope), halted: true };
  const inProject = countsIn(gates.filter(({ command }) => commands.includes(command)));
  const none = inProject?.ran === 0 ? [testsRan(inProject, undefined, [])] : [];
  const ran = checks.filter(({ name, result }) => result !== 'not-run' && !none.some((each) => each.name === name));
  const notes = checks.filter(({ result }) => result === 'not-run').map(({ detail }) => detail);
  store(scope, { notes, runs });
  if (!variations || notes.length > 0)
    return standingIn(sofar, [...none, ...ran], variations?.texts ?? (await editedTests(written)));
  const intact = await whatRemains(step, written, commands, variations);
  return { checks: [intact, ...none, ...ran], replaces: [CHECK.gatesIntact] };
}

async function onWork(scope: StepScope, step: Step, written: Written, commands: string[]): Promise<Outcome> {
  const paths = written.changes.map(({ path }) => path);
  const { scratch } = scope.known;
  if (scratch) {
    const before = await filesIn(scratch.checkout, written.before.head ?? 'HEAD', paths);
    return experiment(scope, step, scratch, { before, commands, reason: written.noTest });
  }
  const folder = scope.store.path(scope.run.id, 'tested');
  const snapshots = snapshotStore(scope.store);
  const { head } = written.before;
  try {
    const subject = await freeze(scope, head ? { kind: 'since', rev: head, paths } : { kind: 'uncommitted' }, folder);
    // Not from the last commit: the user's own uncommitted edits are no part of the writer's change.
    const before = await filesIn(storeWorkspace(snapshots), readManifest(snapshots, written.before.id).tree, paths);
    return await onFrozen(scope, step, { subject, folder }, { before, commands, reason: written.noTest });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

type Change = Pick<Trial, 'before' | 'reason'> & { commands: string[] };

async function onFrozen(scope: StepScope, step: Step, frozen: Frozen, change: Change): Promise<Outcome> {
  // Any other file may switch tests off, as a setting can, so the counts are still compared.
  if ([...change.before.keys()].every((path) => sideOf(path) === 'prose')) return { checks: [] };
  const surroundings = {
    site: siteOf(scope.root, step.gates, step.network),
    writer: scope.known.work?.written?.writer,
    withheld: hiddenIn(scope.known.checks),
  };
  return withScratch(scope, scope.run.id, frozen, surroundings, (scratch) => experiment(scope, step, scratch, change));
}

async function experiment(
  scope: StepScope,
  { gates, tests }: Step,
  scratch: Scratch,
  { before, commands, reason }: Change,
): Promise<Outcome> {
  const variations = variationsOf(before, await filesIn(scratch.checkout, scratch.tree, [...before.keys()]));
  const runs = new TestRuns(scope, scope.run.id, scratch, gates, commands);
  // The gates have just run on this very tree, in this workspace.
  const onCommit = scope.known.scratch ? scope.known.gates?.filter(({ command }) => commands.includes(command)) : [];
  const gate = onCommit?.at(-1);
  if (onCommit && gate)
    runs.take(scratch.tree, { gate, counts: countsIn(onCommit) }, scope.known.scratch?.gatesTook ?? Infinity);
  const { control, checks, evidence } = await runExperiments({ runs, variations, before, tests, reason });
  if (control.gate.result === 'passed') return { checks, runs: evidence, variations };
  // Only after a writer have the gates just passed in the project itself.
  const mayBeRed = !scope.known.work?.written && control.gate.result === 'failed';
  const advice = [
    mayBeRed && 'If it fails in your project too, mend that first',
    (await adviceOn(scratch.workspace, outputOf(control.gate.logPath)))?.text,
  ];
  return {
    checks: [
      notTried(
        [`on the change as it is, in a workspace, ${control.gate.detail}`, ...advice].filter(Boolean).join('. '),
      ),
    ],
    runs: { control: control.gate },
    variations,
  };
}

/** `gates-intact` counts assertions, and does not see one whose expected value has changed. */
function standingIn(sofar: Check[], ran: Check[], texts: TestText[]): Result {
  const files = texts.filter(changesAnAssertion).map(({ path }) => path);
  const isCovered =
    ran.some(({ name }) => name === CHECK.oldTests) ||
    sofar.some(({ name, result }) => name === CHECK.gatesIntact && result === 'failed');
  return files.length === 0 || isCovered
    ? { checks: ran }
    : { checks: [changedAssertions(files), ...ran], replaces: [CHECK.gatesIntact] };
}

async function editedTests({ changes, read }: Written): Promise<TestText[]> {
  const texts: TestText[] = [];
  for (const { path, status } of changes) {
    if (status === 'modified' && sideOf(path) === 'test' && isProgramText(path))
      texts.push({ path, before: await read(path, 'before'), after: await read(path, 'after') });
  }
  return texts;
}

function notTried(why: string): Check {
  return notRun(CHECK.testsNotice, `The experiments on the tests did not run: ${why}`);
}

/** No experiment runs a lint, or shows that the script behind a gate still does its job. */
async function whatRemains({ gates }: Step, { changes, read }: Written, tests: string[], { tests: tried }: Variations) {
  const covered = new Set(tried.map(({ path }) => path));
  const isRunner = (path: string) => sideOf(path) === 'test' && /\.(?:sh|bash|ps1)$/.test(path);
  const others = gates.commands.filter((command) => !tests.includes(command));
  const checks = [
    await gatesIntact(
      changes.filter(({ path }) => !covered.has(path) || isRunner(path)),
      gates.commands,
      read,
    ),
    await gatesIntact(
      changes.filter(({ path }) => covered.has(path) && sideOf(path) === 'manifest'),
      others,
      read,
    ),
  ];
  return (
    checks.find(({ result }) => result === 'failed') ?? passed(CHECK.gatesIntact, "left the gates' own settings intact")
  );
}

function store({ store, run }: StepScope, experiments: RunRecord['experiments']): void {
  const shown = Object.entries(experiments?.runs ?? {}).map(([name, gate]) => [
    name,
    { ...gate, output: failingLines(gate, LINES_SHOWN) },
  ]);
  store.update(run.id, { experiments: experiments && { ...experiments, runs: Object.fromEntries(shown) } });
}
