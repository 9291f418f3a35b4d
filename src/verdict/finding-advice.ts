import { SEVERITY_RANK } from '../model/finding';
import type { RunFinding } from '../model/run';
import { oneLine, someOf } from '../model/text';

const LONGEST_TITLE = 300;

/** The user's word outranks the judge's, and so does a test that we have seen fail. */
export function isDisputed({ state, ruling, proof }: RunFinding): boolean {
  return state === 'open' && ruling === 'disagree' && proof !== 'reproduced';
}

/** It has not been put aside or reproduced, and no proof of it is under way. A disputed one is worth proving too. */
export function canProve({ state, proof, proving }: RunFinding): boolean {
  return (state === 'open' || state === 'accepted') && proof !== 'reproduced' && !proving;
}

/** Its test and its fix are in the project. */
export function isApplied({ applied, proofDetails }: RunFinding): boolean {
  return Boolean(applied || proofDetails?.appliedIn);
}

/** Once applied it is offered again only if its fix is taken out, as by an undo. */
export function canApply(finding: RunFinding): boolean {
  const { state, proof } = finding;
  return (state === 'open' || state === 'accepted') && proof === 'reproduced' && !isApplied(finding);
}

/** What to fix first and why, then what to make of the other findings. */
export function fixReason(standing: RunFinding[], all: RunFinding[], landing = 'commit'): string {
  const [applied, waiting] = [standing.filter(isApplied), standing.filter((finding) => !isApplied(finding))];
  const done = part(applied, 'has its fix applied', 'have their fixes applied');
  if (waiting.length === 0) return `${sentence(done)} Review again before you ${landing}.`;
  const [first, ...rest] = waiting.filter((finding) => !citesNothing(finding)).sort(byUrgency);
  const lead = first
    ? `${why(first)} ${rest.length > 0 ? `Fix it, and then ${named(rest)},` : 'Fix it'} before you ${landing}.`
    : `Look into ${named(waiting)} before you ${landing}.`;
  const asides = [
    done,
    ...settledParts(all),
    part(standing.filter(citesNothing), 'cites code that is not there', 'cite code that is not there'),
  ].filter(Boolean);
  return [lead, ...asides.map(sentence)].join(' ');
}

export function settledReason(all: RunFinding[]): string {
  return `the reviewer objects, but ${settledParts(all).join(' and ')}`;
}

function why({ id, title, severity, state, ruling, proof }: RunFinding): string {
  const backing = state === 'accepted' ? ', and you accepted it' : ruling === 'agree' ? ', and the judge agrees' : '';
  const weight = `${severity}${proof === 'reproduced' ? ', and reproduced' : backing}`;
  return `Finding ${id} (${weight}): ${oneLine(title, LONGEST_TITLE)
    .replace(/[.:]?$/, '.')
    .replace(/([?!…])\.$/, '$1')}`;
}

function byUrgency(a: RunFinding, b: RunFinding): number {
  const doubt = (finding: RunFinding) =>
    finding.proof === 'reproduced' ? -1 : finding.state === 'accepted' || finding.ruling === 'agree' ? 0 : 1;
  return doubt(a) - doubt(b) || SEVERITY_RANK[a.severity] - SEVERITY_RANK[b.severity];
}

function citesNothing({ location, state, ruling, proof }: RunFinding): boolean {
  const lost = location === 'missing-file' || location === 'out-of-range' || location === 'quote-not-found';
  return lost && state !== 'accepted' && ruling !== 'agree' && proof !== 'reproduced';
}

function settledParts(all: RunFinding[]): string[] {
  const groups: [string, RunFinding[]][] = [
    ['disputed', all.filter((finding) => isDisputed(finding))],
    ['dismissed', all.filter(({ state }) => state === 'dismissed')],
    ['deferred', all.filter(({ state }) => state === 'deferred')],
  ];
  return groups.map(([word, findings]) => part(findings, `is ${word}`, `are ${word}`)).filter(Boolean);
}

function part(findings: RunFinding[], one: string, several: string): string {
  return findings.length === 0 ? '' : `${named(findings)} ${findings.length === 1 ? one : several}`;
}

function named(findings: RunFinding[]): string {
  const ids = findings.map(({ id }) => id);
  return `${ids.length === 1 ? 'finding' : 'findings'} ${someOf(ids, 8)}`;
}

function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
}
