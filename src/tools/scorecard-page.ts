import { backendName } from '../backends/names';
import type { Document } from '../model/document';
import { duration, localTime } from '../model/time';
import type { BackendScore, Measure, Scorecard } from './scorecard';

export function scorecardDocument({ since, backends }: Scorecard): Document {
  const title = 'Scorecard';
  if (!since || backends.length === 0) {
    const empty = 'No agent has finished a run in this project yet. Ask for a second opinion, and it will count here.';
    return { title, sections: [{ blocks: [empty] }] };
  }
  return {
    title,
    sections: [
      {
        blocks: [`This project's runs since ${localTime(since)}. These figures do not affect which backend is chosen.`],
      },
      {
        heading: 'Runs',
        blocks: [
          {
            columns: ['Backend', 'Runs', 'Reported', 'Time', 'Tokens in', 'Tokens out', 'Cost'],
            rows: backends.map(work),
          },
          'Judges, audits and replies count as runs. Tokens and cost are as each CLI reports them.',
        ],
      },
      {
        heading: 'Findings',
        blocks: [
          {
            columns: ['Backend', 'Raised', 'Reproduced', 'Accepted', 'Dismissed', 'Deferred', 'Open', 'Share accepted'],
            rows: backends.map(findings),
          },
          'The percentage counts only the findings that you accepted or dismissed. A fixed finding counts as accepted. One that several reviewers raised counts for each.',
        ],
      },
    ],
  };
}

function work({ backend, runs, reported, milliseconds, inputTokens, outputTokens, costUsd }: BackendScore): string[] {
  const shown = (measure: Measure, format: (total: number) => string) =>
    measure
      ? format(measure.total) + (measure.runs < runs ? ` (${measure.runs} of ${runs} runs)` : '')
      : 'not reported';
  const tokens = (total: number) => total.toLocaleString('en-US');
  return [
    backendName(backend),
    String(runs),
    String(reported),
    shown(milliseconds, duration),
    shown(inputTokens, tokens),
    shown(outputTokens, tokens),
    shown(costUsd, (total) => (total < 0.01 ? 'under $0.01' : `$${total.toFixed(2)}`)),
  ];
}

function findings({ backend, findings, acceptedShare }: BackendScore): string[] {
  const { raised, reproduced, accepted, dismissed, deferred, open } = findings;
  const share =
    acceptedShare === null
      ? 'none decided'
      : `${Math.round(acceptedShare * 100)}% (${accepted} of ${accepted + dismissed})`;
  return [backendName(backend), ...[raised, reproduced, accepted, dismissed, deferred, open].map(String), share];
}
