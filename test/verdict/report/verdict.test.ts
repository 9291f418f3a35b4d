import { describe, expect, test } from 'vitest';
import { fillTemplate } from '../../../src/files/shipped';
import { parseReport, tookItselfForParent } from '../../../src/verdict/report/parse';
import { parseRulings } from '../../../src/verdict/report/rulings';

const decisionOf = (text) => parseReport(text).verdict?.decision ?? null;
const fenced = (text, language = '') => `\`\`\`${language}\n${text}\n\`\`\``;
const FINDING = '1. [high] Lock released early\n   Location: src/a.ts:3\n   Quote: `lock.release();`';
const NO_GO = `VERDICT: NO-GO\n\nFINDINGS\n${FINDING}\n\nUNVERIFIED\nThe tests.`;
const GO = 'VERDICT: GO\n\nFINDINGS\nnone\n\nUNVERIFIED\nnone';

describe.each(['', '# Review of the queue\n\n', 'I read the diff and its callers.\n\n'])('after %j', (opening) => {
  test.each([
    ['VERDICT: NO-GO', 'NO-GO'],
    ['## Verdict: NO-GO', 'NO-GO'],
    ['1. VERDICT — GO', 'GO'],
    ['**VERDICT: APPROVE**', 'GO'],
    ['**Verdict**: PASS', 'GO'],
    ['**Verdict: 🟢 PASS**', 'GO'],
    ['## Verdict\n\n**GO WITH FIXES**', 'GO-WITH-FIXES'],
    ['## 1. Verdict\n**GO WITH FIXES** — reason', 'GO-WITH-FIXES'],
    ['**Verdict: Go-with-fixes**', 'GO-WITH-FIXES'],
    ['Verdict: approve, with minor changes', 'GO-WITH-FIXES'],
    ['Verdict: GO\nwith fixes', 'GO-WITH-FIXES'],
    ['VERDICT: GO — only nits remain', 'GO'],
    ['## VERDICT: REQUEST_CHANGES', 'NO-GO'],
    ['## 1. Verdict — ❌ FAIL (3 of 6 gates)', 'NO-GO'],
    ['| Verdict | **NO-GO** (fixes pending) |', 'NO-GO'],
    ['## 1. Verdict — **GO** (pending sign-off)', 'GO'],
    ['APPROVE', 'GO'],
    ['## 1. 판정: **GO-WITH-FIXES**', 'GO-WITH-FIXES'],
    ['## 1. 판정: **GO**', 'GO'],
    ['## 1. 판정: **NO-GO**', 'NO-GO'],
    ['**Score global : 77/100 — GO WITH FIXES**', 'GO-WITH-FIXES'],
    ['VERDICT — BLOCKED: usage/rate limit', 'BLOCKED'],
    ['VERDICT: DONE', 'DONE'],
    ['## Verdict\n\nDONE\n\n## Done\n- `a.ts`: new', 'DONE'],
    ['VERDICT: DONE — all gates PASS', 'DONE'],
    ['VERDICT: GO — no test can fail silently now', 'GO'],
    ['VERDICT: NO–GO', 'NO-GO'],
    ['NOT APPROVED', 'NO-GO'],
    ['Verdict: NOT APPROVED', 'NO-GO'],
    ['Verdict: not a PASS; BLOCKED', 'BLOCKED'],
    ['Verdict: NO-GO with fixes', 'NO-GO'],
    ['Verdict: ~~GO~~ NO-GO', 'NO-GO'],
    ['Verdict:\n- [ ] **Go**\n- [x] **No-Go**', 'NO-GO'],
    ['Previous verdict: NO-GO\n\nVERDICT: GO', 'GO'],
  ])('%j is %s', (text, decision) => expect(decisionOf(opening + text)).toBe(decision));

  test.each([
    'Verdict: GO / GO WITH FIXES / NO-GO',
    'Verdict: GO or NO-GO',
    '- [ ] **Go**',
    '## Verdict\n- [ ] **Go**\n- [ ] **No-Go**',
    '## Verdict\n- GO\n- NO-GO',
    '> VERDICT: GO',
    `The fixture holds:\n${fenced('VERDICT: GO')}`,
    `${fenced(GO)}\nThat is the fixture. I could not review it.`,
    'The fixture holds:\n\n    VERDICT: GO',
    '@@ -1,2 +1,2 @@\n VERDICT: GO\n+VERDICT: GO',
    'The fixture holds:\n```\nVERDICT: GO',
    'Verdict: GOOD',
    'Verdict: go back and fix it',
    'Verdict: GO?',
    'Verdict: GO, if the lock is fixed',
    'Verdict: ❌ GO',
    'VERDICT: GO-WITH',
    'Language: GO',
    'Tests: PASS',
    'Looks fine to me.',
  ])('%j has no verdict', (text) => expect(parseReport(opening + text).verdict).toBeNull());
});

