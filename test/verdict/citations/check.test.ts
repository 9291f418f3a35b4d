import { expect, test } from 'vitest';
import { checkCitation, parseLocation } from '../../../src/verdict/citations/check';
import { findLocation } from '../../../src/verdict/citations/location';

const numbered = (length, lines) =>
  `${Array.from({ length }, (_, at) => lines[at + 1] ?? `step${at + 1}();`).join('\n')}\n`;
const sides = {
  new: {
    'src/a.ts': numbered(60, { 5: '  lock.release();', 10: '}', 40: '\tlock.release();', 50: 'x'.repeat(5000) }),
    'src/index.ts': 'one\r\ntwo words\r\n',
    'lib/index.ts': 'one\n',
    'docs/my notes.md': 'notes\n',
    'src/renamed.ts': 'kept();\n',
  },
  old: { 'src/a.ts': numbered(70, { 20: 'checkOwner(user);' }), 'src/gone.ts': 'gone();\n', 'src/was.ts': 'lost();\n' },
};
const files = [
  { path: 'src/a.ts', status: 'modified' },
  { path: 'src/gone.ts', status: 'deleted' },
  { path: 'src/renamed.ts', oldPath: 'src/was.ts', status: 'renamed' },
];
const paths = [...Object.keys(sides.new), 'src/gone.ts'];

function check(citation, root = '/home/u/r') {
  const read = async (path, side) => {
    expect([...paths, 'src/was.ts']).toContain(path);
    return sides[side][path];
  };
  return checkCitation(citation, { root, subject: { files }, paths: async () => paths, read }, ['/tmp/x/files']);
}

test.each([
  [
    { line: 5, quote: 'lock.release();' },
    { location: 'matches', line: 5, inDiff: true },
  ],
  [{ line: 5, quote: '+  lock . release( );' }, { location: 'matches' }],
  [{ line: 5, quote: '5:  lock.release();' }, { location: 'matches' }],
  [
    { line: 4, quote: 'step4();\nlock.release();' },
    { location: 'matches', line: 4, endLine: 5 },
  ],
  [
    { line: 3, endLine: 8, quote: 'lock.release()' },
    { location: 'matches', line: 5 },
  ],
  [{ quote: 'step7();' }, { location: 'matches', line: 7 }],
  [
    { line: 33, quote: 'lock.release();' },
    { location: 'moved', line: 40, citedLine: 33 },
  ],
  [
    { line: 12, quote: 'lock.release();' },
    { location: 'moved', line: 5, citedLine: 12 },
  ],
  [
    { line: 900, quote: 'step7();' },
    { location: 'moved', line: 7 },
  ],
  [{ line: 5 }, { location: 'exists', line: 5 }],
  [{}, { location: 'exists' }],
  [{ line: 10, quote: '}' }, { location: 'exists' }],
  [
    { line: 5, quote: 'invented()' },
    { location: 'quote-not-found', line: 5 },
  ],
  [{ line: 300 }, { location: 'out-of-range', line: 300, fileLines: 60 }],
  [{ line: 0 }, { location: 'out-of-range' }],
  [
    { line: 20, quote: '-checkOwner(user);' },
    { location: 'matches', oldSide: true },
  ],
  [
    { file: 'src/gone.ts', line: 1 },
    { location: 'exists', oldSide: true, inDiff: true },
  ],
  [
    { file: 'src/was.ts', line: 1, quote: 'lost();' },
    { location: 'matches', file: 'src/renamed.ts', oldSide: true },
  ],
  [
    { file: 'src/index.ts', line: 2, quote: 'two words' },
    { location: 'matches', inDiff: false },
  ],
  [
    { file: 'src/nope.ts', line: 2 },
    { location: 'missing-file', file: 'src/nope.ts', line: 2 },
  ],
  [
    { file: undefined, quote: 'step7();' },
    { location: 'none', quote: 'step7();', inDiff: false },
  ],
])('%j is %j', async (citation, expected) => {
  expect(await check({ file: 'src/a.ts', ...citation })).toMatchObject(expected);
});

