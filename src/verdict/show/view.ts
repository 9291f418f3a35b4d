import { backendName } from '../../backends/names';
import { CHECK } from '../../evidence/checks';
import { isAgreedTo } from '../../evidence/experiments/asks';
import type { JobId } from '../../model/actions';
import type { AnsweredRequirement } from '../../model/asked-item';
import type { Check, ChecklistItem, FixedFinding } from '../../model/finding';
import type { Mutant } from '../../model/mutant';
import { isMissed } from '../../model/mutant';
import type { Offer } from '../../model/next-step';
import type { FileChange, GateResult } from '../../model/record';
import { partsOf, related } from '../../model/relation';
import { kindOf, titleOf } from '../../model/roles';
import type { Recommendation, Run, RunFinding } from '../../model/run';
import type { Screen } from '../../model/screen';
import { count, oneLine, someOf } from '../../model/text';
import { duration } from '../../model/time';
import { gaveNoOpinion } from '../resumable';
import { type Admission, admissionsOf } from './admitted';
import { type FindingView, findingView, triageProgress } from './finding-view';
import { type MorningView, morningView } from './morning';
import { nextActions, offersOf } from './next-actions';
import { isLanded } from './queue-offers';
import { tokensText } from './spent';

/** A run in the words that the terminal, the page and the CLI all show. */
export interface VerdictView {
  id: string;
  title: string;
  asked: string;
  /** Who answered, and their own verdict line. */
  who: string;
  said: string;
  meta: string;
  notes: string[];
  /** That a judge or a prover is at work, or has failed. */
  judging: string;
  /** How many findings are left to go through. */
  progress: string;
  admitted: Admission[];
  checks: Check[];
  /** The changed lines that the tests miss, and whether an agent can be asked to test them. */
  missed: Mutant[];
  canTest: boolean;
  screens: Screen[];
  gates: GateResult[];
  changes: { path: string; status: string; note: string }[];
  findings: FindingView[];
  /** "1 fixed, 1 new", for a review that follows another. */
  since: string;
  gone: FixedFinding[];
  /** What it found fixed, and is open again. */
  reopened: FixedFinding[];
  /** The reviewer's answer to the user's own question, which stands under that question. */
  reply: string;
  answer: string;
  /** A blocked writer's questions. They stand with the recommendation. */
  asks: string;
  requirements: AnsweredRequirement[];
  checklist: ChecklistItem[];
  /** The report's other sections, each under its label. */
  lists: { label: string; items: string[]; unverified?: boolean }[];
  /** The reviewers of a group: their findings are merged into this view's. */
  reviewers: VerdictView[];
  /** Runs with a verdict of their own: an audit, gates, the stages of a loop. */
  parts: VerdictView[];
  recommendation: Recommendation | null;
  /** The recommendation, or a truer word for a run that was cancelled, landed or discarded, or whose writer asks. */
  word: string;
  reason: string;
  actions: JobId[];
  /** What the verdict leads with: those, and any that act on one of its parts. */
  offers: Offer[];
  reportPath?: string;
  /** For a stage that waits for the user: what they are asked to do. */
  briefPath?: string;
  /** For a queue: the morning page, which stands in for the verdict's body and its offers. */
  morning?: MorningView;
}

