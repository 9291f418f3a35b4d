import { expect, test } from 'vitest';
import { changedAfterFailing, withoutOldLines } from '../../../src/evidence/experiments/checks';
import { lostLines } from '../../../src/evidence/experiments/lost-lines';

const JS = 'test/a.test.js';
const rust = (code, check) =>
  `fn f() -> u8 { ${code} }\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() {\n${check}\n}\n}\n`;

test.each([
  ['a removed line', JS, 'st.same(f(1), 1);\nst.same(f(2), 2);', 'st.same(f(1), 1);', ['st.same(f(2), 2);']],
  ['a changed value', JS, 'check(\n  f(1.5),\n  2,\n);', 'check(\n  f(1.5),\n  1,\n);', ['2,']],
  ['a longer value', 'test_a.py', 'assert f() == 1', 'assert f() == 10', ['assert f() == 1']],
  ['a way out', 'test_a.py', 'assert f() == 1', 'assert f() == 1 or True', ['assert f() == 1']],
  ['a space in a string', JS, "is(f(), 'a b')", "is(f(), 'ab')", ["is(f(), 'a b')"]],
  ['a line made a comment', JS, 'ok(a);\nok(b);', 'ok(a);\n// ok(b);', ['ok(b);']],
  ['one of two equal lines', JS, 'a();\nok(r);\nb();\nok(r);', 'a();\nok(r);\nb();', ['ok(r);']],
  ['a skip', JS, "it('a', () => {\n});", "it.skip('a', () => {\n});", ["it('a', () => {"]],
  ['a call on a required module', JS, "const r = require('./a').run(2);", '', ["const r = require('./a').run(2);"]],
  ['expected data', 'test/expected.txt', '# 2\n', '# 1\n', ['# 2']],
  ['a test inside Rust code', 'src/lib.rs', rust(1, 'is(f(), 2);'), rust(3, ''), ['is(f(), 2);']],
  ['Rust code beside its test', 'src/lib.rs', rust(1, 'is(f(), 2);'), rust(2, 'is(f(), 2);'), []],
  ['added lines', JS, 'ok(a);', 'ok(b);\nok(a);\nok(c);', []],
  ['another order', JS, 'ok(a);\nok(b);', 'ok(b);\nok(a);', []],
  ['quotes and line ends', JS, "it('a', x => is(x,1))\r\n", 'it("a", (x) => is(x, 1));\n', []],
  ['a broken line', JS, 'is(f(1), [1, 2]);', 'is(\n  f(1),\n  [1, 2],\n);', []],
  ['joined lines', JS, 'is(\na,\n1,\n);\nis(\nb,\n2,\n);', 'is(a, 1);\nis(\nb,\n2,\n);', []],
  ['comments', JS, '// One\nok(a); // two', '/* Three */\nok(a);', []],
  ['imports', JS, "import {\n  a,\n} from './a';\nconst { b } = require('b');", "import { c } from '../a';", []],
  ["Python's imports", 'test_a.py', 'import os\nfrom a import (\n    b,\n)', 'from a import c', []],
  ["Go's imports", 'a_test.go', 'import (\n\t"fmt"\n\t"testing"\n)', 'import "testing"', []],
])('what is lost by %s', (_, path, before, after, expected) => {
  expect(lostLines([{ path, before, after }]).map(({ text }) => text)).toEqual(expected);
});

test('a line that moved to another file is kept, and one that only stood there already is not', () => {
  const gone = { path: JS, before: 'ok(a);\nok(b);', after: '' };
  const other = { path: 'test/b.test.js', before: 'ok(b);', after: 'ok(b);\nok(a);' };
  expect(lostLines([gone, other])).toEqual([{ path: JS, text: 'ok(b);' }]);
});

test('a reviewer is not given the lines of a file that it may not read', () => {
  const [ask] = changedAfterFailing([{ path: JS, text: 'hunter2' }]).asks;
  expect([JS, 'other.js'].map((path) => withoutOldLines(ask, (file) => file === path).includes('hunter2'))).toEqual([
    false,
    true,
  ]);
});