test.each([
  ['a.ts', 'src/a.ts'],
  ['b/src/a.ts', 'src/a.ts'],
  ['./lib/../src/a.ts', 'src/a.ts'],
  ['src\\a.ts', 'src/a.ts'],
  ['/home/u/r/src/a.ts', 'src/a.ts'],
  ['/tmp/x/files/src/a.ts', 'src/a.ts'],
  ['files/src/a.ts', 'src/a.ts'],
  ['docs/my%20notes.md', 'docs/my notes.md'],
  ['notes.md', 'docs/my notes.md'],
  ['d:/R/src/a.ts', 'src/a.ts', 'D:\\r'],
])('%s is the file %s', async (file, expected, root = undefined) => {
  expect(await check({ file }, root)).toMatchObject({ file: expected, location: 'exists' });
});

test.each(['index.ts', '../r2/src/a.ts', '/home/u/r2/src/a.ts', '/home/u/r/../a.ts', '%2e%2e/a.ts', '/src/a.ts'])(
  '%s is ambiguous or outside the project',
  async (file) => expect(await check({ file })).toMatchObject({ location: 'missing-file', inDiff: false }),
);

test('an excerpt has three lines of context and is bounded', async () => {
  expect((await check({ file: 'a.ts', line: 20 })).excerpt).toEqual({
    startLine: 17,
    lines: [17, 18, 19, 20, 21, 22, 23].map((line) => `step${line}();`),
  });
  const { lines } = (await check({ file: 'a.ts', line: 25, endLine: 9999 })).excerpt;
  expect(lines).toHaveLength(30);
  expect(lines.join('').length).toBeLessThan(1000);
});

test.each([
  ['src/a.ts:12', 'src/a.ts', 12],
  ['src/a.ts:12-20', 'src/a.ts', 12, 20],
  ['src/a.ts:12–20', 'src/a.ts', 12, 20],
  ['src/a.ts:12—20', 'src/a.ts', 12, 20],
  ['src/a.ts:12:5', 'src/a.ts', 12],
  ['a.ts#L12', 'a.ts', 12],
  ['a.ts#L12-L20', 'a.ts', 12, 20],
  ['b/src/a.ts:12', 'b/src/a.ts', 12],
  ['[a.yml:9](/home/u/r/a.yml#L5)', '/home/u/r/a.yml', 5],
  ['C:\\r\\doc\\a.md:24-24', 'C:\\r\\doc\\a.md', 24],
  ['[a.md:21](/D:/r/a.md:21)', 'D:/r/a.md', 21],
  ['`my docs/a b.md:3`', 'my docs/a b.md', 3],
  ['[a](</r/a b.md:3>)', '/r/a b.md', 3],
  ['docs/a%20b.md:3', 'docs/a%20b.md', 3],
  ['`a.py:25` … `:116`', 'a.py', 25],
  ['`a.py` … `:116`', 'a.py', 116],
  ['line 42 of `A.swift`', 'A.swift', 42],
  ['In `@src/a.tsx` around lines 12 - 17', 'src/a.tsx', 12, 17],
  ['【F:src/a.py†L10-L30】', 'src/a.py', 10, 30],
  ['app/(shop)/[id]/page.tsx:7', 'app/(shop)/[id]/page.tsx', 7],
  ['Makefile:3', 'Makefile', 3],
  ['src/résumé.ts', 'src/résumé.ts'],
])('%s is read alone and in a sentence', (text, file, line = undefined, endLine = undefined) => {
  expect(parseLocation(text)).toEqual({ file, line, endLine });
  expect(findLocation(`It leaks (${text}), twice.`).citation).toEqual({ file, line, endLine });
});

test.each(['', 'flush()', '12:30', 'https://example.com:8080/a.ts', 'the retry loop'])('%j is no location', (text) => {
  expect(parseLocation(text)).toBeUndefined();
});
