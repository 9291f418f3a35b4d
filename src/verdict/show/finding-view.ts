import { backendName } from '../../backends/names';
import type { CheckedCitation } from '../../model/finding';
import { placeOf } from '../../model/finding';
import type { Proof } from '../../model/proof';
import { related } from '../../model/relation';
import type { Run, RunFinding } from '../../model/run';
import { count } from '../../model/text';
import { canApply, isApplied } from '../finding-advice';
import { isSettled } from '../recommend';

export interface FindingView {
  finding: RunFinding;
  /** "src/a.ts:12", or empty. */
  place: string;
  /** There is such a file and line to open. */
  openable: boolean;
  /** Its location status, ruling and state, in a few words each. */
  tags: string[];
  /** Each reviewer's grade and words, in place of the finding's own text, where several raised it. */
  opinions: { who: string; text: string }[];
  /** The judge's reasoning, with its own citation. */
  judgement?: string;
  proof?: Pick<Proof, 'result' | 'summary' | 'command' | 'test' | 'failure' | 'fix'> & { canApply: boolean };
  /** The user turned it down or put it off, so only its title and the reason are shown. */
  folded: boolean;
  replies: { asked: string; answer: string; by: string }[];
}

const SINCE = { 'still-there': 'still there', 'not-rechecked': 'not re-checked', new: 'new' };

export function findingView(finding: RunFinding, run: Run): FindingView {
  const { state, stateReason, since, raisedBy, rule } = finding;
  const replies = run.children.filter(({ replyTo }) => replyTo?.findingId === finding.id);
  const tags = [
    locationNote(finding),
    finding.file && !finding.inDiff && finding.location !== 'missing-file' && run.subject?.files.length
      ? 'outside the change'
      : '',
    proofNote(finding),
    isApplied(finding) ? 'applied' : '',
    rulingNote(finding),
    rule ? `breaks ${rule}` : '',
    related(run, 'opinion').length > 0 ? `raised by ${raisedBy.map(backendName).join(' and ')}` : '',
    since ? SINCE[since] : '',
    state === 'open' ? '' : `${state}${stateReason ? `: ${stateReason}` : ''}`,
  ];
  return {
    finding,
    place: placeOf(finding),
    openable: finding.file !== undefined && finding.location !== 'missing-file',
    tags: tags.filter(Boolean),
    opinions: (finding.opinions ?? []).map(({ by, severity, title, body, failureCase }) => ({
      who: `${backendName(by)}, ${severity}`,
      text: [title, body, failureCase && `Failure case: ${failureCase}`].filter(Boolean).join('\n'),
    })),
    judgement: judgementNote(finding),
    proof: finding.proofDetails && { ...finding.proofDetails, canApply: canApply(finding) },
    folded: state === 'dismissed' || state === 'deferred',
    replies: [
      ...(finding.earlierReplies ?? []).map((reply) => ({ ...reply, by: backendName(reply.by) })),
      ...replies.map((reply) => ({ asked: reply.replyTo?.text ?? '', ...replyOf(reply) })),
    ],
  };
}

/** Why there is no answer is ours to say, and must not pass for the reviewer's words. */
function replyOf({ outcome, sections, reason, backend }: Run): { answer: string; by: string } {
  const name = backendName(backend ?? '');
  if (outcome === 'reported' && sections?.answer) return { answer: sections.answer, by: name };
  return {
    answer: outcome === 'running' ? `Waiting for ${name}.` : `${name} did not answer. ${reason}`,
    by: 'Cockpit',
  };
}

/** A matching quote shows that the place is real, never that the finding is right. */
function locationNote({ location, citedLine, fileLines, oldSide }: CheckedCitation): string {
  const words = {
    matches: 'location checked',
    exists: 'line exists, no quote',
    moved: citedLine ? `moved from line ${citedLine}` : 'found by its quote',
    'quote-not-found': 'quote not found',
    'out-of-range': fileLines === undefined ? 'past the end of the file' : `file has ${count(fileLines, 'line')}`,
    'missing-file': 'no such file',
    none: 'no location',
  };
  return `${words[location]}${oldSide ? ', in deleted code' : ''}`;
}

/** What there is to read of a proof, each part under its label. */
export function proofParts(proof: FindingView['proof']): [label: string, text: string][] {
  const parts = { Command: proof?.command, Test: proof?.test, Failure: proof?.failure, Fix: proof?.fix };
  return Object.entries(parts).flatMap(([label, text]) => (text ? [[label, text]] : []));
}

function proofNote({ proof, proofDetails, proving }: RunFinding): string {
  if (proving) return 'being proved';
  return proof?.replace('-', ' ') ?? (proofDetails ? 'its proof needs your approval' : '');
}

function rulingNote({ ruling, judgement, proof }: RunFinding): string {
  if (proof === 'reproduced' && !ruling) return '';
  return ruling ? `${ruling}${judgement?.byAuthor ? " (the author's ruling)" : ''}` : 'not judged';
}

function judgementNote({ judgement }: RunFinding): string | undefined {
  if (!judgement) return undefined;
  const { by, reason, evidence, unsupported } = judgement;
  const cited = evidence?.file ? ` (${placeOf(evidence)}, ${locationNote(evidence)})` : '';
  const caveat = unsupported
    ? ' The judge disagreed without quoting code that we could find, which counts as unsure.'
    : '';
  return `${backendName(by)}: ${reason}${cited}${caveat}`;
}

/** Nobody has accepted it, put it aside or refuted it yet. */
export function awaitsTriage(finding: RunFinding): boolean {
  return finding.state === 'open' && !isSettled(finding);
}

/** "18 of 25 findings left" */
export function triageProgress({ findings }: Pick<Run, 'findings'>): string {
  return findings.length > 0
    ? `${findings.filter(awaitsTriage).length} of ${count(findings.length, 'finding')} left`
    : '';
}

/** "accepted · cart.js:12": short enough to stand before the title in a narrow list. */
export function findingSummary(finding: RunFinding): string {
  const work = finding.proving ? 'being proved' : isApplied(finding) && !isSettled(finding) ? 'applied' : undefined;
  const standing = work ?? (finding.state === 'open' && isSettled(finding) ? 'disputed' : finding.state);
  return [standing, placeOf({ ...finding, file: finding.file?.split('/').at(-1) })].filter(Boolean).join(' · ');
}
