import { expect, test } from 'vitest';
import { relocate } from '../../src/verdict/citations/relocate';
import { currentFindings, reviewStateOf } from '../../src/verdict/show/current';

const finding = (file, more = {}) => ({ id: file, file, state: 'open', ...more });
const review = (minute, paths, more = {}) => ({
  id: `run${minute}`,
  role: 'code-review',
  backend: 'codex',
  startedAt: `2026-01-01T10:0${minute}:00Z`,
  outcome: 'reported',
  recommendation: 'ship',
  subject: { target: { kind: 'uncommitted' }, files: paths.map((path) => ({ path })) },
  findings: [],
  children: [],
  staleFiles: [],
  ...more,
});

test.each([
  ['GO from Codex', {}],
  ['under review by Codex', { outcome: 'running', recommendation: null }],
  ['last review unverified', { recommendation: 'unverified' }],
  ['changed since review', { stale: true, staleFiles: ['a.js'], recommendation: 'decide' }],
  [
    '1 open finding',
    { recommendation: 'fix', findings: [finding('a.js'), finding('a.js', { state: 'dismissed' }), finding('b.js')] },
  ],
  ['reviewed by Codex: decide', { recommendation: 'decide', verdict: { decision: 'GO' } }],
])('the lens says "%s"', (text, facts) => {
  expect(reviewStateOf([review(1, ['a.js']), review(2, ['a.js', 'b.js'], facts)], 'a.js', false)?.text).toBe(text);
});

test('a GO is not shown on unsaved edits, nor for a review of a selection or of a commit', () => {
  expect(reviewStateOf([review(1, ['a.js'])], 'a.js', true)?.text).toBe('changed since review');
  for (const target of [{ kind: 'files', lines: { start: 1, end: 2 } }, { kind: 'commit' }]) {
    expect(
      reviewStateOf([review(1, [], { subject: { target, files: [{ path: 'a.js' }] } })], 'a.js', false),
    ).toBeUndefined();
  }
});

test("a later review takes over a file's findings, unless it is unverified", () => {
  const first = review(1, ['a.js', 'b.js'], { findings: [finding('a.js'), finding('b.js')] });
  const files = (later) => currentFindings([first, later]).map(({ finding }) => finding.file);
  expect(files(review(2, ['a.js']))).toEqual(['b.js']);
  expect(files(review(2, ['a.js'], { recommendation: 'unverified' }))).toEqual(['a.js', 'b.js']);
});

test('a cited line is found again by its context, and is gone once rewritten', () => {
  const cited = { line: 2, excerpt: { startLine: 1, lines: ['function b() {', '  return 1;', '}'] } };
  expect(relocate(cited, ['function a() {', '  return 1;', '}', 'function b() {', '    return 1;', '}'])).toBe(5);
  expect(relocate(cited, ['function b() {', '  return 2;', '}'])).toBeUndefined();
});
