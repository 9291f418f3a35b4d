import type { Confinement } from '../../model/agent';
import type { Check, Finding } from '../../model/finding';
import type { Subject } from '../../model/subject';
import { count, someOf } from '../../model/text';
import type { Activity } from './activity';
import { CHECK, failed, notRun, passed } from './names';

/** What happened to the working tree during a run. */
export interface TreeMovement {
  files: string[];
  /** A commit, a stash or a switch of branch, in words. */
  history?: string;
  /** Why it could not be measured. */
  unmeasured?: string;
}

export function readTheChange(activity: Pick<Activity, 'openedChange' | 'didAnything'>, findings: Finding[]): Check {
  const name = CHECK.readTheChange;
  if (activity.openedChange) return passed(name, 'read the change');
  const quoted = findings.some(({ location, inDiff }) => inDiff && (location === 'matches' || location === 'moved'));
  if (quoted) return passed(name, 'read the change (its quotes match)');
  if (!activity.didAnything) return failed(name, 'it never opened the change, or anything else');
  return notRun(name, 'it used tools, but we did not see it open the change');
}

export function heldReadOnly(confinement: Confinement, wrote: string[], moved: TreeMovement): Check {
  const name = CHECK.readOnly;
  if (wrote.length > 0) return failed(name, `it wrote in the project: ${someOf(wrote)}`);
  if (confinement !== 'none') return passed(name, `held read-only (${confinement})`);
  if (moved.unmeasured) return notRun(name, `not confined, and the tree could not be measured: ${moved.unmeasured}`);
  const changes = [moved.files.length > 0 && someOf(moved.files), moved.history].filter(Boolean).join('; ');
  return changes
    ? failed(name, `not confined, and the project changed while it ran: ${changes}`)
    : passed(name, 'not confined, but the tree is unchanged');
}

/** Left out when everything but generated files was reviewed. */
export function wholeTarget({ leftOut }: Subject): Check | undefined {
  const missed = leftOut.filter(({ generated }) => !generated).map(({ path }) => path);
  return missed.length > 0
    ? notRun(CHECK.wholeTarget, `${count(missed.length, 'path')} went unreviewed: ${someOf(missed)}`)
    : undefined;
}

export function findingsRead(unreadFindings: boolean): Check | undefined {
  return unreadFindings
    ? notRun(CHECK.findingsRead, 'part of its findings could not be read; open the raw report')
    : undefined;
}
