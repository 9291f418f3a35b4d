import { expect, test } from 'vitest';
import { parseReport } from '../../../src/verdict/report/parse';

const approving = (findings, end = '') =>
  parseReport(`VERDICT: GO\n\nFINDINGS\n${findings}\n\nUNVERIFIED\nnone\n${end}`);

test.each([
  'I found no correctness, security, or maintainability issues in this diff.',
  "I didn't find any bugs in this change.",
  'No regressions found.',
  'None found after reading the diff and both callers.',
  'No issues were found in `src/a.ts`.',
  'Aucun.',
  'Aucun problème trouvé.\n\nNON VÉRIFIÉ\n- Les tests.',
])('%j holds no finding', (text) => {
  expect(approving(text)).toMatchObject({ verdict: { decision: 'GO' }, findings: [], unreadFindings: false });
});

test.each([
  'None.\n\nI traced the callers, but src/a.ts:3 drops the tax.',
  'None.\n\nThe change crashes on an empty cart at src/a.ts:3.',
  'I checked the diff and found these:\n- src/a.ts:3 drops the tax.',
  'No issues in src/b.ts but src/a.ts:3 drops the tax.',
  'Aucun test ne couvre src/a.ts:3.',
  'No check for null causes issues at src/a.ts:3.',
])('%j holds a high finding', (text) => {
  expect(approving(text).findings).toMatchObject([{ severity: 'high', file: 'src/a.ts' }]);
});

test.each(['(Informational)', 'Optional:', '[cosmetic]'])('%s is low', (tag) => {
  expect(approving(`- ${tag} the function has no comment.`).findings).toMatchObject([{ severity: 'low' }]);
});

test('a writer may name its files in sentences', () => {
  const done = '- Added `applyDiscount` in src/cart.js:1\n- New src/discount.js\n- docs/my notes.md: reworded';
  expect(parseReport(`VERDICT: DONE\n\nDONE\n${done}`).claimedFiles).toEqual([
    'src/cart.js',
    'src/discount.js',
    'docs/my notes.md',
  ]);
});

test.each([
  ['DONE (partially)', undefined],
  ['DONE — 2 of 3 items', undefined],
  ['DONE — the migration is not implemented', undefined],
  ['GO — must fix finding 1 first', undefined],
  ['DONE — 3 of 3 items', 'DONE'],
  ['DONE — partial refunds work', 'DONE'],
  ['GO — no must fix items', 'GO'],
])('the verdict %j reads as %s', (line, decision) => {
  expect(parseReport(`VERDICT: ${line}\n\nUNVERIFIED\nnone`).verdict?.decision).toBe(decision);
});

test('what must be fixed is high, wherever it is listed', () => {
  const report = 'VERDICT: GO\n\n### Must fix before merge\n- src/a.ts:9 loses data.\n\nFINDINGS\nnone';
  expect(parseReport(report).findings).toMatchObject([{ severity: 'high', line: 9 }]);
});
