import { describe, expect, test } from 'vitest';
import { parseReport } from '../../../src/verdict/report/parse';

const review = (findings, verdict = 'GO-WITH-FIXES') =>
  parseReport(`VERDICT: ${verdict}\n\n## Findings\n${findings}\n\n## Unverified\nnone`);
const briefly = ({ findings }) => findings.map(({ severity, title, file, line }) => [severity, title, file, line]);

test('the requested format is read in full', () => {
  const report = parseReport(`VERDICT: NO-GO

FINDINGS
1. [high] Lock released early
   Location: src/queue.ts:88-90
   Quote: \`log(\`Rule: \${a}\`);\`
   Failure case: Two writers
   overlap.
   Rule: no-races
   Repeats: D3
2. [low] Unused option
   Location: src/my opts.ts:3
   Quote:
   \`\`\`ts
   1. [high] not a finding
   \`\`\`
   Rule: none
   Nobody reads \`retries\`.

UNVERIFIED
The integration tests.`);
  expect(report).toMatchObject({ unverified: 'The integration tests.', closed: true, unreadFindings: false });
  expect(report.findings).toEqual([
    {
      title: 'Lock released early',
      body: '',
      severity: 'high',
      file: 'src/queue.ts',
      line: 88,
      endLine: 90,
      quote: `log(\`Rule: \${a}\`);`,
      failureCase: 'Two writers\noverlap.',
      rule: 'no-races',
      repeats: 'D3',
    },
    {
      title: 'Unused option',
      body: 'Nobody reads `retries`.',
      severity: 'low',
      file: 'src/my opts.ts',
      line: 3,
      quote: '1. [high] not a finding',
    },
  ]);
});

describe.each([
  ['- [P1] Title — /abs/a.py:87-87\n  The body.', 'high', '/abs/a.py', 87],
  ['1. **HIGH — [a.ts:70](D:/r/src/a.ts:70): Title.** body', 'high', 'D:/r/src/a.ts', 70],
  ['1. **High — Title.** `a.go:447`; `b.go:71`.', 'high', 'a.go', 447],
  ['### F2 [medium] Title\n- `src/a.ts:5`\n- `src/b.ts:6`', 'medium', 'src/a.ts', 5],
  ['- **Severity**: Low\n- **Location**: a.go\n- **Problem**: Title', 'low', 'a.go', undefined],
  ['### Title\n**Severity:** medium\n**File**: `src/a.ts`\n**Line(s)**: 12-14', 'medium', 'src/a.ts', 12],
  ['| Severity | Location | Finding |\n|---|---|---|\n| 🟡 Medium | `a.ts:4` | Title |\n', 'medium', 'a.ts', 4],
  ['### Title\n\n**Medium Severity**\n\nSee a.ts:4.', 'medium', 'a.ts', 4],
  ['1. **Low: Title.** `flush()` drops the tail.', 'low', undefined, undefined],
  ['- **Low** `a.ts:4` — Title', 'low', 'a.ts', 4],
  ['1. medium | a.ts:4 | Title', 'medium', 'a.ts', 4],
  ['**1. Title** (low)\nIn `@src/a.tsx` around lines 12 - 17 it leaks.', 'low', 'src/a.tsx', 12],
  ['### Minor issues\n- Title (a.ts:4)', 'low', 'a.ts', 4],
  ['1. [low] Title — a.ts:4 Quote: `x = 1` Failure case: it breaks', 'low', 'a.ts', 4],
  ['1. Severity: low\n   File: a.ts:4\n   Issue: Title', 'low', 'a.ts', 4],
])('%j', (text, severity, file, line) => {
  const expected = [severity, 'Title', file, line];
  test('is one finding', () => expect(briefly(review(text))).toEqual([expected]));
  test('is found without a section', () => expect(briefly(parseReport(`VERDICT: GO\n\n${text}`))).toEqual([expected]));
  test('is told from the next', () => {
    const report = review(`${text}\n${text.replace('Title', 'Other')}`);
    expect(briefly(report)).toEqual([expected, expected.with(1, 'Other')]);
  });
});

