// One slice of a queue, as its card shows it.

import { backendName } from '../../backends/names';
import { changedTestsOf } from '../../evidence/experiments/asks';
import type { AnsweredRequirement } from '../../model/asked-item';
import { COMMENT } from '../../model/asked-item';
import type { Check, ChecklistItem } from '../../model/finding';
import type { Mutant } from '../../model/mutant';
import { testedShare } from '../../model/mutant';
import type { Offer } from '../../model/next-step';
import { type QueuedSlice, WAITING, withDependents } from '../../model/queue';
import type { GateResult } from '../../model/record';
import { related } from '../../model/relation';
import type { Run, WritersWord } from '../../model/run';
import type { Subject } from '../../model/subject';
import { count, oneLine, someOf } from '../../model/text';
import { duration } from '../../model/time';
import { flakeText } from '../queue-advice';
import { isOverruled } from '../queue-review';
import { isSettled } from '../recommend';
import { type Admission, admissionsOf, lastingEffectsOf } from './admitted';
import type { FindingView } from './finding-view';
import { sliceOffers } from './queue-offers';
import { isLeftOut, type SliceStatus, sliceStanding } from './slice-standing';
import { tokensText } from './spent';
import type { VerdictView } from './view';

export interface SliceView extends Pick<VerdictView, 'missed' | 'canTest' | 'screens'> {
  /** Its place in the queue. */
  number: number;
  prompt: string;
  title: string;
  status: SliceStatus;
  /** The status in a word or two. While the slice is under way, its stage. */
  word: string;
  reason: string;
  /** It has shipped, and cannot land yet. */
  isHeld: boolean;
  /** It waits for the user to allow a path. */
  allowable: boolean;
  questions: string[];
  /** What was built, in the writer's words. */
  summary: string;
  /** Its first sentences, for a card. */
  gist: string;
  admitted: Admission[];
  /** "+120 −8 in 4 files, 31 of 35 lines tested" */
  size: string;
  mutants: Mutant[];
  changedTests: string[];
  /** The user's comments on its lines, each with what the reviewer says of it now. */
  comments: { text: string; result?: ChecklistItem['result']; note: string }[];
  /** Its time and tokens. */
  meta: string;
  /** Its latest turn, which has a verdict page of its own, and the review that the findings belong to. */
  runId?: string;
  reviewId?: string;
  /** The commit that holds a shipped slice's diff. */
  workCommit?: string;
  checkout?: string;
  changes: VerdictView['changes'];
  requirements: AnsweredRequirement[];
  /** "Written by Claude", and the reviewer's own verdict line. */
  agents: string[];
  /** The same in a few words: "9 checks passed, and Codex says GO". */
  standing: string;
  /** The gates that passed, and who wrote, mended and reviewed it. */
  gates: string[];
  flakyGates: string[];
  credits: string[];
  /** The checks of the work and of its review. */
  evidence: Check[];
  /** Those that did not pass, and that its reason does not give. */
  openChecks: Check[];
  failedGates: GateResult[];
  /** Those that are still open. */
  findings: FindingView[];
  /** Flaky gates, and what we could not try. */
  cautions: string[];
  /** What the agents say that they did not check. */
  notes: string[];
  offers: Offer[];
}

export const isBuilt = ({ status }: SliceView): boolean => status === 'shipped' || status === 'landed';

