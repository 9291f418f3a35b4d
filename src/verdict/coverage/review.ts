import { CHECK, failed, notRun, passed } from '../../evidence/checks';
import type { Confinement } from '../../model/agent';
import type { AskedItem } from '../../model/asked-item';
import { labelOf } from '../../model/asked-item';
import { isImageOrFont } from '../../model/file-kinds';
import type { Check, ChecklistItem, Finding, FindingRef } from '../../model/finding';
import type { Subject } from '../../model/subject';
import { count, oneLine, someOf } from '../../model/text';
import type { Coverage } from './coverage';

/** What happened to the working tree during a run. */
export interface TreeMovement {
  files: string[];
  /** A commit, a stash or a switch of branch, in words. */
  history?: string;
  /** Why it could not be measured. */
  unmeasured?: string;
}

export function heldReadOnly(confinement: Confinement, wrote: string[], moved: TreeMovement): Check {
  const name = CHECK.readOnly;
  if (wrote.length > 0) return failed(name, `the agent wrote in the project: ${someOf(wrote)}`);
  if (confinement !== 'none') return passed(name, `the agent was kept read-only (${confinement})`);
  if (moved.unmeasured)
    return notRun(
      name,
      `nothing kept the agent from writing, and we could not check whether the project changed: ${moved.unmeasured}`,
    );
  const changes = [moved.files.length > 0 && someOf(moved.files), moved.history].filter(Boolean).join('; ');
  return changes
    ? failed(name, `nothing kept the agent from writing, and the project changed while it ran: ${changes}`)
    : passed(name, 'nothing kept the agent from writing, but the project is unchanged');
}

export function readTheChange(coverage: Pick<Coverage, 'change' | 'unread' | 'sawAnything' | 'hasBlindSpot'>): Check {
  const name = CHECK.readTheChange;
  const [all, unread] = [coverage.change.files.length, coverage.unread()];
  const share = `read ${all - unread.length} of ${count(all, 'file')}`;
  if (unread.length === 0) return passed(name, share);
  const missed = someOf(unread, MOST_UNREAD_NAMED);
  if (coverage.sawAnything) return notRun(name, `the reviewer ${share}, and missed all or part of ${missed}`);
  return coverage.hasBlindSpot
    ? notRun(
        name,
        `the reviewer's CLI does not show what its commands printed, so we cannot tell whether it read ${missed}`,
      )
    : failed(name, `the reviewer saw none of the change to ${missed}`);
}

const MOST_UNREAD_NAMED = 10;

/** For a review that has no files, such as one of screens. */
export function openedNothing(): Check {
  return failed(CHECK.readTheChange, 'the reviewer never opened the change, or anything else');
}

/** What was left out of a review, but for generated files, images, fonts and what the user has accepted. */
export function unreviewedIn({ leftOut }: Subject): string[] {
  return leftOut.flatMap(({ generated, accepted, path }) => (generated || accepted || isImageOrFont(path) ? [] : path));
}

export function wholeTarget(subject: Subject): Check | undefined {
  const missed = unreviewedIn(subject);
  return missed.length > 0
    ? notRun(CHECK.wholeTarget, `${count(missed.length, 'path')} went unreviewed: ${someOf(missed)}`)
    : undefined;
}

export function findingsRead(unreadFindings: boolean): Check | undefined {
  return unreadFindings
    ? notRun(CHECK.findingsRead, "part of the reviewer's findings could not be read, so read the raw report")
    : undefined;
}

/** `afterAsking` says what came of the request to restate. */
export function nothingLeftOver(leftOver: string[], afterAsking?: string, takenOut: string[] = []): Check {
  // We cannot tell a doubt from a courtesy, so the user sees what went.
  const went =
    takenOut.length > 0 ? ` on a second try (the first report also said "${oneLine(takenOut.join(' '), 300)}")` : '';
  if (leftOver.length === 0) return passed(CHECK.findingsRead, `the report follows the required layout${went}`);
  const text = oneLine(leftOver.join(' '), 160);
  return notRun(
    CHECK.findingsRead,
    [`the reviewer approved, but added text that may be an objection ("${text}")`, afterAsking]
      .filter(Boolean)
      .join(', and '),
  );
}

export function checklistAnswered(asked: AskedItem[], answers: ChecklistItem[]): Check | undefined {
  if (asked.length === 0) return undefined;
  const open = asked.filter(({ id }) => !answers.some((answer) => answer.id === id));
  return open.length === 0
    ? passed(CHECK.checklist, `answered ${count(asked.length, 'checklist item')}`)
    : notRun(
        CHECK.checklist,
        `the reviewer gave no answer on ${someOf(
          open.map((item) => `${item.id} (${labelOf(item)})`),
          20,
        )}`,
      );
}

/** `findings` are a review's own, with those that it carries. */
export function earlierAnswered(asked: number, findings: Finding[], claimedFixed: FindingRef[]): Check {
  const open = findings.filter(({ since }) => since === 'not-rechecked');
  if (open.length === 0) return passed(CHECK.earlierFindings, `answered for ${count(asked, 'earlier finding')}`);
  const isClaimed = ({ earlier }: Finding) =>
    claimedFixed.some(({ run, findingId }) => run === earlier?.run && findingId === earlier.findingId);
  const named = (list: Finding[]) =>
    `${list.length === 1 ? 'finding' : 'findings'} ${someOf(
      list.map(({ id }) => id),
      12,
    )}`;
  const [claimed, omitted] = [open.filter(isClaimed), open.filter((finding) => !isClaimed(finding))];
  const parts = [
    omitted.length > 0 && `${named(omitted)} of an earlier review went unanswered`,
    claimed.length > 0 &&
      `the reviewer calls ${named(claimed)} fixed, but we did not see it read a change to that code`,
  ];
  return notRun(CHECK.earlierFindings, parts.filter(Boolean).join('; '));
}
