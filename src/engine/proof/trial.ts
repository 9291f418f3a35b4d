// A finding is reproduced only by what we run ourselves.

import { join } from 'node:path';
import { patchBetween } from '../../git/objects';
import { treeWith } from '../../git/tree-files';
import { isProgramText } from '../../model/file-kinds';
import type { Proof } from '../../model/proof';
import type { GateResult } from '../../model/record';
import { someOf } from '../../model/text';
import { failingLines } from '../../runs/gate-output';
import type { ProofFile, ProofFiles } from '../../runs/proof-files';
import type { Execution } from '../agent/execution';
import { runCommand } from '../agent/shell-command';
import type { GatePlan } from '../plan/task';
import { countsIn } from '../workspace/kept-counts';
import type { Scratch } from '../workspace/scratch';
import { buildGatesOf, TestRuns, testGatesOf } from '../workspace/test-runs';
import { within } from '../workspace/use';
import { disguised, editsToEarlierTests, inventedName, runsFewerTests } from './tricks';
import { isPartOfFix, isPartOfTest } from './written';

type Outcome = Pick<Proof, 'result' | 'summary' | 'failure'>;

const LINES_SHOWN = 30;
const LONGEST_DIFF = 60_000;

const notReproduced = (summary: string): Outcome => ({ result: 'not-reproduced', summary });
const untestable = (summary: string): Outcome => ({ result: 'untestable', summary });

function treeOf({ checkout, tree }: Scratch, files: ProofFile[], version: (file: ProofFile) => ProofFile['fixed']) {
  return treeWith(checkout, tree, new Map(files.map((file) => [file.path, version(file)])));
}

export async function diffsOf(scratch: Scratch, files: ProofFile[]): Promise<Pick<Proof, 'test' | 'fix'>> {
  const tested = await treeOf(scratch, files, (file) => file.tested);
  const fixed = await treeOf(scratch, files, (file) => file.fixed);
  const diff = async (from: string, to: string) =>
    (await patchBetween(scratch.checkout, [from, to], [])).toString().slice(0, LONGEST_DIFF) || undefined;
  return { test: await diff(scratch.tree, tested), fix: await diff(tested, fixed) };
}

/** What is wrong with a proof before anything has run. */
export async function flawIn(files: ProofFile[], command?: string): Promise<Outcome | undefined> {
  if (!files.some(isPartOfTest)) return notReproduced('The agent wrote no test.');
  if (!command) return notReproduced('The agent named no command that runs its test.');
  const { weakened } = await editsToEarlierTests(files);
  if (weakened) return notReproduced(`The agent weakened the project's own tests: ${weakened}.`);
  return files.some((file) => file.reviewed && isPartOfFix(file))
    ? undefined
    : notReproduced('The agent changed none of the reviewed code, so nothing shows that its test can pass.');
}