export function verdictView(run: Run): VerdictView {
  const who = run.backend ? backendName(run.backend) : titleOf(run.role);
  const reviewers = related(run, 'opinion');
  const { sections } = run;
  const isBlocked = kindOf(run.role) === 'write' && run.verdict?.decision === 'BLOCKED';
  const lists = [
    { label: 'Extra text in the report', items: run.leftOver ?? [] },
    { label: 'Refused commands', items: run.refusedCommands ?? [] },
    { label: 'Top five', items: sections?.topFive ?? [] },
    { label: 'Can wait', items: sections?.deferred ?? [] },
    {
      label: `Not checked by ${who}`,
      items: isNothing(sections?.unverified) ? [] : [sections?.unverified ?? ''],
      unverified: true,
    },
  ];
  return {
    id: run.id,
    title: run.stage ? `Stage ${run.stage}` : titleOf(run.role),
    asked: run.asked,
    who,
    said: run.verdict?.line ?? saidFor(run, reviewers),
    meta: meta(run),
    notes: notes(run),
    judging: [judging(run), proving(run)].filter(Boolean).join(' '),
    progress: triageProgress(run),
    admitted: admissionsOf(run),
    checks: run.checks.map((check) =>
      isAgreedTo(check, run)
        ? { ...check, result: 'passed', detail: `${check.detail}. The reviewer accepted that` }
        : check,
    ),
    missed: run.mutants?.filter(isMissed) ?? [],
    screens: run.pictures?.screens ?? [],
    canTest: nextActions(run).includes('test-lines'),
    gates: [...(run.gates ?? []), ...tellingRuns(run)],
    changes: (run.changes ?? []).map((change) => ({
      path: change.path,
      status: change.status,
      note: changeNote(change),
    })),
    findings: run.findings.map((finding) => findingView(finding, run)),
    since: sinceLastReview(run),
    gone: run.gone ?? [],
    reopened: run.reopened ?? [],
    reply: replyOf(run, reviewers),
    asks: isBlocked ? (sections?.answer ?? '') : '',
    answer: isBlocked || (kindOf(run.role) === 'review' && run.verdict) ? '' : (sections?.answer ?? ''),
    requirements: run.requirements ?? [],
    checklist: sections?.checklist ?? [],
    lists: lists.filter(({ items }) => items.length > 0),
    reviewers: reviewers.map(verdictView),
    parts: run.queue ? [] : partsOf(run).map(verdictView),
    recommendation: (run.joint ?? run).recommendation,
    word: wordFor(run),
    reason: run.joint ? `All the reviewers together: ${run.joint.reason}` : run.reason,
    actions: nextActions(run),
    offers: offersOf(run),
    reportPath: run.reportPath,
    briefPath: run.outcome === 'waiting' ? run.briefPath : undefined,
    morning: morningView(run, verdictView),
  };
}

/** A queue's own runs of the gates matter only when one fails. */
export function listedChildren({ queue, children }: Run): Run[] {
  return children.filter(({ role, recommendation }) => !(queue && role === 'verify' && recommendation === 'ship'));
}

export function wordFor(run: Run): string {
  const { outcome, queue, slices, verdict, joint, recommendation } = run;
  if (queue?.discarded) return 'discarded';
  // Nothing is left to ship or to decide.
  const isThrough = run.landed?.length && slices?.every((slice) => slice.dropped || isLanded(run, slice));
  if (isThrough && outcome !== 'running' && !queue?.strays?.length) return 'landed';
  if (joint || recommendation !== 'unverified') return (joint ? joint.recommendation : recommendation) ?? 'running';
  return outcome === 'cancelled' ? outcome : verdict?.decision === 'BLOCKED' ? 'blocked' : recommendation;
}

/** The experiments' runs whose failure the user may want to read. That of `tests-notice` is the hoped-for one. */
function tellingRuns({ experiments }: Run): GateResult[] {
  return Object.entries(experiments?.runs ?? {}).flatMap(([name, gate]) => (name === CHECK.testsNotice ? [] : gate));
}

function replyOf(run: Run, reviewers: Run[]): string {
  const answerOf = ({ sections, outcome }: Run) =>
    (outcome === 'reported' && sections?.answer) || 'The reviewer gave no answer to your question.';
  if (!run.question || run.outcome !== 'reported') return '';
  return reviewers.length === 0
    ? answerOf(run)
    : reviewers.map((each) => `${backendName(each.backend ?? '')}: ${answerOf(each)}`).join('\n\n');
}

function sinceLastReview({ findings, gone = [], reopened = [] }: Run): string {
  const having = (since: RunFinding['since']) => findings.filter((finding) => finding.since === since).length;
  const fixed = gone.filter(({ fixedBy }) => fixedBy !== undefined).length;
  const amounts = {
    fixed,
    'not raised again': gone.length - fixed,
    reopened: reopened.length,
    'still there': having('still-there'),
    'not re-checked': having('not-rechecked'),
    new: having('new'),
  };
  return Object.entries(amounts)
    .flatMap(([word, amount]) => (amount > 0 ? `${amount} ${word}` : []))
    .join(', ');
}

/** 0.1 listed as gone whatever was not raised again. */
export function goneWord({ fixedBy }: FixedFinding): string {
  return fixedBy === undefined ? 'Not raised' : 'Fixed';
}

function saidFor(run: Run, reviewers: Run[]): string {
  if (run.outcome === 'no-verdict') return 'no verdict';
  if (run.outcome !== 'reported') return run.outcome === 'running' ? 'running' : `no verdict (${run.outcome})`;
  if (reviewers.length === 0) return 'finished';
  const given = reviewers.filter((each) => !gaveNoOpinion(each));
  const [decision, ...others] = new Set(given.map(({ verdict }) => verdict?.decision));
  const agreed = decision && others.length === 0 && `${given.length > 1 ? 'all say ' : ''}${decision}`;
  const missing = given.length < reviewers.length ? `${given.length} of ` : '';
  return `${missing}${count(reviewers.length, 'opinion')}${given.length > 0 ? `: ${agreed || 'the verdicts differ'}` : ''}`;
}

