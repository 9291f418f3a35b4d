// The checks of a writer's turn, in the order in which a verdict shows them. The gates and the experiments follow.

import type { AnsweredRequirement } from '../model/asked-item';
import type { Check } from '../model/finding';
import { type FileChange, isAgents } from '../model/record';
import { CHECK } from './checks';
import type { Classifier } from './classifier';
import { gatesIntact, type ReadSide } from './gates-intact';
import { ignoredFilesKept } from './ignored-files';
import { changedSomething, nothingLeftInExchange, noUnaskedCommit, requirementsMet } from './writing';

/** What was measured of a turn. */
export interface Turn {
  /** Its writer says that the job is finished. */
  done: boolean;
  /** All that changed, but for what an install made. `work` would be committed, and `covered` adds what it builds on. */
  changes: FileChange[];
  work: FileChange[];
  covered: FileChange[];
  read: ReadSide;
  kindOf: Classifier;
  gates: string[];
  requirements: AnsweredRequirement[];
  paths: { checks: Check[]; unstated: unknown[] };
  /** How HEAD, the branch or the stash moved, and the checks of the turn before, if a commit of that one still stands. */
  historyMoved?: string;
  earlier?: Check[];
  exchange: { folder: string; strays: string[] };
  /** The checks that only the place where it ran can make: of its packages, ignored files and conflicts. */
  ofItsPlace: (Check | undefined)[];
}

type Found = Check | false | undefined;

const TURN_CHECKS: ((turn: Turn) => Found | Found[] | Promise<Found>)[] = [
  ({ done, work }) => done && changedSomething(work),
  ({ work, paths }) => (work.length + paths.unstated.length > 0 ? paths.checks : []),
  ({ work, covered, gates, read, kindOf, ofItsPlace }) =>
    work.length > 0 &&
    !ofItsPlace.some((check) => check?.name === CHECK.gatesIntact) &&
    gatesIntact(covered.filter(isAgents), gates, read, kindOf),
  ({ requirements }) => requirementsMet(requirements),
  ({ changes }) => ignoredFilesKept(changes),
  ({ ofItsPlace }) => ofItsPlace,
  ({ done, historyMoved, earlier }) =>
    earlier?.find(({ name, result }) => name === CHECK.noCommit && result === 'failed') ??
    ((done || Boolean(historyMoved)) && noUnaskedCommit(historyMoved)),
  ({ exchange }) => nothingLeftInExchange(exchange.folder, exchange.strays),
];

export async function checksOf(turn: Turn): Promise<Check[]> {
  const found = await Promise.all(TURN_CHECKS.map((check) => check(turn)));
  return found.flat().flatMap((check) => check || []);
}
