import { findingText } from '../brief/finding-text';
import { code } from '../brief/markdown';
import { withFittedMemory } from '../brief/memory';
import type { StepOf } from '../engine/plan/step';
import { pathInside } from '../files/paths';
import { findingsOf } from '../history/findings';
import { noteProving, provingIn } from '../history/proving';
import { readRun } from '../history/read-run';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import type { RunFinding } from '../model/run';
import { count, someOf } from '../model/text';
import { recallForReader } from '../session/memory';
import { openSession, type Session } from '../session/session';
import { canProve } from '../verdict/finding-advice';
import { reviewWithFindings } from './findings';
import { type Asked, briefBase } from './setup/brief-base';
import { type AgentOptions, chooseAgent, routeFor } from './setup/choose-agent';
import type { Context } from './setup/context';
import { deniedFindings } from './setup/denied-findings';
import { type PreparedJob, prepareJob } from './setup/prepare';
import { type GateOptions, gatePlan, settleProfile } from './slice/profile';
import type { Profile } from './slice/profile-file';
import { promptGates } from './verify';

export interface ProofRequest extends Asked, AgentOptions, GateOptions {
  /** Runs the commands that wait for a yes, which the user has seen on the verdict. */
  allowUnconfined?: boolean;
}

type Wanted = StepOf<'proof'>['findings'];

const OBJECTIVE =
  'Come back with a test that fails because of the finding in part 4, and the smallest fix that makes it pass.';

/** Has an agent prove the named findings, or else those that have not been tried, or else those that were not reproduced. */
export function prepareProof(
  context: Context,
  reviewId: string,
  findingIds: string[],
  request: ProofRequest = {},
): Promise<PreparedJob> {
  const fill = async (id: string): Promise<Omit<PreparedJob, 'id'>> => {
    const { review, findings: named } = await reviewWithFindings(context, reviewId, findingIds);
    const all = findingsOf(context.store, review);
    const provable = all.filter(canProve);
    const untried = provable.filter(({ proof }) => !proof);
    const meant = findingIds.length > 0 ? named : untried.length > 0 ? untried : provable;
    const proving = provingIn(context.store, (await readRun(context, reviewId)).children, all);
    const findings = meant.filter((finding) => !proving.has(finding.id));
    const busy = findings.length === 0 ? proving.get(meant[0]?.id ?? '') : undefined;
    if (busy)
      throw new CockpitError('busy', `Finding ${meant[0]?.id} is being proved already.`, {
        next: { action: 'follow-run', run: busy },
      });
    noteProving(
      context.store,
      id,
      findings.map((finding) => finding.id),
    );
    requireProvable(context, review, findings);
    const session = await openSession(context);
    const profile = await settleProfile(context, session, promptGates(context, session), request);
    const waiting = findings.filter(({ proof, proofDetails }) => proofDetails && !proof);
    const others = findings.filter((finding) => !waiting.includes(finding));
    const wanted = [
      ...(await approved(context, waiting, request)),
      ...(await tasksFor(context, review, others, profile, session, request)),
    ];
    const { network } = profile;
    const asked = `Prove ${findings.length === 1 ? 'finding' : 'findings'} ${someOf(findings.map(({ id }) => id))}`;
    return {
      plan: { kind: 'proof', findings: wanted, gates: gatePlan(context, session, profile.gates, profile), network },
      facts: { role: 'proofs', relation: 'proof', asked },
      sameAs: `proof-${reviewId}-${findings
        .map(({ id }) => id)
        .join('-')
        .slice(0, 80)}`,
    };
  };
  return prepareJob(context, fill, reviewId);
}

function requireProvable({ git, root }: Context, { id, endedAt, subject }: RunRecord, findings: RunFinding[]): void {
  if (!endedAt)
    throw new CockpitError('busy', `Run ${id} is still going.`, { next: { action: 'follow-run', run: id } });
  if (!git)
    throw new CockpitError(
      'no-git',
      `A proof needs a workspace, and ${root} is not a git repository. Run "git init" first.`,
    );
  if (findings.length === 0 || !subject)
    throw new CockpitError('refused', `Run ${id} has no finding left to prove.`, {
      next: { action: 'show-run', run: id },
    });
  // A poorer try would take the place of its test and its fix.
  const proved = findings.find(({ proof }) => proof === 'reproduced');
  if (proved)
    throw new CockpitError('refused', `Finding ${proved.id} is reproduced already. Apply its test and its fix.`);
}

async function approved(context: Context, waiting: RunFinding[], { allowUnconfined }: ProofRequest): Promise<Wanted> {
  const proofs = waiting.flatMap(({ id, proofDetails }) => (proofDetails ? { ...proofDetails, id } : []));
  const question = {
    title: `Run ${count(proofs.length, 'command')} that an agent wrote, with no sandbox?`,
    detail: [
      'Each runs as you, with the test and the fix that the verdict shows.',
      ...proofs.map(({ id, command }) => `Finding ${id}: ${command}`),
    ].join('\n'),
    action: 'Run',
    explicit: true,
    topic: 'unconfined-tests' as const,
  };
  const isAllowed = proofs.length === 0 || allowUnconfined || context.dryRun || (await context.ask.confirm(question));
  if (!isAllowed) throw new CockpitError('dismissed', 'Cancelled.');
  return proofs.map(({ id, proofRun }) => ({ id, approved: proofRun }));
}

async function tasksFor(
  context: Context,
  { id: reviewId, subject }: RunRecord,
  findings: RunFinding[],
  { gates, commands, network }: Profile,
  session: Session,
  request: ProofRequest,
): Promise<Wanted> {
  if (findings.length === 0) return [];
  // With nobody named for it, whoever raised a finding can show it.
  const isRouted = routeFor(context, { ...request, role: 'proof' }).kind === 'run';
  const backend = request.backend ?? (isRouted ? undefined : findings[0]?.raisedBy[0]);
  const agent = await chooseAgent(context, {
    ...request,
    backend,
    role: 'proof',
    task: `Prove the findings of run ${reviewId}`,
  });
  const [denied] = deniedFindings(context, agent, findings);
  if (denied) throw denied;
  const base = await briefBase(context, 'proof', OBJECTIVE, request);
  const memory = recallForReader(context, session);
  const where = subject?.target.kind === 'files' ? [] : [`The finding comes from a review of ${subject?.label}.`];
  const folder = pathInside(context.root, session.folder);
  if (folder && gates.length > 0) where.push(`The gates run in ${code(folder)}.`);
  return findings.map((finding) => {
    const bounds = { allow: [], hints: finding.file ? [finding.file] : [], gates, commands };
    return {
      id: finding.id,
      task: {
        agent,
        network,
        brief: withFittedMemory({ ...base, memory, where, bounds, tried: [findingText(finding), ...base.tried] }),
      },
    };
  });
}
