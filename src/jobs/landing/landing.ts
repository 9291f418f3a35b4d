import type { CheckResult } from '../../cockpit/check/finding';
import type { Run, WritersWord } from '../../model/run';
import { count, oneLine, someOf } from '../../model/text';
import { admissionsOf } from '../../verdict/show/admitted';

/** What a landing would do, did, or was stopped by. */
export interface Landing {
  version: 1;
  run: string;
  /** The queue's branch, and the one that is landed on. */
  branch: string;
  into: string;
  result:
    | 'ready'
    | 'landed'
    | 'already-landed'
    // Each of the rest has changed nothing, and `problems` says where the trouble is.
    | 'conflict'
    | 'cockpit-conflict'
    | 'gates-failed'
    | 'uncommitted-conflict';
  slices: ({ prompt: string; title: string } & WritersWord & Pick<Run, 'requirements'>)[];
  /** Oldest first. */
  commits: { id: string; subject: string }[];
  /** The gates have yet to pass on this very code, so they run first. */
  needsGates: boolean;
  /** Files that keep uncommitted changes on top of the queue's. */
  kept: string[];
  /** Shipped slices that stay on the queue's branch. */
  left: string[];
  /** The slices that were sent back, when leaving them behind is what stops the landing. */
  without?: string[];
  problems: string[];
  notes: string[];
  /** The user's commit before, and after. */
  from: string;
  commit?: string;
  gatesRun?: string;
  check?: CheckResult;
  afterCloseFailure?: string;
}

/** A writer's round can mend it: the queue's branch is built again on the user's. */
export function offersRound({ result, without }: Landing): boolean {
  return !without && (result === 'conflict' || result === 'cockpit-conflict' || result === 'gates-failed');
}

export function wentWell({ result, check, afterCloseFailure }: Landing): boolean {
  return ['ready', 'landed', 'already-landed'].includes(result) && check?.ok !== false && !afterCloseFailure;
}

const MOST_LINES_IN_BRIEF = 4;

/** What the user sees before they say yes. */
export function previewText(
  { branch, into, slices, commits, needsGates, kept, left, notes }: Landing,
  inBrief = false,
): string {
  const admitted = inBrief ? admissionsInBrief(slices) : slices.flatMap(admissionLines);
  const shown = inBrief ? admitted.slice(0, MOST_LINES_IN_BRIEF) : admitted;
  return [
    inBrief
      ? someOf(
          slices.map(({ title }) => oneLine(title, 40)),
          4,
        )
      : `${count(slices.length, 'slice')} from ${branch} into ${into}:`,
    ...(inBrief ? [] : commits).map(({ id, subject }) => `  ${id.slice(0, 8)} ${oneLine(subject, 100)}`),
    ...shown,
    shown.length < admitted.length &&
      `Press Details to read ${count(admitted.length - shown.length, 'more note')} from the writers.`,
    needsGates && 'The gates have not run on this exact code, so they run first.',
    kept.length > 0 && `Your uncommitted changes in ${someOf(kept)} are kept on top of the queue's.`,
    left.length > 0 && `These slices stay on the queue's branch for now: ${someOf(left)}.`,
    ...notes,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Nearly every writer assumes something, so that must not crowd out what a later one left undone. */
function admissionsInBrief(slices: Landing['slices']): string[] {
  return slices
    .flatMap((slice) => admissionsOf(slice).map((each) => ({ ...each, title: slice.title })))
    .sort((one, other) => Number(one.label === 'Assumed') - Number(other.label === 'Assumed'))
    .map(
      ({ label, text, title }) =>
        `${label}: ${oneLine(text, 140)}${slices.length > 1 ? ` (${oneLine(title, 40)})` : ''}`,
    );
}

function admissionLines(slice: Landing['slices'][number]): string[] {
  const lines = admissionsOf(slice).map(({ label, text }) => `  ${label}: ${text}`);
  return lines.length > 0 ? [`The writer of "${oneLine(slice.title, 100)}" says:`, ...lines] : [];
}

/** The result, in a sentence or a few. */
export function outcomeText(landing: Landing): string {
  const { branch, into, slices, problems, left, commit = '' } = landing;
  const rest = left.length > 0 ? ` Still on ${branch}: ${someOf(left)}.` : '';
  const listed = (headline: string) =>
    [`${headline} Nothing was changed.`, ...problems.map((each) => `- ${each.replaceAll('\n', '\n  ')}`)].join('\n');
  if (landing.without) {
    const names = someOf(landing.without.map((title) => `"${oneLine(title, 80)}"`));
    const trouble = landing.result === 'conflict' ? 'do not apply' : 'fail the gates';
    return `${listed(`The later slices ${trouble} without ${names}, which you sent back.`)}\nFinish or drop the work that you sent back, then land again.`;
  }
  switch (landing.result) {
    case 'ready':
      return previewText(landing);
    case 'landed':
      return `Landed ${count(slices.length, 'slice')} on ${into}, now at ${commit.slice(0, 8)}. Nothing was pushed.${rest}`;
    case 'already-landed':
      return left.length > 0
        ? `${into} has that work already.${rest}`
        : `${branch} has nothing left to land on ${into}.`;
    case 'conflict':
      return listed(`The queue's code conflicts with your later commits.`);
    case 'cockpit-conflict':
      return listed(`The queue's updates to the cockpit conflict with your cockpit as it is now.`);
    case 'gates-failed':
      return listed(`The gates do not pass on the queue's work together with your later commits.`);
    case 'uncommitted-conflict':
      return `${listed("Your uncommitted changes conflict with the queue's.")}\nCommit them or move them aside, then land again.`;
  }
}