export function sliceView(
  run: Run,
  slice: QueuedSlice & WritersWord,
  turn: Run | undefined,
  own: Run[],
  viewOf: (child: Run) => VerdictView,
): Omit<SliceView, 'number'> {
  const { prompt, title, runId, workCommit, checkout } = slice;
  const standing = sliceStanding(run, slice);
  const written = turn && viewOf(turn);
  const reviewed = turn && related(turn, 'review').at(-1);
  const review = reviewed && viewOf(reviewed);
  const isParked = standing.status === 'parked' || standing.status === 'paused';
  const unchecked = [written, review].flatMap((view) => view?.lists.filter(({ unverified }) => unverified) ?? []);
  const joined = turn && joinOf(own, turn);
  const isWork = (path: string) =>
    !turn?.changes?.some((change) => change.path === path && change.byGate && change.ignored);
  const changes = written?.changes.filter(({ path }) => isWork(path)) ?? [];
  const writer = own.findLast((each) => each.relation === 'slice' && each.backend);
  const mended = turn?.changes?.flatMap(({ path, by }) => (by === 'user' || by === 'both' ? path : [])) ?? [];
  const rounds = turn?.rounds?.used ?? 0;
  const evidence = [
    ...[written, review, ...(review?.reviewers ?? [])].flatMap((view) => view?.checks ?? []),
    ...(joined?.checks ?? []).map((check) => ({
      ...check,
      detail: `when the slice was added to the branch, ${check.detail}`,
    })),
  ];
  // A slice's time is known when it ends: the clock since its start would count its waits too.
  const time = standing.status === 'under-way' ? undefined : slice.milliseconds;
  const awaited = standing.status === 'shipped' ? sentBackUnder(run, slice) : undefined;
  const reason = awaited
    ? `It needs "${awaited.title}", which you sent back, so it cannot land yet.`
    : reasonOf(run, slice, standing.status, turn);
  const gates = [...(turn?.gates ?? []), ...(joined?.gates ?? [])];
  const comments = turn?.requirements?.filter(({ text }) => text.startsWith(COMMENT)) ?? [];
  return {
    prompt,
    title,
    ...standing,
    reason,
    isHeld: awaited !== undefined,
    allowable: standing.status === 'parked' && Boolean(slice.toAllow?.length),
    questions: isParked ? questionsIn(slice.question) : [],
    summary: slice.summary,
    gist: gistOf(slice.summary),
    admitted: [
      ...admissionsOf({ ...slice, requirements: turn?.requirements }),
      ...(turn ? lastingEffectsOf(turn) : []),
    ],
    size: sizeOf(turn?.changes?.filter(({ ignored }) => !ignored).length ?? 0, reviewed?.subject, turn?.mutants),
    mutants: turn?.mutants ?? [],
    missed: written?.missed ?? [],
    canTest: written?.canTest ?? false,
    screens: written?.screens ?? [],
    changedTests: turn ? changedTestsOf(turn) : [],
    comments: comments.map(({ id, text }) => {
      const { result, note = '' } = review?.checklist.find((item) => item.id === id) ?? {};
      return { text: text.slice(COMMENT.length).replace(/ \(the line read .*\)$/, ''), result, note };
    }),
    credits: [
      writer && `Written by ${viewOf(writer).who}`,
      mended.length > 0 && 'Fixed by hand',
      review && `Reviewed by ${review.who}`,
    ].flatMap((line) => line || []),
    standing: standingOf(evidence, reviewed),
    gates: turn?.gates?.flatMap(({ command, result }) => (result === 'passed' ? command : [])) ?? [],
    flakyGates: gates.flatMap(({ command, flaky }) => (flaky ? command : [])),
    meta: [time && duration(time), tokensText(slice.tokens)].filter(Boolean).join(', '),
    runId,
    reviewId: review?.id,
    workCommit: standing.status === 'dropped' ? undefined : workCommit,
    checkout: isParked ? checkout : undefined,
    changes,
    requirements: written?.requirements ?? [],
    agents: [
      writer &&
        `${changes.length > 0 ? 'Written by' : 'Given to'} ${viewOf(writer).who}${rounds > 0 ? `, with ${count(rounds, 'round')} of fixes` : ''}`,
      review &&
        `Reviewed by ${review.who}${reviewed?.sameVendor ? ' (the same vendor, in a new conversation)' : ''}: ${review.said}`,
    ].flatMap((line) => line || []),
    evidence,
    openChecks: openAmong(evidence).filter(({ detail }) => !reason.includes(detail)),
    failedGates: [...(written?.gates ?? []), ...(joined?.gates ?? [])].filter(({ result }) => result === 'failed'),
    findings: review?.findings.filter(({ finding }) => !isSettled(finding)) ?? [],
    cautions: [
      ...(mended.length > 0 ? [`Fixed by you: ${someOf(mended)}`] : []),
      ...new Set(gates.flatMap((gate) => flakeText(gate) ?? [])),
      ...(turn?.experiments?.notes ?? []),
      ...(turn?.pictures?.notes ?? []),
    ],
    notes: [...new Set(unchecked.map(({ label, items }) => `${label}: ${items.join('; ')}`))],
    offers: sliceOffers(run, slice),
  };
}

