// A finding that was reproduced is fixed only if its test now passes.

import { readTestOutput, type TestCounts } from '../../evidence/experiments/counts';
import { type Files, filesIn, treeWith } from '../../git/tree-files';
import type { Recheck } from '../../model/finding';
import type { Proof } from '../../model/proof';
import type { RunRecord } from '../../model/record';
import { failingLines } from '../../runs/gate-output';
import { type ProofFiles, readProofFiles } from '../../runs/proof-files';
import type { Execution } from '../agent/execution';
import { countsIn } from '../workspace/kept-counts';
import { reviewedSource, type Scratch, withScratch } from '../workspace/scratch';
import { runProofCommand } from './trial';
import { holdsOnlyTests, isPartOfTest, withTestsOf } from './written';

export type Rerun = { result: 'passes' | 'unknown' } | { result: 'fails'; failure?: string };

const LINES_SHOWN = 30;

/** Runs the test as it was proved, whatever has become of it in the project, on what `review` looked at. */
export async function rerunProof(execution: Execution, review: RunRecord, proof: Proof): Promise<Rerun> {
  const { id } = review;
  const stored = readProofFiles(execution.store, proof.proofRun);
  const { network, install, gates, timeoutSeconds } = stored;
  execution.log.step(id, `Running the test of finding ${proof.findingId} again`);
  const site = { ...install, folder: gates?.folder ?? '', network, timeoutSeconds, commands: gates?.commands };
  const backend = execution.store.tryRead(proof.proofRun)?.backend;
  const surroundings = { site, writer: backend ? { backend } : undefined };
  return withScratch(execution, id, await reviewedSource(execution, review, id), surroundings, async (scratch) =>
    (await scratch.install(scratch.tree)) ? { result: 'unknown' } : rerunIn(execution, id, scratch, proof, stored),
  );
}

async function rerunIn(
  execution: Execution,
  id: string,
  scratch: Scratch,
  proof: Proof,
  stored: ProofFiles,
): Promise<Rerun> {
  const { command, files, builds } = stored;
  const tests = files.filter(isPartOfTest);
  const now = await filesIn(
    scratch.checkout,
    scratch.tree,
    tests.map(({ path }) => path),
  );
  const placed = tests.map(async (file) => {
    const isMixed = file.reviewed && !holdsOnlyTests(file.path);
    return [file.path, isMixed ? await withTestsOf(file.path, now.get(file.path), file.tested) : file.tested] as const;
  });
  const runWith = async (shown: Files, name: string) => {
    await scratch.show(await treeWith(scratch.checkout, scratch.tree, shown));
    const run = (line: string, log: string) =>
      runProofCommand(execution, id, scratch, line, `${log}-${proof.findingId}`, stored);
    for (const build of builds) await run(build, `${name}-build`);
    return run(command, name);
  };
  const ran = await runWith(new Map(await Promise.all(placed)), 'proof');
  const before = readTestOutput(proof.failure ?? '');
  if (ran.result === 'passed') {
    const now = countsIn([ran]);
    return { result: (now ? now.ran === 0 : before?.ran) ? 'unknown' : 'passes' };
  }
  // A fix may rename what the test loads, which says nothing of the fault.
  const loadedBefore = !before?.failedToLoad;
  const isUnloadable = loadedBefore && countsIn([ran])?.failedToLoad;
  if (ran.result === 'not-run' || isUnloadable) return { result: 'unknown' };
  // The command may run the whole suite, in which something else fails by now.
  if (tests.every(({ reviewed }) => !reviewed)) {
    const others = await runWith(new Map(tests.map(({ path }) => [path, undefined])), 'proof-others');
    if (addsOnlyPasses(countsIn([others]), countsIn([ran]))) return { result: 'passes' };
  }
  return { result: 'fails', failure: failingLines(ran, LINES_SHOWN) };
}

function addsOnlyPasses(others?: TestCounts, all?: TestCounts): boolean {
  if (!others || !all || others.failedToLoad || all.failedToLoad) return false;
  return others.failed > 0 && all.failed === others.failed && all.ran > others.ran;
}

/** A failing test outranks the reviewer. A passing one backs its "fixed", and does not say it in its place. */
export function measured(id: string, { result }: Rerun, said?: Recheck): Recheck | undefined {
  if (result === 'fails') return { id, fixed: false, note: "The finding's test still fails." };
  const test = result === 'passes' ? "The finding's test now passes." : "The finding's test could not be run again.";
  return said?.fixed ? { ...said, note: `${said.note.replace(/\.?$/, '.')} ${test}`.replace(/^\. /, '') } : said;
}

/** What the proof says of a finding that the new review still holds. */
export function proofAfter(proof: Proof, rerun: Rerun): Proof {
  if (rerun.result === 'fails')
    return {
      ...proof,
      appliedIn: undefined,
      failure: rerun.failure,
      summary: "The finding's test still fails on this code.",
    };
  return rerun.result === 'passes'
    ? { ...proof, result: 'not-reproduced', summary: "The finding's test passes on this code." }
    : {
        ...proof,
        result: 'untestable',
        summary: 'The finding was reproduced earlier, but its test does not run on this code.',
      };
}
