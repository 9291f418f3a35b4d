import { expect, test } from 'vitest';
import { parseReport } from '../../../src/verdict/report/parse';
import { parseRulings } from '../../../src/verdict/report/rulings';

test('an answer keeps its own headings, verdicts and fences up to the last UNVERIFIED', () => {
  const answer =
    '## Findings\n- [high] Old bug, a.ts:3\n\nVerdict: NO-GO\n\n## Unverified\nA draft.\n\n```\nUNVERIFIED\n```';
  expect(parseReport(`VERDICT: DONE\n\nANSWER\n${answer}\n\nUNVERIFIED: the date`)).toMatchObject({
    verdict: { decision: 'DONE' },
    answer,
    findings: [],
    unverified: 'the date',
  });
});

test.each([
  ['VERDICT: GO\nFINDINGS\nnone', false],
  ['VERDICT: GO\nFINDINGS: none\nUNVERIFIED: none', true],
  ['VERDICT: GO\n**Unverified:** nothing', true],
  ['VERDICT: GO\nUnverified input is rejected.', false],
])('%j is closed: %s', (text, closed) => expect(parseReport(text)).toMatchObject({ closed, unverified: '' }));

test('an answer needs no heading', () => {
  expect(parseReport('VERDICT: DONE\n\nYes, it is safe.\n\nUNVERIFIED\nnone').answer).toBe('Yes, it is safe.');
});

test('a diagnosis keeps its reproduction and its cause', () => {
  const text = 'VERDICT: DONE\nFINDINGS\n1. [high] Stale cache\n   Reproduction: run it twice\n   Cause: no key';
  expect(parseReport(text).findings).toMatchObject([{ failureCase: 'run it twice', body: 'Cause: no key' }]);
});

test("a writer's files and gates are read as claims", () => {
  const report = parseReport(`VERDICT: DONE

DONE
- \`src/a b.ts\`: calls \`b.run\`
- src/b.ts — new
- Added docs/c.md (usage)
- Tidied up a little

GATES
- \`npm test\`: passed, 0 failed
- \`npm run lint\`: failed, 2 passed
- npm run build — exit 0
- \`npm run e2e\`: not run, failed to find a browser

UNVERIFIED
none`);
  expect(report.claimedFiles).toEqual(['src/a b.ts', 'src/b.ts', 'docs/c.md']);
  expect(report.claimedGates).toEqual([
    { command: 'npm test', passed: true },
    { command: 'npm run lint', passed: false },
    { command: 'npm run build', passed: true },
    { command: 'npm run e2e' },
  ]);
});

test.each([
  '- Races: FAIL — a.ts:3, no lock\n- TTLs: PASS — b.ts:1',
  '1. **FAIL** Races — a.ts:3, no lock\n2. [PASS] TTLs: b.ts:1',
  '| Item | Result | Note |\n|---|---|---|\n| Races | ❌ | a.ts:3, no lock |\n| TTLs | ✅ Pass | b.ts:1 |',
  '### Races — FAIL\na.ts:3, no lock\n### TTLs — PASS\nb.ts:1',
])("an audit's checklist is read from %j", (checklist) => {
  const rest = 'TOP FIVE\n1. [high] Add the lock\n   today\n\nDEFERRED\nnone\n\nUNVERIFIED\nnone';
  expect(parseReport(`VERDICT: NO-GO\n\nFINDINGS\nnone\n\nCHECKLIST\n${checklist}\n\n${rest}`)).toMatchObject({
    verdict: { decision: 'NO-GO' },
    findings: [],
    checklist: [
      { item: 'Races', result: 'FAIL', note: 'a.ts:3, no lock' },
      { item: 'TTLs', result: 'PASS', note: 'b.ts:1' },
    ],
    topFive: ['[high] Add the lock today'],
    deferred: [],
  });
});

const rulings = (text) => `VERDICT: DONE\n\nRULINGS\n${text}\n\nUNVERIFIED\nnone`;
const EVIDENCE = '  Location: a.ts:57\n  Quote: `clear(timer)`';

test.each([
  rulings(`- Finding 2: disagree\n  Reason: Cleared.\n${EVIDENCE}\n- Finding 3: agree`),
  rulings(`2. **Disagree** — Cleared.\n${EVIDENCE}\n3. **Agree**`),
  rulings(`1. Finding 2 — DISAGREE. Cleared.\n${EVIDENCE}\n2. Finding 3 — AGREE`),
  rulings(`### Finding 2: Timer leak\nVerdict: disagree\nReason: Cleared.\n${EVIDENCE}\n### Finding 3\nRuling: agree`),
  rulings(`- ID: 2\n  Ruling: disagree\n  Reason: Cleared.\n${EVIDENCE}\n- ID: 3\n  Ruling: agree`),
  `#2: disagree - Cleared.\n${EVIDENCE}\n3: agree`,
  rulings(
    '| Finding | Ruling | Reason | Location | Quote |\n|-|-|-|-|-|\n| 2 | disagree | Cleared. | a.ts:57 | `clear(timer)` |\n| 3 | agree | | | |',
  ),
  JSON.stringify({
    rulings: [
      { findingId: 2, ruling: 'disagree', reason: 'Cleared.', file: 'a.ts', line: 57, quote: 'clear(timer)' },
      { id: '3', ruling: 'agree' },
    ],
  }),
])('rulings are read from %j', (text) => {
  expect(parseRulings(text)).toEqual([
    { findingId: '2', ruling: 'disagree', reason: 'Cleared.', file: 'a.ts', line: 57, quote: 'clear(timer)' },
    { findingId: '3', ruling: 'agree', reason: '' },
  ]);
  expect(parseReport(text).verdict?.conflict).toBeUndefined();
});

test.each(['1: agree\n1: disagree', '1: agree / disagree', '1\nRuling: I do not disagree', '1: unsure'])(
  'the ruling %j is unsure',
  (text) => expect(parseRulings(rulings(text))).toMatchObject([{ findingId: '1', ruling: 'unsure' }]),
);