const JSON_REPORT = JSON.stringify(
  {
    verdict: 'needs-attention',
    findings: [{ severity: 'medium', title: 'Title', body: 'Why', file: 'a.ts', line_start: 4, line_end: 6 }],
  },
  null,
  2,
);
test.each([
  JSON_REPORT,
  `\`\`\`json\n${JSON_REPORT}\n\`\`\``,
  `I read it.\n\n${JSON_REPORT}`,
  `Result: ${JSON_REPORT}`,
])('JSON is a report: %j', (text) => {
  expect(parseReport(text)).toMatchObject({
    verdict: { decision: 'NO-GO' },
    findings: [{ severity: 'medium', title: 'Title', body: 'Why', file: 'a.ts', line: 4, endLine: 6 }],
    closed: true,
  });
});

test.each([
  'none',
  '_None._',
  'No issues found.',
  'I found no issues.',
  'No actionable findings in the reviewed change.',
  '1. none found — a.ts:397 holds the lock',
  'None. I checked:\n- the lock in a.ts:3\n- the timer',
  'Severity legend:\n- **High**: must fix\n- **Low**: optional\n\nNone.',
  'Severity: high = must fix, medium = should fix, low = optional\n\nNone.',
  '| Severity | Meaning |\n|---|---|\n| High | Must fix |',
  '| Suspicion | Location | Result |\n|---|---|---|\n| Race | a.ts:3 | Safe: the lock is held |',
  '### High\nNone.\n### Low\n- None',
  '- High: 0\n- Low: none',
  'None.\n\n## Commands\n- git diff',
])('%j is no finding', (text) => expect(review(text, 'GO')).toMatchObject({ findings: [], unreadFindings: false }));

test.each([
  '1. `flush` drops the tail',
  '- High load makes it drop the tail',
  '1. Low memory crashes it',
  '1. [high] Nothing: the retry never stops',
  '1. [critical] Drops the tail\n   Severity: low',
  '- The high/medium/low flags are swapped: see parse()',
  'No blocking issues. One note:\n1. Leak at a.ts:3',
  '### Drops the last item\n1. Fill the queue\n2. Flush it',
  '- None of the callers check the result',
  '- **Severity**: spicy\n- **Problem**: Drops the tail',
  'None.\n\nStill, a.ts:3 drops the tail.',
  'No blocking issues.\n1. Drops the tail',
  '```\n1. Drops the tail',
  '### Drops the tail\nWhen the queue is full.',
])('%j counts as high', (text) => expect(review(text).findings).toMatchObject([{ severity: 'high' }]));

test.each(['The queue worries me.', 'None, except that it loses data.', '```\n1. [high] Title\n```', '> It leaks.'])(
  '%j is flagged as unread',
  (text) => expect(review(text, 'GO')).toMatchObject({ findings: [], unreadFindings: true }),
);

test('code spans outside the quote field are not quotes, and stay in the body', () => {
  const [finding] = review('1. **High — Title.** `a.go:447` calls `close()`; so does `b.go:71`.').findings;
  expect(finding.quote).toBeUndefined();
  expect(finding.body).toBe('`a.go:447` calls `close()`; so does `b.go:71`.');
});

test.each([
  '**One**\n\n**Two**',
  '1. One\nNotes:\n2. Two',
  '1. [low] One\n   ```js\n   left open\n2. [high] Two\n   Quote:\n   ```\n   code\n   ```',
])('both findings of %j are kept', (text) => {
  expect(review(text).findings.map(({ title }) => title)).toEqual(['One', 'Two']);
});

test('group headings and lead-ins are not findings', () => {
  const report = review(
    'Two things:\n\n### Change\n1. [low] One\n\n### Overall\n1. [medium] Two\n   1. a step\n   2. another',
  );
  expect(report.findings.map(({ title }) => title)).toEqual(['One', 'Two']);
  expect(report.unreadFindings).toBe(false);
});

test('an answer in a review does not swallow its findings', () => {
  expect(
    parseReport('VERDICT: GO\n## Answer\nYes.\n## Findings\n1. Leak at a.ts:3\n## Unverified\nnone'),
  ).toMatchObject({
    answer: 'Yes.',
    findings: [{ title: 'Leak', line: 3 }],
  });
});
