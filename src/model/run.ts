import * as v from 'valibot';
import { AGENT_EVENT } from './agent';
import type { CheckedCitation, Finding, FindingRef, FindingState, FixedFinding, Ruling } from './finding';
import type { LandedSlice } from './landing';
import type { Proof, ProofResult } from './proof';
import type { QueuedSlice } from './queue';
import type { RunRecord } from './record';
import type { Infer } from './schema';
import { optionalText, text } from './schema';

export type Recommendation = 'ship' | 'fix' | 'decide' | 'read' | 'unverified';

export interface RunFinding extends Finding {
  state: FindingState;
  stateReason?: string;
  dismissalId?: string;
  ruling?: Ruling['ruling'];
  judgement?: { by: string; byAuthor: boolean; reason: string; evidence?: CheckedCitation; unsupported?: boolean };
  proof?: ProofResult;
  /** With no `proof`, its command waits for the user's yes. */
  proofDetails?: Proof;
  /** For one that was reproduced: its test and its fix are in the project now. */
  applied?: boolean;
  /** A proof of it is under way. */
  proving?: boolean;
  /** What was asked about it, and answered, in earlier reviews. */
  earlierReplies?: { asked: string; answer: string; by: string }[];
}

/** What a writer says of its work, over all the turns of a slice. */
export interface WritersWord {
  summary: string;
  leftUndone: string[];
  assumptions: string[];
}

/** A run as every front end sees it. */
export interface Run
  extends Omit<RunRecord, 'findings' | 'runner' | 'written' | 'gatedTree' | 'exchanges' | 'frozenIn' | 'slices'>,
    Partial<WritersWord> {
  slices?: (QueuedSlice & WritersWord)[];
  findings: RunFinding[];
  children: Run[];
  reportPath?: string;
  briefPath?: string;
  stale: boolean;
  staleFiles: string[];
  recommendation: Recommendation | null;
  reason: string;
  /** For `decide`: what the reason lists. */
  doubts?: string[];
  /** What it found fixed, and is open again. These are left out of `gone`. */
  reopened?: FixedFinding[];
  /** For one that would ship: the checkout's open findings that other runs hold. */
  openElsewhere?: (FindingRef & Pick<Finding, 'file'>)[];
  /** For one that would ship: none of its files has anything left to commit. */
  isCommitted?: boolean;
  /** For one that ships: its session has been closed. */
  isClosed?: boolean;
  /** For a gate run: the findings of the session's audit that still stand. */
  stillStanding?: { run: string; findings: string[] };
  /** For a queue: the slices that have reached a branch of the user's. */
  landed?: LandedSlice[];
  /** For the latest turn of a queue's slice, while the user can still add to it. */
  waitsAs?: 'parked' | 'shipped';
  /** For one of several opinions: what they come to together. */
  joint?: Pick<Run, 'id' | 'recommendation' | 'reason'>;
}

/** One line of a run's live log. A `stage` event announces a step. */
export const LOG_EVENT = v.intersect([
  v.variant('type', [AGENT_EVENT, v.object({ type: v.literal('stage'), text })]),
  v.object({
    at: v.number(),
    run: text,
    /** Who acts, when several agents run side by side. */
    by: optionalText,
  }),
]);
export type LogEvent = Infer<typeof LOG_EVENT>;
