// What a writer built, assumed and left undone, put together from the reports of a slice's turns.

import { isLockfile, isTest } from '../../model/file-kinds';
import type { WritersWord } from '../../model/run';
import { oneLine } from '../../model/text';
import { parseReport } from './parse';

export interface Turn {
  report: string;
  /** The user asked for it, having seen what the turns before it left undone. */
  byUser: boolean;
  /** It only fitted the work to a branch that had moved, so it does not say what was built. */
  refits?: boolean;
}

const LONGEST_ITEM = 1000;
const LONGEST_SUMMARY = 600;
const OF_FILES = /^(?:\**`[^`]+`\**(?:, )?)+ ?(?:[:—–]|- )|^\S+\.\w+: /;
const NOT_REPEATED = ' (said before a round of fixes, and not since)';

/**
 * Assumptions add up. What is left undone stands until a turn that the user asked for lists it no more: a round of
 * ours is about something else, and may just forget it. What a blocked turn left is the job, which the next takes up.
 */
export function wordOverTurns(turns: Turn[]): WritersWord {
  const tidy = (items: string[] = []) => items.map((item) => oneLine(item, LONGEST_ITEM));
  let [built, left, unrepeated, assumptions]: [string[], string[], string[], string[]] = [[], [], [], []];
  let [wasDone, isAsked] = [true, false];
  for (const { report, byUser, refits } of turns) {
    const { verdict, account, listed, done } = parseReport(report);
    const listsLeft = listed.includes('left');
    isAsked ||= byUser;
    if (!verdict) continue;
    assumptions = [...assumptions, ...tidy(account?.assumptions)];
    // A writer that stops to ask has not replaced what it built before.
    if (done.length > 0 && !refits && (verdict.decision !== 'BLOCKED' || built.length === 0)) built = done;
    if (listsLeft || !wasDone) {
      unrepeated = isAsked && listsLeft ? [] : [...unrepeated, ...(wasDone ? left : [])];
      left = tidy(account?.left);
    }
    [wasDone, isAsked] = [verdict.decision !== 'BLOCKED' || !listsLeft, false];
  }
  const forgotten = distinct([...left, ...unrepeated]).slice(distinct(left).length);
  return {
    summary: oneLine(distinct(aboutTheProduct(built).map(sentenceOf)).join(' '), LONGEST_SUMMARY),
    leftUndone: [...distinct(left), ...forgotten.map((item) => item + NOT_REPEATED)],
    assumptions: distinct(assumptions),
  };
}

/** A writer's opening sentence, or else its files. Its tests and lockfiles say what was built only where there is nothing else. */
function aboutTheProduct(entries: string[]): string[] {
  const [opening = '', ...rest] = entries;
  if (!OF_FILES.test(opening) && rest.length > 0 && rest.every((entry) => OF_FILES.test(entry))) return [opening];
  const own = entries.filter((entry) => {
    const path = /^[*`]*([^\s`*:]+)/.exec(entry)?.[1] ?? '';
    return !isTest(path) && !isLockfile(path);
  });
  return own.length > 0 ? own : entries;
}

/** An entry under DONE, without the file that it starts with. */
function sentenceOf(entry: string): string {
  const said = entry.replace(OF_FILES, '').trim();
  // A name from the code keeps its case.
  const sentence = said.replace(/^\p{Ll}(?=[\p{Ll}'’-]*(?:[\s,]|\.?$))/u, (letter) => letter.toUpperCase());
  return said && `${sentence}${/[.!?]$/.test(said) ? '' : '.'}`;
}

function distinct(items: string[]): string[] {
  const keys = items.map((item) => item.toLowerCase().replace(/\.$/, ''));
  return items.filter((item, at) => item && keys.indexOf(keys[at] ?? '') === at);
}
