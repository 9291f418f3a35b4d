import { expect, test } from 'vitest';
import { notNoticed } from '../../../src/evidence/experiments/checks';
import { namesPolicyKind, reasonForNoTest } from '../../../src/evidence/experiments/no-test';
import { fillTemplate } from '../../../src/files/shipped';
import { parseReport } from '../../../src/verdict/report/parse';

function whoSettles(body) {
  const { account } = parseReport(`VERDICT: DONE\n\n${body}\n\nUNVERIFIED\nnone\n`);
  const { result, asks } = notNoticed(['a.js'], { reason: reasonForNoTest(account?.decisions), kinds: [] }, false);
  return result === 'passed' ? 'nobody' : asks ? 'reviewer' : 'writer';
}

test.each([
  ['DECISIONS\n- No test: refactor — the cart tests cover it', 'nobody'],
  ['## Decisions\n1. Kept the name.\n2. **No test:** `rename` - only the name changed', 'nobody'],
  ['DECISIONS\n- `No test: generated code – from the schema`', 'nobody'],
  ['DECISIONS: No test: a refactor.', 'nobody'],
  ['DECISIONS\n- No test: this only moves code', 'reviewer'],
  ['DECISIONS\n- No test: I ran out of time before the refactor', 'reviewer'],
  ['DECISIONS\n- No test: config.js is hard to load', 'reviewer'],
  ['DECISIONS\n- No test: screen-scraping is hard', 'reviewer'],
  ['DECISIONS\n- No test: rename — in a.js\n- No test: no time for b.js', 'reviewer'],
  ['DECISIONS\n- No tests added: I ran out of time before the refactor', 'writer'],
  ['DECISIONS\n- A refactor that existing tests cover, so no new test.', 'writer'],
  ['DECISIONS\n- No test:', 'writer'],
  ['LEFT UNDONE\n- No test: refactor — still to come', 'writer'],
  ['No test: refactor — outside any section', 'writer'],
])('a missing test with %j is left to: %s', (body, expected) => {
  expect(whoSettles(body)).toBe(expected);
});

test.each(['roles/implement.md', 'brief/no-test.md'])('%s gives the line, and only kinds that are read', (name) => {
  const [, after] = fillTemplate(name).split('`No test: KIND — why`');
  const kinds = [...after.matchAll(/`(\w+)`/g)].map(([, kind]) => kind);
  expect(kinds.filter(namesPolicyKind)).toEqual(['copy', 'rename', 'refactor', 'generated', 'screen', 'config']);
});