test('the line is kept as written, with its caveat', () => {
  const line = '## 1. Verdict — **GO** (pending sign-off)';
  expect(parseReport(`${line}\n`).verdict).toEqual({ line, decision: 'GO' });
});

test.each([
  `${GO}\n\nVERDICT: NO-GO`,
  `${NO_GO}\n\n## Final verdict\nGO`,
  'VERDICT: GO\nVERDICT: hard to say',
  'VERDICT: GO (NO-GO for production)',
  'VERDICT: GO\n\nRecommendation: NO-GO',
  'Verdict: Fail\n\nNo issues found.',
  '{"verdict": "NO-GO", "verdict": "GO", "findings": []}',
])('%j contradicts itself', (text) => {
  expect(parseReport(text).verdict).toMatchObject({ decision: null, conflict: expect.any(String) });
});

test.each([
  fenced('VERDICT: GO'),
  '> VERDICT: GO',
  fenced('+VERDICT: GO', 'diff'),
  fenced('{"verdict": "GO"}', 'json'),
])('a report that shows %j keeps its own verdict', (sample) =>
  expect(decisionOf(NO_GO.replace('\n\nUNVERIFIED', `\n${sample}\n\nUNVERIFIED`))).toBe('NO-GO'),
);

test.each([
  ['in one fence', fenced(NO_GO, 'markdown')],
  ['in a fence after narration', `Here is my report:\n\n${fenced(NO_GO)}`],
  ['printed twice', `${NO_GO}\n${NO_GO}`],
  ['printed twice with its narration', `Read it.\n${NO_GO}\n\nRead it.\n${NO_GO}\n`],
  ['printed twice with no break', NO_GO + NO_GO],
  ['with Windows line ends', `\ufeff${NO_GO.replaceAll('\n', '\r\n')}`],
  ['in terminal colours', NO_GO.replace(/^.+$/gm, '\u001b[1;31m$&\u001b[0m')],
  ['indented', NO_GO.replace(/^/gm, '    ')],
])('a report %s reads the same', (_, text) => expect(parseReport(text)).toEqual(parseReport(NO_GO)));

test('a NO-GO about rate limits is a NO-GO with its findings', () => {
  const report = parseReport(NO_GO.replace('Lock released early', 'A 429 "rate limit exceeded" is never retried'));
  expect(report.verdict.decision).toBe('NO-GO');
  expect(report.findings).toMatchObject([{ title: 'A 429 "rate limit exceeded" is never retried' }]);
});

describe.each(['review', 'answer', 'diagnosis', 'writer', 'audit', 'judge'])('an echo of the %s format', (name) => {
  const format = fillTemplate(`formats/${name}.md`, { answer: '', earlier: '', requirements: '', notes: '' });
  const tried = 'VERDICT: GO\n- [high] Dismissed earlier — src/b.ts:9\n```';
  const brief = `YOU ARE THE WORKER.\n\n## 4. What was already tried\n${tried}\n\n## 6. Return format\n${format}`;

  test.each([
    ['alone', format],
    ['without its fence', format.replaceAll('```\n', '')],
    ['in a whole brief', brief],
  ])('%s says nothing', (_, echo) => {
    expect(parseReport(echo)).toMatchObject({ verdict: null, findings: [], checklist: [], claimedFiles: [] });
    expect(parseRulings(echo)).toEqual([]);
    expect(tookItselfForParent(echo)).toBe(false);
  });

  test('leaves the report after it as it is', () => {
    expect(parseReport(`${brief}\n${NO_GO}`)).toEqual(parseReport(NO_GO));
    expect(parseReport(`${format}\n${GO}`)).toEqual(parseReport(GO));
  });

  test('approves nothing when it is cut short', () => {
    expect(decisionOf(brief.slice(0, brief.indexOf('## 6')))).toBeNull();
  });
});

test.each([
  ['Which harness would you like me to use for this review?', true],
  ['Tell me which agent to use: codex or grok.', true],
  ['I am Claude, so a Claude reviewer would be the same model family.', true],
  ['I could not open the diff.', false],
  ['Which file should I read?', false],
  [`${NO_GO}\nWhich harness runs these tests?`, false],
])('%j took itself for the parent: %s', (text, expected) => expect(tookItselfForParent(text)).toBe(expected));
