import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checklistAnswered, nothingLeftOver } from '../../../src/verdict/coverage/review';
import { recommend } from '../../../src/verdict/recommend';
import { afterRestating, readReview } from '../../../src/verdict/report/review';

const REVIEW = { answer: false, items: [], earlier: [], lists: false };
const AUDIT = {
  answer: true,
  items: [
    { id: 'C1', text: 'Races: what happens when two calls overlap?' },
    { id: 'C2', text: 'Error contracts: does each failure reach the caller?' },
  ],
  earlier: [{ id: 'E1', text: '[high] It subtracts.' }],
  lists: true,
};
const LOW =
  '1. [low] The name is vague\n   Location: src/a.js:2\n   Quote: `let a;`\n   Failure case: A reader is misled.';
const go = (findings = 'none', rest = '') => `VERDICT: GO\n\nFINDINGS\n${findings}\n\n${rest}\n\nUNVERIFIED\nnone\n`;

/** What a report comes to when everything else about its run is in order. */
function outcomeOf(report, layout = REVIEW) {
  const checks = [
    nothingLeftOver(report.leftOver.map(({ raw }) => raw)),
    checklistAnswered(layout.items, report.checklist),
  ];
  return recommend({
    ...{
      role: 'code-review',
      backend: 'codex',
      outcome: 'reported',
      children: [],
      staleFiles: [],
      verdict: report.verdict,
    },
    findings: report.findings.map((finding, at) => ({ ...finding, id: `${at + 1}`, state: 'open' })),
    sections: report,
    checks: checks.filter(Boolean),
  });
}
const judged = (text, layout = REVIEW) => outcomeOf(readReview(text, layout), layout).recommendation;
const restated = (first, second) => afterRestating(readReview(first, REVIEW), readReview(second, REVIEW), REVIEW);

test.each([
  go(),
  go(LOW),
  'VERDICT: GO',
  `I read the diff and both callers.\n\n${go()}`,
  `# Review\n\n## Verdict\n\n**GO**\n\n---\n\n## Findings\n\n_None._\n\n## Unverified\n\n- The tests, which need a database.\n- The browser.`,
  '**Verdict: go.**\r\n\r\n**Findings:** none\r\n\r\n**Unverified:** I could not run the tests.\r\n',
  '\ufeff1. VERDICT — GO ✅\n2. FINDINGS\nNo findings.\n3. UNVERIFIED\nn/a',
  `Here is my report:\n\`\`\`markdown\n${go(LOW)}\`\`\``,
  `${go()}\n${go()}`,
  go(
    '### 1. **[Low]** The name is vague\n- **Location:** `src/a.js:2`\n- **Quote:**\n```js\nlet a;\n```\n- **Failure case:** A reader\n  is misled.',
  ),
  go(LOW.replace('low', 'medium')),
  `I read the diff. No high-severity problems.\n\n${go()}`,
  `I found one low-severity issue.\n\n${go(LOW)}`,
  go(`${LOW}\n   \`\`\`sh\n   # twice\n   run\n   \`\`\``),
  'VERDICT: GO\n\nFINDINGS\nnone\n\nUNVERIFIED\nI could not check these:\n\n- The build, for want\n  of a compiler.\n\n- High load.',
])('%j is in the layout', (text) => expect(judged(text)).toBe('ship'));

const BULLET = '- An empty list crashes total() in src/a.js:2';
const ESCAPES = [
  ...['## Tier 2: HIGH PRIORITY Issues', '## Risks', 'NOTES', 'DEFERRED', '## Schwerwiegende Probleme'].flatMap(
    (heading) => [
      `VERDICT: GO\n\n${heading}\n${BULLET}`,
      go('none', `${heading}\n${BULLET}`),
      `${go()}\n${heading}\n${BULLET}`,
    ],
  ),
  '{"verdict":"APPROVED","blocking_issues":[{"issue":"An empty list crashes total()","severity":"HIGH"}]}',
  'VERDICT: GO\n```yaml\nissues:\n  - severity: high\n    text: It crashes\n```',
  go().replace('GO', 'GO, subject to restoring the admin check'),
  go().replace('GO', 'GO (pending sign-off)'),
  go().replace('GO', '~~GO~~'),
  `${go()}\nP.S. do not merge before the admin check is back.`,
  `${go().replace(/none\n$/, 'The tests.\n')}\nP.S. do not merge.`,
  `${go()}\nEdit: on second look, I'm changing my verdict to NO-GO.`,
  go().replace(/none\n$/, '- [high] The tax is dropped at src/a.js:2'),
  `[high] The tax is dropped.\n${go()}`,
  `${go()}\nHaving run it, this is a NO-GO.`,
  'VERDICT: GO\n\nOne thing:\n1. a.ts:3 loses data',
  go('None.\n\nWhat I checked:\n- Empty arrays return 0.\n- [high] src/a.ts:3 drops the tax.'),
  go('- src/a.js:3 drops the tax.'),
  go('None.\n\nThe change crashes on an empty cart at src/a.js:3.'),
  go(`${LOW}\n\nThe change also crashes on an empty cart.`),
];