function sentBackUnder({ slices = [] }: Run, { prompt }: QueuedSlice): QueuedSlice | undefined {
  return slices.find(
    (each) => each.workCommit && each.result !== 'shipped' && withDependents(slices, [each.prompt]).includes(prompt),
  );
}

function reasonOf(
  run: Run,
  { prompt, stage, reason, needs, dropped }: QueuedSlice,
  status: SliceStatus,
  turn?: Run,
): string {
  if (status === 'under-way' && stage !== 'limited') return '';
  if (status === 'landed') return `It is on ${run.landed?.find((each) => each.prompt === prompt)?.into}.`;
  if (isLeftOut(run, { prompt }))
    return 'Your branch has shipped its prompt in another version, so this work did not land.';
  if (status === 'dropped' && !dropped) return 'It was discarded with the queue.';
  const held = run.slices?.find(({ prompt, result }) => result === 'parked' && needs.includes(prompt));
  if (reason === WAITING && held) return `It needs "${held.title}", which has not shipped.`;
  const isOutdated = status === 'parked' && turn && isOverruled(turn);
  return isOutdated ? "You have dismissed its review's objections. Continue the slice to get a new review." : reason;
}

/** The gates and hooks that ran in a turn's checkout once it had ended: on its work together with the branch's. */
function joinOf(own: Run[], { checkout, ofSlice, endedAt }: Run): Run | undefined {
  if (checkout === undefined || !endedAt) return undefined;
  // The gates of a landing name no slice, and may have been given the same workspace since.
  const named = own.filter((each) => ofSlice === undefined || each.ofSlice === ofSlice);
  return named.findLast((each) => each.relation === 'gates' && each.startedAt >= endedAt);
}

/** A writer is asked for one question a line. Lines that lead up to a question stay with it. */
function questionsIn(text = ''): string[] {
  const lines = text
    .split('\n')
    .map((line) => line.replace(/^\s*(?:[-*]|\d+[.)])\s+/, '').trim())
    .filter(Boolean);
  const questions = lines.join('\n').split(/(?<=\?[^\n]*)\n(?=.*\?)/s);
  return questions.filter(Boolean);
}

const LONGEST_GIST = 200;

/** A writer has a sentence for each file, and ten such lists would not fit two screens. */
function gistOf(summary: string): string {
  const whole = new RegExp(`^.{1,${LONGEST_GIST}}[.!?](?= |$)`).exec(summary)?.[0];
  return whole ?? oneLine(summary, LONGEST_GIST);
}

function sizeOf(files: number, subject?: Subject, mutants: Mutant[] = []): string {
  const sum = (key: 'added' | 'removed') => subject?.files.reduce((total, file) => total + file[key], 0);
  const lines = subject ? `+${sum('added')} −${sum('removed')} in ` : '';
  return [files > 0 && `${lines}${count(files, 'file')}`, mutants.length > 0 && testedShare(mutants)]
    .filter(Boolean)
    .join(', ');
}

/** Beside a failure, what did not run only waited for that. */
function openAmong(checks: Check[]): Check[] {
  const failed = checks.filter(({ result }) => result === 'failed');
  return failed.length > 0 ? failed : checks.filter(({ result }) => result !== 'passed');
}

/** Passed checks are never all that it says of work that a reviewer objects to. */
function standingOf(checks: Check[], review?: Run): string {
  const passed = checks.filter(({ result }) => result === 'passed').length;
  const decision =
    review?.backend &&
    `${backendName(review.backend)} says ${review.verdict?.decision ?? 'nothing that we could read'}`;
  const tally =
    checks.length > 0 &&
    (passed < checks.length
      ? `${count(openAmong(checks).length, 'check')} did not pass`
      : `${count(passed, 'check')} passed`);
  const isObjecting = review && review.recommendation !== 'ship' && passed === checks.length;
  return [decision, !isObjecting && tally].filter(Boolean).join(', ');
}