function judging(run: Run): string {
  const judge = related(run, 'judge').at(-1);
  if (judge?.outcome === 'running') return `${backendName(judge.backend ?? '')} is judging the findings.`;
  return judge?.recommendation === 'unverified'
    ? `The judge gave no rulings. ${oneLine(judge.failure?.message ?? judge.reason, 300)}`
    : '';
}

function proving(run: Run): string {
  const last = related(run, 'proof').at(-1);
  if (!last) return '';
  if (last.outcome === 'running') return `The run "${last.children.at(-1)?.asked ?? last.asked}" is under way.`;
  const failed = (last.children.length > 0 ? last.children : [last]).filter(({ outcome }) => outcome !== 'reported');
  const moved = [...new Set(last.children.flatMap(({ changedFiles }) => changedFiles))];
  return [
    ...failed.map(
      ({ asked, failure, reason }) => `The run "${asked}" gave no result. ${oneLine(failure?.message ?? reason, 300)}`,
    ),
    ...(moved.length > 0
      ? [`These files changed in the project while an agent worked on a proof: ${someOf(moved)}.`]
      : []),
  ].join(' ');
}

function meta({ model, effort, startedAt, endedAt, usage, slices }: Run): string {
  const ofSlices = slices?.reduce((sum, { tokens = 0 }) => sum + tokens, 0);
  return [
    model && effort ? `${model} (${effort})` : (model ?? (effort && `${effort} effort`)),
    // A queue's run also spans the hours in which it waited for the user.
    endedAt &&
      duration(
        slices?.reduce((sum, { milliseconds = 0 }) => sum + milliseconds, 0) ||
          Date.parse(endedAt) - Date.parse(startedAt),
      ),
    tokensText(ofSlices ?? (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0)),
    usage?.costUsd && (usage.costUsd < 0.01 ? 'under $0.01' : `$${usage.costUsd.toFixed(2)}`),
  ]
    .filter(Boolean)
    .join(', ');
}

function notes(run: Run): string[] {
  const named = (paths: { path: string; reason: string }[] = []) =>
    someOf(
      paths.map(({ path, reason }) => `${path} (${reason})`),
      10,
    );
  const blamed = run.checks.some(({ name, result }) => name === CHECK.readOnly && result === 'failed');
  return [
    run.stale &&
      `This verdict is stale, because ${someOf(run.staleFiles) || 'the working tree'} changed after this run.`,
    run.continues && `This run continues run ${run.continues}. The changes and checks cover all the turns.`,
    run.rounds &&
      (run.rounds.used === 0
        ? `Nothing was sent back to the writer, because ${run.rounds.stopped}.`
        : `Failures were sent back to the writer ${count(run.rounds.used, 'time')}.${run.rounds.stopped ? ` The rounds stopped, because ${run.rounds.stopped}.` : ''}`),
    run.relation === 'slice' &&
      run.checkout !== undefined &&
      run.recommendation === 'ship' &&
      `This is one turn of a slice. Run ${run.job} says whether the slice was added to the queue's branch.`,
    run.covers && `The checks also cover the uncommitted work of ${someOf(run.covers)}.`,
    ...[...(run.experiments?.notes ?? []), ...(run.pictures?.notes ?? [])].map((note) => `${note}.`),
    run.sameVendor && "This agent is from the same vendor as the change's author. It started a new conversation.",
    named(run.subject?.leftOut) && `Left out: ${named(run.subject?.leftOut)}.`,
    named(run.notCovered) && `We cannot see or undo changes to these: ${named(run.notCovered)}.`,
    run.unmetClaims?.length && `The agent's report names files that did not change: ${someOf(run.unmetClaims)}.`,
    !run.changes &&
      !blamed &&
      run.changedFiles.length > 0 &&
      `Changed on disk during the run: ${someOf(run.changedFiles)}.`,
    run.routeReason && `Sent to ${run.backend}: ${run.routeReason}.`,
  ].flatMap((note) => note || []);
}

function isNothing(text = ''): boolean {
  return /^[-*\s]*(?:none|nothing|n\/a)?[.\s]*$/i.test(text.slice(0, 40));
}

/** Whose a change is, and what else the user should know of it. */
export function changeNote({ by, claimed, byGate, ignored }: FileChange): string {
  const agents = byGate ? 'by a gate' : claimed === false && 'not in its report';
  return [by === 'agent' ? agents : by === 'user' ? 'yours' : 'yours too', ignored && 'ignored by git']
    .filter(Boolean)
    .join(', ');
}
