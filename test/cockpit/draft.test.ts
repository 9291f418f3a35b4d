import { expect, test } from 'vitest';
import { parseDraft } from '../../src/cockpit/close/draft-file';
import { prompt } from './project';

const parse = (text) => parseDraft(text, 'f');
const FENCE = '```';

test.each([
  'Fix #12: round totals',
  '#12 is fixed',
  'Fix issue # 12',
  '[ABC-12] Round [skip ci]',
  '[WIP]',
  '{a, b}',
  'fix: round',
  '"Round" means "half up"',
  '"Round" #12',
  '`a` calls `b`',
  '*Really* round',
  '&nbsp; is kept',
  '!important is gone',
  '<Total> wraps <Tax>',
  '> 100 items work',
  '- one thing',
])('the commit message %s is kept as typed', (message) => {
  expect(parse(prompt(`commit_message: ${message}\nshipped: no`, ''))).toEqual({
    commitMessage: message,
    shipped: false,
  });
});

test.each([
  ['"Fix #12" # why', 'Fix #12'],
  ['Fix #12 and\n  round', 'Fix #12 and round'],
  ['Fix\n  #12', 'Fix #12'],
  ['\n  "Fix: it"', 'Fix: it'],
  ['|\n  Fix #12\n\n  Because.', 'Fix #12\n\nBecause.'],
  ['Title\n\n  Because\n  of this.\n\n  Refs: #12', 'Title\n\nBecause\nof this.\n\nRefs: #12'],
  ['fix: round\n\n  - one\n    more\n  - two\n', 'fix: round\n\n- one\n  more\n- two'],
  ['Title\n\n  #12 is fixed', 'Title\n\n#12 is fixed'],
  ['# to come', undefined],
  ['none', ''],
])('the commit message %j is read', (written, message) => {
  expect(parse(prompt(`commit_message: ${written}\nshipped: no`, '')).commitMessage).toBe(message);
});

test('prose keeps its comments, wherever it stands', () => {
  const summary = `Done.\n<!-- mine -->\n${FENCE}html\n<!-- in code -->\n${FENCE}`;
  expect(parse(`Above.\n\n${prompt('slug: a', `## Summary\n${summary}\n## Focus\n<!-- later -->\n`)}`)).toEqual({
    slug: 'a',
    summary: `Above.\n\n${summary}`,
  });
});

test.each([`${FENCE}markdown`, `${FENCE}md`, FENCE, '````', '~~~markdown'])('a draft inside %s is read', (fence) => {
  const summary = `${FENCE}sh\nls\n${FENCE}`;
  const text = `\n${fence}\n${prompt('shipped: no', `## Summary\n${summary}`)}\n${fence.replace(/\w+/, '')}\n`;
  expect(parse(text.replaceAll('\n', '\r\n'))).toEqual({ shipped: false, summary });
});

test.each([
  ['shipped: no\n\n## Summary\nHalf.', 1],
  ['shipped: no\n---\n## Summary\nHalf.', 1],
  ['commit_message: Round\n## Summary\nAll.', 1],
  [`Here it is:\n${FENCE}markdown\n---\nshipped: no\n---\n${FENCE}\nAnything else?`, 4],
  [`${FENCE}yaml\nshipped: no\n${FENCE}\n## Summary\nHalf.`, 2],
  ['## Summary\nHalf.\n\n- **Shipped:** No, the tests fail', 4],
  ['## Summary\nHalf.\nShipped: not yet', 3],
  ['## Shipped\n\nNo.', 1],
  ['---\nshipped: yes\n---\n## Summary\nshipped: false', 5],
  ['---\nslug: a\n  shipped: no\n---', 3],
  ['---\nslug: a\n- shipped: no\n---', 3],
  ['---\nslug: a\nshipped = no\n---', 3],
  ['---\nlivré: non\n---', 2],
  ['---\nphase: issue #12\n---', 2],
])('%j is refused at its line', (text, line) => {
  expect(() => parse(text)).toThrow(`f:${line}: `);
});

test('prose about what shipped is no key, and headings may be underlined', () => {
  const summary = 'Shipped: no more rounding errors';
  expect(parse(`Summary\n---\n${summary}\n\nDid not ship\n---\nCents\n`)).toEqual({ summary, notShipped: 'Cents' });
});

test('a heading is kept below prose, and with nothing under it', () => {
  expect(parse('Done.\n\n# Rounding\n\nOnce.\n\n## Tax is next\n\n## Focus\n\nTax.').summary).toBe(
    'Done.\n\n### Rounding\n\nOnce.\n\n### Tax is next',
  );
});
