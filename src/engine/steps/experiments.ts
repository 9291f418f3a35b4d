import { CHECK, notRun, passed } from '../../evidence/checks';
import { classifier } from '../../evidence/classifier';
import { testsKept, testsRan } from '../../evidence/experiments/checks';
import { forTheWriter } from '../../evidence/experiments/lines';
import { compareTests, testsAmong } from '../../evidence/experiments/lost-statements';
import type { ReadSide } from '../../evidence/gates-intact';
import { gatesIntact, isShellScript } from '../../evidence/gates-intact';
import { runWorkspace } from '../../git/run-folder';
import { filesIn } from '../../git/tree-files';
import { messageOf } from '../../model/errors';
import { isProgramText, sideOf } from '../../model/file-kinds';
import type { Check } from '../../model/finding';
import type { Mutant } from '../../model/mutant';
import type { GateResult, RunRecord } from '../../model/record';
import { frozenFolder } from '../../runs/frozen-folder';
import { failingLines } from '../../runs/gate-output';
import { adviceOn } from '../../workspace/advice';
import { abortFacts } from '../agent/execution';
import { runExperiments } from '../experiments/experiments';
import type { LineFindings } from '../experiments/line-by-line';
import { packagesIn } from '../experiments/packages';
import type { Trial } from '../experiments/trial';
import { textOf, type Variations, variationsOf } from '../experiments/variations';
import type { StepOf } from '../plan/step';
import { countsIn, outputOf } from '../workspace/kept-counts';
import { type Frozen, type Scratch, siteOf, withScratch } from '../workspace/scratch';
import { TestRuns, testGatesOf } from '../workspace/test-runs';
import type { Result, StepScope, Written } from './scope';
import { inScratch } from './work-in-scratch';

type Step = Omit<StepOf<'experiments'>, 'kind'>;

interface Outcome extends Partial<Omit<LineFindings, 'check'>> {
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
  const { checks, runs, notes = [], mutants } = await onFrozen(scope, step, { subject, folder }, { before, commands });
  store(scope, { notes, runs }, mutants);
  return { checks, conclusion: scope.signal.aborted ? abortFacts(scope) : { outcome: 'reported' } };
}

const leftOutOf = ({ leftOut }: Frozen['subject']) =>
  leftOut.map(({ path }) => path).filter((path) => !path.endsWith('/'));

/** What cannot be run or trusted is a note here. `gates-intact` and `tests-kept` then stand alone. */
async function afterWriter(scope: StepScope, step: Step, written: Written): Promise<Result> {
  const { checks: sofar, gates = [] } = scope.known;
  const commands = testGatesOf(step.gates, gates);
  const isGreen = sofar.every(({ name, result }) => name !== CHECK.gate || result === 'passed');
  const paths = written.changes.map(({ path }) => path);
  store(scope, undefined);
  if (!isGreen || commands.length === 0 || paths.every((path) => sideOf(path) === 'prose')) return {};
  if (step.off) {
    store(scope, { notes: ['The experiments on the tests are turned off in config.toml'] });
    return {};
  }

  const {
    checks,
    runs,
    variations,
    mutants,
    notes: more = [],
  } = await onWork(scope, step, written, commands).catch(
    (error: unknown): Outcome => ({ checks: [notTried(messageOf(error).replace(/\.$/, ''))] }),
  );
  if (scope.signal.aborted) return { conclusion: abortFacts(scope), halted: true };
  const inProject = countsIn(gates.filter(({ command }) => commands.includes(command)));
  const none = inProject?.ran === 0 ? [testsRan(inProject, undefined, [])] : [];
  const ran = checks
    .filter(({ name, result }) => result !== 'not-run' && !none.some((each) => each.name === name))
    .map((check) => (scope.known.mayHandLinesBack ? forTheWriter(check) : check));
  const notes = checks.filter(({ result }) => result === 'not-run').map(({ detail }) => detail);
  store(scope, { notes: [...notes, ...more], runs }, mutants);
  if (!variations || notes.length > 0) return { checks: [...none, ...ran] };
  const intact = await whatRemains(step, written, commands, variations);
  return { checks: [intact, ...none, ...ran], replaces: [CHECK.gatesIntact] };
}

