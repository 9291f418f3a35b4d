import { done } from '../support/reports.mjs';
// What the stand-in agents do and say, as steps of ../support/stand-in.ts.

export const CODE = 'lock();\nwrite(data);\nunlock();\nstartTimer();\nclearTimer();\nretry(forever);\n';

const finding = (title, line, severity) =>
  `[${severity}] ${title}\n   Location: src/a.js:${line}\n   Quote: \`${CODE.split('\n')[line - 1]}\`\n   Failure case: It breaks.`;

export const RACE = finding('The lock is released before the write ends', 3, 'high');
export const TIMER = finding('The timer is never cleared', 4, 'high');
export const DATA = finding('Empty data is written', 2, 'medium');
export const RETRY = finding('Retries have no limit', 6, 'low');

export const builds = (content = 'let a = 2;\n') => [{ write: 'src/a.js', content }, done()];

export function reviews(...findings) {
  const list = findings.map((each, at) => `${at + 1}. ${each}`).join('\n') || 'none';
  return [
    { read: '$EXCHANGE/changes.diff' },
    { report: `VERDICT: ${findings.length > 0 ? 'NO-GO' : 'GO'}\n\nFINDINGS\n${list}\n\nUNVERIFIED\nnone\n` },
  ];
}

export const GUIDANCE =
  '- Keep it small: https://docs.anthropic.com/a (2026-01-02)\n- Test it: https://openai.com/b, May 2026';

const event = (fields) => ({ stdout: `${JSON.stringify(fields)}\n` });
const LIMIT = "You've hit your usage limit.";

/** Claude's limit has long lifted, so that no later day has to wait for it. */
export const HITS_LIMIT = {
  claude: [
    event({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1767225600 } }),
    event({ type: 'result', subtype: 'success', is_error: true, api_error_status: 429, result: LIMIT }),
    { exit: 1 },
  ],
  codex: [event({ type: 'turn.failed', error: { message: LIMIT } }), { exit: 1 }],
};
