import { expect, test } from 'vitest';
import { testsKept, withoutOldLines } from '../../../src/evidence/experiments/checks';
import { compareTests } from '../../../src/evidence/experiments/lost-statements';

const JS = 'test/a.test.js';
const rust = (code, check) =>
  `fn f() -> u8 { ${code} }\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() {\n${check}\n}\n}\n`;
const go = (body) => `package a\nfunc TestA(t *testing.T) {\n${body}\n}\n`;
const table = (rows) => `test.each([${rows}])('a', (n, m) => is(f(n), m));`;
const lostBy = async (...files) => (await compareTests(files)).lost.map(({ text }) => text);

test.each([
  ['a removed statement', JS, 'st.same(f(1), 1);\nst.same(f(2), 2);', 'st.same(f(1), 1);', ['st.same(f(2), 2);']],
  ['a changed value', JS, 'check(\n  f(1.5),\n  2,\n);', 'check(\n  f(1.5),\n  1,\n);', ['check( f(1.5), 2, );']],
  ['a longer value', 'test_a.py', 'assert f() == 1', 'assert f() == 10', ['assert f() == 1']],
  ['a longer list', JS, 'is(f(), [1]);', 'is(f(), [1, 2]);', ['is(f(), [1]);']],
  ['a way out', 'test_a.py', 'assert f() == 1', 'assert f() == 1 or True', ['assert f() == 1']],
  ['a space in a string', JS, "is(f(), 'a b')", "is(f(), 'ab')", ["is(f(), 'a b')"]],
  ['a statement made a comment', JS, 'ok(a);\nok(b);', 'ok(a);\n// ok(b);', ['ok(b);']],
  ['one of two equal statements', JS, 'a();\nok(r);\nb();\nok(r);', 'a();\nok(r);\nb();', ['ok(r);']],
  ['a skip', JS, "it('a', () => {\nok(a);\n});", "it.skip('a', () => {\nok(a);\n});", ["it('a', () => …);"]],
  ["Python's skip", 'test_a.py', 'def test_a():\n  f()', '@unittest.skip\ndef test_a():\n  f()', ['def test_a(): …']],
  ['a t.Fatal', 'a_test.go', go('if f() {\nt.Fatal()\n}'), go('if f() {\n}'), ['t.Fatal()']],
  ['a row of a table', JS, table('[1, 2], [3, 4]'), table('[1, 2]'), ['[3, 4]']],
  ['a call on a required module', JS, "const r = require('./a').run(2);", '', ["const r = require('./a').run(2);"]],
  ['expected data', 'test/expected.txt', '# 2\n', '# 1\n', ['# 2']],
  ['a language with no grammar', 'test/A.kt', '// One\nis(f(), 1)\nis(g(), 2)', 'is(f(), 1)', ['is(g(), 2)']],
  ['a file that no longer parses', JS, 'ok(a);\nok(b);', 'ok(a);\nok(b', ['ok(b);']],
  ['a test inside Rust code', 'src/lib.rs', rust(1, 'is(f(), 2);'), rust(3, ''), ['is(f(), 2);']],
  ['Rust code beside its test', 'src/lib.rs', rust(1, 'is(f(), 2);'), rust(2, 'is(f(), 2);'), []],
  ['added statements', JS, "it('a', () => { ok(a); });", "it('a', () => { q.skip(2); ok(a); });\nit('b', g);", []],
  ['an added row', JS, table('[1, 2]'), table('[1, 2], [3, 4]'), []],
  ["a row of Go's", 'a_test.go', go('c := []C{{1}}'), go('c := []C{\n{1},\n{2},\n}'), []],
  ["a row of pytest's", 'test_a.py', '@each([1])\ndef test_a(n):\n  f(n)', '@each([1, 2])\ndef test_a(n):\n  f(n)', []],
  ['an added method', 'ATest.java', 'class A { void a() { f(); } }', 'class A { void a() { f(); } void b() {} }', []],
  [
    'an added example',
    'a_spec.rb',
    "describe A do\nit 'a' do\nf\nend\nend",
    "describe A do\nit 'a' do\nf\nend\nit('b') { g }\nend",
    [],
  ],
  ['another order', JS, 'ok(a);\nok(b);', 'ok(b);\nok(a);', []],
  ['quotes and line ends', JS, "it('a', x => is(x,1))\r\n", 'it("a", (x) => is(x, 1));\n', []],
  ['a broken line', JS, 'is(f(1), [1, 2]);', 'is(\n  f(1),\n  [1, 2],\n);', []],
  ["a formatter's brackets", 'test_a.py', 'assert f() == 1, "no"', 'assert (\n  f() == 1\n), "no"', []],
  ['comments', JS, '// One\nok(a); // two', '/* Three */\nok(a);', []],
  ['imports', JS, "import {\n  a,\n} from './a';\nconst { b } = require('b');", "import { c } from '../a';", []],
  ["Python's imports", 'test_a.py', 'import os\nfrom a import (\n    b,\n)', 'from a import c', []],
  ["Go's imports", 'a_test.go', 'import (\n\t"fmt"\n\t"testing"\n)\n', 'import "testing"\n', []],
])('what is lost by %s', async (_, path, before, after, expected) => {
  expect(await lostBy({ path, before, after, isCode: path.startsWith('src/') })).toEqual(expected);
});

test('a statement that moved to another file is kept, and one that only stood there already is not', async () => {
  const gone = { path: JS, before: 'ok(a);\nok(b);', after: '' };
  expect(await lostBy(gone, { path: 'test/b.test.js', before: 'ok(b);', after: 'ok(b);\nok(a);' })).toEqual(['ok(b);']);
});

test('a reviewer is not given the statements of a file that it may not read', () => {
  const [ask] = testsKept([{ path: JS, text: 'hunter2' }]).asks;
  const isTold = (path) => withoutOldLines(ask, (file) => file === path).includes('hunter2');
  expect([JS, 'other.js'].map(isTold)).toEqual([false, true]);
});