function onWork(scope: StepScope, step: Step, written: Written, commands: string[]): Promise<Outcome> {
  return inScratch(scope, step, written, (scratch, before) =>
    experiment(scope, step, scratch, { before, commands, reason: written.noTest }),
  );
}

type Change = Pick<Trial, 'before' | 'reason'> & { commands: string[] };

async function onFrozen(scope: StepScope, step: Step, frozen: Frozen, change: Change): Promise<Outcome> {
  // Any other file may switch tests off, as a setting can, so the counts are still compared.
  if ([...change.before.keys()].every((path) => sideOf(path) === 'prose')) return { checks: [] };
  const surroundings = { site: siteOf(scope.root, step.gates, step.network) };
  return withScratch(scope, scope.run.id, frozen, surroundings, (scratch) => experiment(scope, step, scratch, change));
}

async function experiment(
  scope: StepScope,
  { gates, tests, mutantSeconds, lines }: Step,
  scratch: Scratch,
  { before, commands, reason }: Change,
): Promise<Outcome> {
  const [kindOf, after, { packageOf }] = await Promise.all([
    classifier(gates.kinds),
    filesIn(scratch.checkout, scratch.tree, [...before.keys()]),
    packagesIn(scratch.checkout, scratch.tree),
  ]);
  const variations = await variationsOf(before, after, kindOf, packageOf);
  const runs = new TestRuns(scope, scope.run.id, scratch, gates, commands);
  // The gates have just run on this very tree, in this workspace.
  const onCommit = scope.known.scratch ? scope.known.gates?.filter(({ command }) => commands.includes(command)) : [];
  const gate = onCommit?.at(-1);
  if (onCommit && gate)
    runs.take(scratch.tree, { gate, counts: countsIn(onCommit) }, scope.known.scratch?.gatesTook ?? Infinity);
  const hasWriter = scope.known.work?.written !== undefined;
  const trial = { runs, variations, before, kindOf, tests, reason, hasWriter, mutantSeconds, lines };
  const { control, checks, evidence, ...found } = await runExperiments(trial);
  if (control.gate.result === 'passed') {
    // A writer's turn has been checked for this already.
    const read: ReadSide = async (path, side) => textOf((side === 'before' ? before : after).get(path));
    const paths = hasWriter ? [] : [...before.keys()].filter(isProgramText);
    const kept = testsKept((await compareTests(await testsAmong(paths, kindOf, read))).lost);
    return { ...found, checks: [...checks, ...(kept ? [kept] : [])], runs: evidence, variations };
  }
  // Only after a writer have the gates just passed in the project itself.
  const mayBeRed = !hasWriter && control.gate.result === 'failed';
  const advice = [
    mayBeRed && 'If it fails in your project too, fix that first',
    (await adviceOn(scratch.workspace, outputOf(control.gate.logPath)))?.text,
  ];
  return {
    checks: [
      notTried(
        [`${control.gate.detail} in a workspace, before we had altered anything`, ...advice].filter(Boolean).join('. '),
      ),
    ],
    runs: { control: control.gate },
    variations,
  };
}

function notTried(why: string): Check {
  return notRun(CHECK.testsNotice, `The experiments on the tests did not run: ${why}`);
}

/** No experiment runs a lint, or shows that the script behind a gate still does its job. */
async function whatRemains({ gates }: Step, { changes, read }: Written, tests: string[], { tests: tried }: Variations) {
  const covered = new Set(tried.map(({ path }) => path));
  const others = gates.commands.filter((command) => !tests.includes(command));
  const checks = [
    await gatesIntact(
      changes.filter(({ path }) => !covered.has(path) || isShellScript(path)),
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
    checks.find(({ result }) => result === 'failed') ??
    passed(CHECK.gatesIntact, "did not change the gates' scripts or settings")
  );
}

function store({ store, run }: StepScope, experiments: RunRecord['experiments'], mutants?: Mutant[]): void {
  const shown = Object.entries(experiments?.runs ?? {}).map(([name, gate]) => [
    name,
    { ...gate, output: failingLines(gate, LINES_SHOWN) },
  ]);
  store.update(run.id, { experiments: experiments && { ...experiments, runs: Object.fromEntries(shown) }, mutants });
}
