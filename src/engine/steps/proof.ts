import { pathInside } from '../../files/paths';
import { MEGABYTE } from '../../files/read';
import { changedSince, treeState } from '../../git/tree-state';
import type { Proof } from '../../model/proof';
import type { Conclusion, RunRecord } from '../../model/record';
import { oneLine } from '../../model/text';
import { writeProof } from '../../runs/notes';
import { type ProofFiles, readProofFiles, writeProofFiles } from '../../runs/proof-files';
import type { OpeningFacts } from '../../runs/store';
import { findSandbox } from '../../sandbox/find';
import { readProof } from '../../verdict/report/proof';
import { variablesOf } from '../../workspace/environment';
import { restoreRepository } from '../../workspace/repository';
import { abortFacts } from '../agent/execution';
import { runAgent } from '../agent/run-agent';
import type { StepOf } from '../plan/step';
import { agentFacts, movedTo, type Task } from '../plan/task';
import { diffsOf, flawIn, tryProof } from '../proof/trial';
import { writtenProof } from '../proof/written';
import { reviewedSource, type Scratch, siteOf, withScratch } from '../workspace/scratch';
import { buildGatesOf } from '../workspace/test-runs';
import type { Result, StepScope } from './scope';

type Step = StepOf<'proof'>;
type Wanted = Step['findings'][number];
type Said = Omit<Proof, 'findingId'>;

const LARGEST_PROOF = 8 * MEGABYTE;
/** The next finding would only meet the same. */
const STOPS_THE_REST: string[] = ['usage-limit', 'auth', 'cancelled', 'interrupted'];

/** Proves findings of the review above, one after another, each in a run of its own. */
export async function proofStep(scope: StepScope, step: Step): Promise<Result> {
  const { review } = scope.known;
  const [first] = step.findings;
  if (!review || !first) throw new Error('A proof needs a review and a finding');
  if (scope.run.role === 'proof') return { conclusion: await proveOne(scope, step, review, first) };
  for (const wanted of step.findings) {
    if (scope.signal.aborted) return { conclusion: abortFacts(scope) };
    const { outcome, failure } = await scope.runChild({ relation: 'proof' }, { ...step, findings: [wanted] });
    if (STOPS_THE_REST.includes(outcome)) return { conclusion: { outcome, failure } };
  }
  return { conclusion: { outcome: 'reported' } };
}

export function proofFacts({ findings: [wanted] }: Step, { subject, frozenIn }: RunRecord): OpeningFacts {
  const agent = wanted && 'task' in wanted ? agentFacts(wanted.task.agent) : {};
  return { role: 'proof', asked: `Prove finding ${wanted?.id}`, subject, frozenIn, ...agent };
}

async function proveOne(scope: StepScope, step: Step, review: RunRecord, wanted: Wanted): Promise<Conclusion> {
  const { id } = scope.run;
  const backend = 'task' in wanted ? undefined : scope.store.tryRead(wanted.approved)?.backend;
  const writer = 'task' in wanted ? wanted.task.agent : backend ? { backend } : undefined;
  const surroundings = { site: siteOf(scope.root, step.gates, step.network), writer };
  return withScratch(scope, id, await reviewedSource(scope, review, id), surroundings, (scratch) =>
    proveIn(scope, step, review, wanted, scratch),
  );
}

async function proveIn(
  scope: StepScope,
  step: Step,
  review: RunRecord,
  wanted: Wanted,
  scratch: Scratch,
): Promise<Conclusion> {
  const { store } = scope;
  const { id } = scope.run;
  const note = (said: Said): Conclusion => {
    if (scope.signal.aborted) return abortFacts(scope);
    writeProof(store, review.id, { ...said, findingId: wanted.id });
    return { outcome: 'reported' };
  };
  const broken = await scratch.install(scratch.tree);
  if (broken)
    return note({
      proofRun: id,
      result: 'untestable',
      summary: `In a workspace, ${broken.detail}.`,
      failure: broken.output,
    });
  const tried = async (proofRun: string, proof: ProofFiles): Promise<Said> => ({
    proofRun,
    command: proof.command,
    ...(await diffsOf(scratch, proof.files)),
    ...(await tryProof(scope, id, scratch, proof, step.gates)),
  });
  if ('approved' in wanted) return note(await tried(wanted.approved, readProofFiles(store, wanted.approved)));

  const { facts, text, report } = await runProver(scope, scratch, wanted.task);
  if (facts.outcome !== 'reported') return { outcome: facts.outcome, failure: facts.failure };
  if (report.verdict?.decision !== 'DONE') {
    const summary = `The agent gave no proof. It said: ${oneLine(`${report.verdict?.line} ${report.answer}`, 500)}`;
    return note({ proofRun: id, result: 'untestable', summary });
  }
  const { tests, command: named } = readProof(text);
  // The folder that it worked in may be another in a later run.
  const command = named?.replaceAll(scratch.workspace.checkout, '.');
  const files = await writtenProof(scratch, tests);
  // What the agent may have done to the installed packages is no part of its proof.
  await scratch.install(scratch.tree);
  if (files.reduce((sum, { fixed }) => sum + (fixed?.bytes.length ?? 0), 0) > LARGEST_PROOF)
    return note({
      proofRun: id,
      result: 'not-reproduced',
      summary: 'What the agent wrote is too large to be a proof.',
    });
  const flaw = await flawIn(files, command);
  const written = { proofRun: id, command, ...(await diffsOf(scratch, files)) };
  if (flaw || !command) return note({ ...written, summary: '', ...flaw });

  const { network, gates } = step;
  const proof = {
    command,
    network,
    install: gates.install,
    files,
    builds: buildGatesOf(gates),
    gates: { commands: gates.commands, folder: pathInside(scope.root, gates.cwd) ?? '' },
    timeoutSeconds: gates.timeoutSeconds,
  };
  writeProofFiles(store, id, proof);
  const sandbox = findSandbox(scope.env);
  return sandbox.kind === 'none' && !gates.commands.includes(command)
    ? note({
        ...written,
        summary: `The agent's test command needs your approval. It would run with no sandbox, since ${sandbox.why}.`,
      })
    : note(await tried(id, proof));
}

async function runProver(scope: StepScope, scratch: Scratch, task: Task) {
  const { id } = scope.run;
  const { workspace } = scratch;
  const { checkout } = workspace;
  const before = await treeState(scope.root);
  const env = { ...scope.env, ...variablesOf(workspace) };
  const attempt = await runAgent({ ...scope, root: checkout, env }, id, movedTo(task, checkout)).finally(() =>
    restoreRepository(workspace),
  );
  // Its outcome waits for our own runs.
  scope.store.update(id, {
    ...attempt.facts,
    outcome: 'running',
    changedFiles: await changedSince(scope.root, before),
  });
  return attempt;
}
