import { describe, expect, test } from 'vitest';
import { checkCitation } from '../../../src/verdict/citations/check';
import { compareFindings } from '../../../src/verdict/memory/compare';
import { codeOfFinding, dismissalFinder } from '../../../src/verdict/memory/dismissals';
import { mergeFindings } from '../../../src/verdict/memory/merge';

const CODE = 'start();\nlock.release(user);\nwrite();\n\n\n\n\nfinish();\n';
const SHIFTED = '// note\n'.repeat(10) + CODE;
const TITLE = 'Lock released before the write ends';
const REWORDED = 'The lock is released too early, before the write finishes';

/** A finding as a review gives it, checked against a file with this content. */
async function raise(changes = {}, content = CODE) {
  const stated = { file: 'a.ts', line: 2, quote: 'lock.release(user);', ...changes };
  const project = {
    root: '/r',
    subject: { files: [] },
    paths: async () => ['a.ts', 'b.ts'],
    read: async () => content,
  };
  const claim = { id: '1', title: TITLE, body: '', severity: 'medium', raisedBy: ['codex'] };
  return { ...claim, ...stated, ...(await checkCitation(stated, project, [])) };
}

const dismiss = (finding) => {
  const { title, severity, file } = finding;
  return { id: 'D1', title, severity, file, quote: codeOfFinding(finding), reason: 'Intended', at: '2026-01-01' };
};

const dismissalFor = (finding, dismissals) => dismissalFinder(dismissals)(finding);

describe('after a dismissal', () => {
  test('the latest one that fits counts, and each is read once for all the findings', async () => {
    const [finding, other] = [await raise(), await raise({ line: 3, quote: 'write();' })];
    let reads = 0;
    const counted = Object.defineProperty({ ...dismiss(other), id: 'D3' }, 'quote', {
      get: () => ++reads && 'write();',
    });
    const find = dismissalFinder([
      dismiss(finding),
      { ...dismiss(finding), id: 'D2', quote: 'lock.release( user )' },
      counted,
    ]);
    expect([finding, other, finding].map((each) => find(each)?.id)).toEqual(['D2', 'D3', 'D2']);
    expect(reads).toBe(1);
  });

  test.each([
    ['ten lines down', { title: 'The lock is released before the write ends', line: 12 }, SHIFTED],
    ['in other words, with its id', { title: 'Writers can overlap', repeats: 'D1' }],
    ['at a lower severity', { severity: 'low' }],
    ['quoted from the diff', { quote: '+  lock.release(user)' }],
    ['quoted in part', { quote: 'lock.release' }],
    ['without a quote', { quote: undefined }],
  ])('the finding is folded %s', async (_, changes, content = CODE) => {
    expect(dismissalFor(await raise(changes, content), [dismiss(await raise())])?.id).toBe('D1');
  });

  const changed = CODE.replace('(user)', '(user, true)');
  test.each([
    ['another bug on the line', { title: 'Lock release throws for a null user' }],
    ['a title that is only alike', { title: REWORDED }],
    ['a higher severity', { severity: 'high', repeats: 'D1' }],
    ['another file', { file: 'b.ts', repeats: 'D1' }],
    ['another line', { line: 3, quote: 'write();', repeats: 'D1' }],
    ['changed code', { quote: 'lock.release(user, true);', repeats: 'D1' }, changed],
    ['changed code under the old quote', { repeats: 'D1' }, changed],
  ])('%s shows', async (_, changes, content = CODE) => {
    expect(dismissalFor(await raise(changes, content), [dismiss(await raise())])).toBeUndefined();
  });

  test.each([
    ['Missing null check on user', 'Missing permission check on user', false],
    ['Timer never cleared', "The timer isn't cleared", true],
    ['The amount is not validated as an integer', 'The amount is not validated as positive', false],
    ['경쟁 상태', '권한 누락', false],
  ])('%j and %j are alike: %s', async (first, second, alike) => {
    const found = dismissalFor(await raise({ title: second }), [dismiss(await raise({ title: first }))]);
    expect(found !== undefined).toBe(alike);
  });

  test('a finding that cites no code is known by its title', async () => {
    const finding = await raise({ file: undefined });
    expect(dismissalFor(finding, [dismiss(finding)])?.id).toBe('D1');
    expect(dismissalFor({ ...finding, title: 'No tests' }, [dismiss(finding)])).toBeUndefined();
  });
});

test('a second review shows what is gone, still there and new', async () => {
  const previous = [await raise(), await raise({ id: '2', line: 8, quote: 'finish();' })];
  const current = [
    await raise({ title: 'Throws for a null user', line: 12 }, SHIFTED),
    await raise({ id: '2', title: REWORDED, line: 12 }, SHIFTED),
  ];
  expect(compareFindings(previous, current)).toEqual({ gone: [previous[1]], status: { 1: 'new', 2: 'still-there' } });
});

test('a problem that survives an edit of its line is still there', async () => {
  const edited = await raise({ quote: 'lock.free();' }, CODE.replace('release(user)', 'free()'));
  expect(compareFindings([await raise()], [edited])).toEqual({ gone: [], status: { 1: 'still-there' } });
});

test("two reviewers' findings about one problem merge, with nobody's text lost", async () => {
  const other = { title: REWORDED, body: 'Move it down.', failureCase: 'Two writers.', rule: 'no-races' };
  const merged = mergeFindings([
    [await raise({ title: 'Unused result', severity: 'low' }), await raise({ body: 'It races.', repeats: 'D1' })],
    [await raise({ ...other, severity: 'high', quote: undefined, line: 3, raisedBy: ['claude'] })],
  ]);
  expect(merged).toMatchObject([
    { id: '1', title: TITLE, severity: 'high', raisedBy: ['codex', 'claude'], location: 'matches', rule: 'no-races' },
    { id: '2', title: 'Unused result', raisedBy: ['codex'] },
  ]);
  expect(merged[0].body).toBe(`It races.\n\nclaude: ${REWORDED}\nMove it down.\nFailure case: Two writers.`);
  expect(merged[0].repeats).toBeUndefined();
});

test.each([
  ['another problem', { title: 'Throws for a null user' }],
  ['another place', { line: 8, quote: 'finish();' }],
  ['another file', { file: 'b.ts' }],
])('a finding about %s stays apart', async (_, changes) => {
  expect(mergeFindings([[await raise()], [await raise({ ...changes, raisedBy: ['claude'] })]])).toHaveLength(2);
});

test('two findings of one reviewer never merge', async () => {
  const merged = mergeFindings([[await raise({ raisedBy: ['claude'] })], [await raise(), await raise({ id: '2' })]]);
  expect(merged.map(({ raisedBy }) => raisedBy)).toEqual([['claude', 'codex'], ['codex']]);
});
