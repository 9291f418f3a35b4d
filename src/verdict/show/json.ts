import type { Finding, FixedFinding } from '../../model/finding';
import type { PublicClaim, PublicFinding, PublicRun, PublicSlice } from '../../model/public-run';
import type { QueuedSlice } from '../../model/queue';
import type { Run, RunFinding, WritersWord } from '../../model/run';

const SAID = ['summary', 'leftUndone', 'assumptions'] as const;

/** A run as callers get it. Only what is named here leaves, so the record is free to change. */
export function publicRun(run: Run): PublicRun {
  const { failure, verdict, sections, subject, queue } = run;
  return {
    ...only(run, 'version', 'id', 'role', 'asked', 'startedAt', 'endedAt', 'relation', 'stage', 'outcome'),
    ...only(run, 'backend', 'effort', 'confinement', 'sameVendor', 'sessionId', 'usage'),
    model: run.model ?? (run.backend ? 'default' : undefined),
    ...only(run, 'recommendation', 'reason', 'stale', 'staleFiles', 'briefPath', 'reportPath'),
    failure: failure && only(failure, 'message', 'resetsAt'),
    verdict: verdict && only(verdict, 'line', 'decision'),
    sections: sections && only(sections, 'answer', 'unverified', 'checklist'),
    findings: run.findings.map(publicFinding),
    checks: run.checks.map((check) => only(check, 'name', 'result', 'detail', 'files')),
    gates: run.gates?.map((gate) => only(gate, 'command', 'result', 'detail', 'logPath', 'output', 'claimed')),
    mutants: run.mutants?.map((mutant) => only(mutant, 'file', 'line', 'change', 'result')),

    ...only(run, 'unread', 'joint', 'openElsewhere'),
    subject: subject && {
      target: subject.target,
      files: subject.files.map((file) => only(file, 'path', 'status')),
      leftOut: subject.leftOut.map((file) => only(file, 'path', 'reason', 'generated')),
    },
    gone: run.gone?.map(fixedClaim),
    reopened: run.reopened?.map(fixedClaim),

    ...only(run, 'changedFiles', 'prompt', 'continues', 'rounds', 'unstated', 'refusedCommands', ...SAID),
    changes: run.changes?.map((change) => only(change, 'path', 'status', 'by', 'ignored', 'byGate', 'claimed')),
    screens: run.pictures?.screens,
    requirements: run.requirements?.map((each) => only(each, 'id', 'text', 'answer', 'note')),

    branch: run.branch,
    slices: run.slices?.map((slice) =>
      publicSlice(
        slice,
        run.children.find(({ id }) => id === slice.runId),
      ),
    ),
    landed: run.landed?.filter(({ isLeftOut }) => !isLeftOut).map((slice) => only(slice, 'prompt', 'into', 'commit')),
    queue: queue && only(queue, 'stopped', 'strays'),
    children: run.children.map(publicRun),
  };
}

export function publicFinding(finding: RunFinding): PublicFinding {
  const { judgement, proofDetails } = finding;
  return {
    ...claimOf(finding),
    ...only(finding, 'since', 'ruling', 'proof', 'applied', 'state', 'stateReason'),
    judgement: judgement && only(judgement, 'by', 'reason', 'unsupported'),
    proofDetails: proofDetails && only(proofDetails, 'summary', 'command', 'test', 'fix', 'failure', 'appliedIn'),
  };
}

export function publicSlice(slice: QueuedSlice & Partial<WritersWord>, turn?: Run): PublicSlice {
  return {
    screens: turn?.pictures?.screens ?? [],
    ...only(slice, 'prompt', 'title', 'needs', 'stage', 'result', 'reason', 'runId', 'question', 'toAllow', ...SAID),
    ...only(
      slice,
      'paused',
      'dropped',
      'checkout',
      'base',
      'workCommit',
      'tip',
      'logFile',
      'tokens',
      'tokensUnknown',
      'milliseconds',
    ),
  };
}

function fixedClaim(finding: FixedFinding) {
  return { ...claimOf(finding), ...only(finding, 'run', 'fixedBy') };
}

function claimOf(finding: Finding): PublicClaim {
  return {
    ...only(finding, 'id', 'title', 'body', 'severity', 'failureCase', 'raisedBy', 'rule'),
    ...only(finding, 'file', 'line', 'endLine', 'quote', 'inDiff', 'location'),
  };
}

function only<Whole, Key extends keyof Whole>(whole: Whole, ...keys: Key[]): Pick<Whole, Key> {
  return Object.fromEntries(keys.map((key) => [key, whole[key]])) as Pick<Whole, Key>;
}