export async function tryProof(
  execution: Execution,
  id: string,
  scratch: Scratch,
  proof: ProofFiles,
  gates: GatePlan,
): Promise<Outcome> {
  const { command, files } = proof;
  const runs = new TestRuns(execution, id, scratch, gates, testGatesOf(gates));
  const show = async (doing: string, version: (file: ProofFile) => ProofFile['fixed']) => {
    execution.log.step(id, doing);
    await scratch.show(await treeOf(scratch, files, version));
  };
  const runTest = (name: string) => runProofCommand(execution, id, scratch, command, name, proof);

  await show("Running the agent's test on the reviewed code", ({ tested }) => tested);
  // The gate goes first, since it may build what the test loads.
  const { gate: byGate, counts } = runs.commands.length > 0 ? await runs.here('gate-before') : {};
  const failing = await runTest('test-before');
  const unrun = [failing, byGate].find((gate) => gate?.result === 'not-run');
  if (unrun) return untestable(`In a workspace, ${unrun.detail}.`);
  if (failing.result === 'passed')
    return notReproduced("The agent's test passes on the reviewed code, so it shows no fault.");
  const failure = failingLines(failing, LINES_SHOWN);
  if (byGate?.result === 'passed')
    return {
      failure,
      ...notReproduced(`The agent's own command fails, but ${byGate.command} passes with the agent's test in place.`),
    };

  const name = await inventedName(scratch, files, failing);
  if (name)
    return {
      failure,
      ...notReproduced(`The agent's test fails only because it uses ${name}, a name that its fix adds.`),
    };

  // New files, and data that is changed beside the code, can make a test pass without mending anything.
  const fix = files.filter(isPartOfFix);
  const mendsCode = fix.some(({ path, reviewed }) => reviewed && isProgramText(path));
  const extras = fix.filter(({ path, reviewed }) => !reviewed || (mendsCode && !isProgramText(path)));
  if (extras.length > 0) {
    await show("Running the test with only the fix's other files", (file) =>
      extras.includes(file) ? file.fixed : file.tested,
    );
    const cause = extras.some(({ reviewed }) => reviewed)
      ? "The agent's test passes even when the fix's change to the code is left out."
      : "The agent's test fails only because it needs a file that its fix adds.";
    if ((await runTest('test-added')).result === 'passed') return { failure, ...notReproduced(cause) };
  }

  await show('Running the gates and the test with the fix', ({ fixed }) => fixed);
  const red = await firstRed(runs, gates.commands, 'gate-after');
  const passing = await runTest('test-after');
  if (passing.result !== 'passed') return { failure, ...notReproduced("The agent's test fails with its fix too.") };
  if (runsFewerTests(failing, passing))
    return { failure, ...notReproduced("With the fix, the agent's command passes by running fewer tests.") };
  if (!red) {
    await show('Running the test on the reviewed code once more', ({ tested }) => tested);
    for (const [at, build] of buildGatesOf(gates).entries()) await runs.gate(build, `build-again-${at + 1}`);
    if ((await runTest('test-again')).result === 'passed')
      return { failure, ...notReproduced("The agent's test passes on the reviewed code when it is run again.") };
    await show('Running the test with the fix commented out', ({ path, tested, fixed }) =>
      disguised(path, tested, fixed),
    );
    const isFooled = (await runTest('test-text')).result === 'passed';
    await show('Running the test with the fault commented out', ({ path, tested, fixed }) =>
      disguised(path, fixed, tested),
    );
    for (const [at, build] of buildGatesOf(gates).entries()) await runs.gate(build, `build-fixed-${at + 1}`);
    if (isFooled || countsIn([await runTest('test-text-fixed')])?.failed)
      return {
        failure,
        ...notReproduced("The agent's test reads the code as text, which does not show what the code does."),
      };
    const before = counts?.skipped
      ? await runs.countsOn(scratch.tree, 'baseline', 'the tests as they were')
      : undefined;
    if (before && counts && counts.skipped > before.skipped)
      return { failure, ...notReproduced("The agent weakened the project's own tests: more of them are skipped.") };
    const gated =
      gates.commands.length > 0 ? '. The gates pass with the fix too' : '. There is no gate to try the fix on';
    const { changed } = await editsToEarlierTests(files);
    const also = changed.length > 0 ? ` The agent also changed what the tests in ${someOf(changed, 3)} expect.` : '';
    return {
      result: 'reproduced',
      failure,
      summary: `The agent's test fails on the reviewed code, and passes with its fix${gated}.${also}`,
    };
  }
  await show('Running the gates on the reviewed code', ({ reviewed }) => reviewed);
  const redBefore = await firstRed(
    runs,
    gates.commands.slice(0, gates.commands.indexOf(red.command) + 1),
    'gate-alone',
  );
  return redBefore
    ? {
        failure,
        ...untestable(
          `The agent's test fails and then passes with its fix. But ${redBefore.detail} in a workspace, even without the agent's work. ${redBefore.logPath ? `Its output is in ${redBefore.logPath}. ` : ''}Fix that gate, or take it out of the project profile, and then prove the finding again.`,
        ),
      }
    : { failure, ...notReproduced(`With the agent's fix, ${red.detail}.`) };
}

async function firstRed(runs: TestRuns, commands: string[], name: string): Promise<GateResult | undefined> {
  for (const [at, command] of commands.entries()) {
    const gate = await runs.gate(command, `${name}-${at + 1}`);
    if (gate.result !== 'passed') return gate;
  }
  return undefined;
}

export function runProofCommand(
  execution: Execution,
  id: string,
  { workspace }: Scratch,
  line: string,
  name: string,
  { gates, timeoutSeconds }: ProofFiles,
): Promise<GateResult> {
  const cwd = join(workspace.checkout, gates?.commands.includes(line) ? gates.folder : '');
  return runCommand(within(execution, workspace), id, { line, cwd, timeoutSeconds, logName: `${name}.log` });
}