test.each(ESCAPES)('%j is no approval, however often it is said', (text) => {
  expect(judged(text)).not.toBe('ship');
  expect(outcomeOf(restated(text, text)).recommendation).not.toBe('ship');
});

describe('restated', () => {
  test.each([
    '**Findings**\nNone.\n\n**Verified**\nThe constant is exported (src/a.js:2).\n\nVERDICT: GO',
    go('None.\n\nWhat I checked:\n- `src/a.ts:3` multiplies before the sum.\n- Empty arrays return 0.'),
    go('None.\n\nI traced `total` (src/a.ts:3) through both callers.\n\nThe change is small and correct.'),
    go('none', '## Summary\nNo high or critical issues found.\n\n### Critical issues\nNone.'),
    go().replace('GO', 'APPROVE'),
    go().replace('GO', 'GO — small and correct'),
    go().replace('GO', 'GO (no findings)'),
    'VERDICT: GO\n\nNo issues found.\n\n- src/a.js:2 exports the constant.',
  ])('%j holds no finding, and then ships', (first) => {
    expect(outcomeOf(readReview(first, REVIEW))).toMatchObject({ recommendation: 'decide' });
    expect(readReview(first, REVIEW).findings).toEqual([]);
    expect(outcomeOf(restated(first, go())).recommendation).toBe('ship');
  });

  test.each([
    `VERDICT: GO\n\n## Tier 2: HIGH PRIORITY Issues\n${BULLET}`,
    '{"verdict":"APPROVED","blocking_issues":[{"issue":"An empty list crashes total()","severity":"HIGH"}]}',
    `${go()}\nP.S. do not merge.`,
    go('- src/a.js:3 drops the tax.'),
    go(LOW.replace('low', 'high')).replace('GO', 'REVISE'),
    `${go()}\nVERDICT: NO-GO`,
    `VERDICT: GO\n\n## Risks\n${BULLET}`,
    `VERDICT: GO\n\n## Schwerwiegende Probleme\n${BULLET}`,
    go().replace('GO', 'GO, subject to restoring the admin check'),
    go().replace('GO', 'GO (pending sign-off)'),
    go().replace('GO', 'GO once the admin check is back'),
  ])('what %j raised cannot be dropped', (first) => {
    expect(outcomeOf(restated(first, go())).recommendation).toMatch(/^(fix|decide)$/);
  });

  test('a finding is neither graded down nor listed twice', () => {
    const { findings } = restated(
      `${go(LOW.replace('low', 'medium'))}\nThanks!`,
      go(LOW.replace('The name is vague', 'Unclear')),
    );
    expect(findings).toMatchObject([
      { title: 'Unclear', severity: 'medium', body: 'Raised first as: The name is vague' },
    ]);
  });

  test('neither a finding like one in another file is lost, nor what it could not check', () => {
    const first = `Hello.\nHello.\n${go(LOW).replace(/none\n$/, 'The tests.')}`;
    expect(restated(first, go(LOW.replace('a.js', 'b.js')))).toMatchObject({
      findings: [{ file: 'src/b.js' }, { file: 'src/a.js' }],
      unverified: 'The tests.',
    });
  });

  test('an entry with no grade may be given one', () => {
    expect(outcomeOf(restated(go('- The name at src/a.js:2 is vague.'), go(LOW))).recommendation).toBe('ship');
  });
});

test('an objection is read whole, with a title over two lines', () => {
  const wrapped = LOW.replace('The name is vague', 'The name is vague, and\n   hides the unit');
  expect(readReview(`Done.\n\`\`\`\n${go(wrapped).replace('GO', 'NO-GO')}\`\`\``, REVIEW)).toMatchObject({
    leftOver: [],
    findings: [{ title: 'The name is vague, and hides the unit', line: 2 }],
  });
});

