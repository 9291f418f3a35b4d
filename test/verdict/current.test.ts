import { expect, test } from 'vitest';
import { relocate } from '../../src/verdict/citations/relocate';
import { reviewStateOf } from '../../src/verdict/show/current';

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
  ['reviewed by Codex: decide', { recommendation: 'decide', verdict: { decision: 'GO' } }],
])('the lens says "%s"', (text, facts) => {
  expect(reviewStateOf([review(1, ['a.js']), review(2, ['a.js', 'b.js'], facts)], [], 'a.js', false)?.text).toBe(text);
});

test('a GO is not shown on unsaved edits, nor for a review of a selection or of a commit', () => {
  expect(reviewStateOf([review(1, ['a.js'])], [], 'a.js', true)?.text).toBe('changed since review');
  for (const target of [{ kind: 'files', lines: { start: 1, end: 2 } }, { kind: 'commit' }]) {
    expect(
      reviewStateOf([review(1, [], { subject: { target, files: [{ path: 'a.js' }] } })], [], 'a.js', false),
    ).toBeUndefined();
  }
});

test("the lens counts a file's open findings, and leads to their review, whatever a later one said", () => {
  const run = review(1, ['a.js', 'b.js'], { recommendation: 'fix' });
  const findings = [finding('a.js'), finding('a.js', { state: 'dismissed' }), finding('b.js')];
  const listed = findings.map((each) => ({ run, finding: each }));
  const state = (unsaved) => reviewStateOf([run, review(2, ['a.js'])], listed, 'a.js', unsaved);
  expect(state(false)).toEqual({ run, text: '1 open finding' });
  expect(state(true)?.text).toBe('1 open finding, changed since review');
});

test('a cited line is found again by its context, and is gone once rewritten', () => {
  const cited = { line: 2, excerpt: { startLine: 1, lines: ['function b() {', '  return 1;', '}'] } };
  expect(relocate(cited, ['function a() {', '  return 1;', '}', 'function b() {', '    return 1;', '}'])).toBe(5);
  expect(relocate(cited, ['function b() {', '  return 2;', '}'])).toBeUndefined();
});
