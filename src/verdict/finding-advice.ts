import { SEVERITY_RANK } from '../model/finding';
import type { RunFinding } from '../model/run';
import { oneLine, someOf } from '../model/text';

/** The user's word outranks the judge's. */
export function isDisputed({ state, ruling }: RunFinding): boolean {
  return state === 'open' && ruling === 'disagree';
}

/** What to fix first and why, then what to make of the other findings. */
export function fixReason(standing: RunFinding[], all: RunFinding[], landing = 'commit'): string {
  const [first, ...rest] = standing.filter((finding) => !citesNothing(finding)).sort(byUrgency);
  const then = rest.length > 0 ? `, then ${ids(rest)}` : '';
  const lead = first
    ? `Fix ${first.id}${then ? ' first' : ''} (${why(first)})${then} before you ${landing}.`
    : `Look into ${ids(standing)} before you ${landing}.`;
  const asides = [
    ...settledParts(all),
    part(standing.filter(citesNothing), 'cites code that is not there', 'cite code that is not there'),
  ].filter(Boolean);
  return asides.length > 0 ? `${lead} ${asides.join('; ')}.` : lead;
}

export function settledReason(all: RunFinding[]): string {
  return `the reviewer objects, but ${settledParts(all).join(' and ')}`;
}

function why({ title, severity, state, ruling }: RunFinding): string {
  const backing = state === 'accepted' ? ', and you accepted it' : ruling === 'agree' ? ', and the judge agrees' : '';
  return `${severity}${backing}: ${oneLine(title, 90).replace(/\.$/, '')}`;
}

function byUrgency(a: RunFinding, b: RunFinding): number {
  const doubt = (finding: RunFinding) => (finding.state === 'accepted' || finding.ruling === 'agree' ? 0 : 1);
  return doubt(a) - doubt(b) || SEVERITY_RANK[a.severity] - SEVERITY_RANK[b.severity];
}

function citesNothing({ location, state, ruling }: RunFinding): boolean {
  const lost = location === 'missing-file' || location === 'out-of-range' || location === 'quote-not-found';
  return lost && state !== 'accepted' && ruling !== 'agree';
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
  return findings.length === 0 ? '' : `${ids(findings)} ${findings.length === 1 ? one : several}`;
}

function ids(findings: RunFinding[]): string {
  return someOf(
    findings.map(({ id }) => id),
    8,
  );
}