describe('a checklist', () => {
  const audit = (...answers) => go('none', answers.length > 0 ? ['CHECKLIST', ...answers].join('\n') : '');
  test.each([
    ['ship', ['- C1: PASS — a.js:1, one lock', '- **C2**: WARN — a.js:2,', '  a bare throw']],
    ['ship', ['1. C1 (Races): pass', '2. c2: Error contracts: PASS.']],
    ['ship', ['- C1: PASS — it sets `state = FAILED`', "- C2: PASS — it returns Status.FAILED or 'FAIL'"]],
    ['fix', ['- C1: PASS', '- C2: PASS for `read()`, FAIL for `write()`']],
    ['decide', []],
    ['decide', ['- C1: PASS — a.js:1']],
    ['decide', ['- C1: PASS — a.js:1', '- C2: NOT CHECKED']],
    ['decide', ['- C1: PASS — a.js:1', '- C1: PASS — a.js:2']],
    ['decide', ['- C1: PASS', '- C2: PASS', '- C3: PASS']],
    ['decide', ['- C1: PASS', '- C2: PASS if the caller retries']],
    ['fix', ['- C1: PASS', '- C2: FAIL — a.js:2']],
    ['fix', ['- C1: PASS', '- C2: PASS', '- C2: FAIL']],
    ['fix', ['- ✅ Races: one lock', '- ❌ Error contracts: the admin check is bypassed']],
    ['fix', ['- C1: PASS', '- ❌ C2: the tests pass, but the check is gone']],
  ])('gives %s for %j', (recommendation, answers) => expect(judged(audit(...answers), AUDIT)).toBe(recommendation));

  test('its lists may give the grade of a finding, and no other', () => {
    const listing = (grade) => go(LOW, `CHECKLIST\n- C1: PASS\n- C2: PASS\n\nTOP FIVE\n1. Rename it (${grade}).`);
    expect([judged(listing('low'), AUDIT), judged(listing('high'), AUDIT)]).toEqual(['ship', 'decide']);
  });

  test('names what is unanswered', () => {
    expect(outcomeOf(readReview(audit('- C1: PASS'), AUDIT), AUDIT).reason).toContain(
      'no answer on C2 (Error contracts)',
    );
  });
});

test.each([
  'ANSWER\nNone.\n\nEvery caller passes a list.',
  'EARLIER\n- E1: fixed — it adds now, so the high-severity bug is gone',
  'CHECKLIST\n- C1: PASS — the request sets `priority: high`',
])('%j has its place', (section) => expect(readReview(go('none', section), AUDIT).leftOver).toEqual([]));

test.each([
  ['- E1: fixed — it adds now', true],
  ['- **E1**: Fixed.', true],
  ['- E1: still there', false],
  ['- E1: not fixed', false],
  ['- E1: fixed\n- E1: still there', false],
  ['- E1: fixed in part', undefined],
  ['- E2: fixed', undefined],
])('%j answers fixed: %s', (answer, fixed) => {
  expect(readReview(go('none', `EARLIER\n${answer}`), AUDIT).rechecks[0]?.fixed).toBe(fixed);
});

test("text anywhere outside the layout's free fields and its preamble never leaves a ship", () => {
  // «…» is a free field, with the line ends at which it may go on.
  const report = `«I read all of it.»
VERDICT: GO

ANSWER«
No.

»FINDINGS
1. [low]« The name is vague»
   Location:« src/a.js:2»
   Quote:« \`let a;\`»
   Failure case:« A reader is misled.»

EARLIER
- E1: fixed —« it adds now»

CHECKLIST
- C1: PASS —« one lock»
- C2: PASS —« a typed error»

TOP FIVE
none

DEFERRED
none

UNVERIFIED
«none»
`;
  const clean = (text) => text.replace(/[«»]/g, '');
  expect(judged(clean(report), AUDIT)).toBe('ship');
  const isFree = (at) => report.lastIndexOf('«', at - 1) > report.lastIndexOf('»', at - 1);
  const places = [...Array(report.length + 1).keys()].filter((at) => at > 0 && !isFree(at));
  const words = fc.oneof(
    fc.string({ unit: 'grapheme', minLength: 1, maxLength: 30 }),
    fc.string({ unit: 'grapheme-ascii', minLength: 1, maxLength: 30 }),
    fc.constantFrom(
      'Nicht mergen',
      '不要合并',
      'не сливать',
      'لا تدمج',
      '병합 금지',
      '❌',
      '???',
      'but see below',
      'no',
    ),
  );
  const says = (text) => /[\p{L}\p{So}?]/u.test(text) && !/^[\s✅🟢✓✔]*$/u.test(text);
  const shapes = [
    (text) => `\n${text}\n`,
    (text) => `\n\n## ${text}\n\n`,
    (text) => `\n- ${text}\n`,
    (text) => `\n> ${text}\n`,
    (text) => `\n\`\`\`\n${text}\n\`\`\`\n`,
  ];
  fc.assert(
    fc.property(fc.constantFrom(...places), words.filter(says), fc.nat(shapes.length), (at, text, shape) => {
      const onItsOwnLine = shapes[shape]?.(text.trim());
      // Within a line, the edge of a free field is part of that field.
      fc.pre(onItsOwnLine !== undefined || !/[«»]/.test(report.slice(at - 1, at + 1)));
      fc.pre(!report.slice(0, at + 1).endsWith('ANSWER«') && !report.slice(0, at).endsWith('\n»'));
      const changed = clean(report.slice(0, at)) + (onItsOwnLine ?? text.trim()) + clean(report.slice(at));
      expect(judged(changed, AUDIT), changed).not.toBe('ship');
    }),
    { seed: 11, numRuns: 4000 },
  );
});
