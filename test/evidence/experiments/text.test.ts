import { expect, test } from 'vitest';
import {
  changesAnAssertion,
  flawOfNewTests,
  quietLosses,
  withFewerAssertions,
} from '../../../src/evidence/experiments/assertions';
import { changesBehaviour, needsNoTest } from '../../../src/evidence/experiments/behaviour';
import { sourceReaders } from '../../../src/evidence/experiments/source-readers';

test.each([
  ['a.js', 'return !u.banned;', 'return u.banned;', true],
  ['a.js', 'if (age >= 18) go();', 'if (age > 18) go();', true],
  ['a.js', 'return n + 1;', 'return n;', true],
  ['a.js', "get('http://a');", "get('http://b');", true],
  ['a.js', "const a = 'x // y';", "const a = 'x // z';", true],
  ['a.js', 'one();\ntwo();\n', 'one();\n', false],
  ['a.js', 'return a - b;', 'return a - b; // The difference.', false],
  ['a.js', "f('a', b)", '/**\n Why.\n */\nf(\n  "a",\n  b,\n);', false],
  [
    'a.py',
    'def f():\n    return 1\n',
    '"""Sums."""\ndef f():\n    """One.\n\n    Always."""\n    return 1  # one\n',
    false,
  ],
  ['a.py', 'run(\n    """select 1"""\n)', 'run(\n    """select 2"""\n)', true],
  ['a.py', 'if a:\n    f()\n    g()\n', 'if a:\n    f()\ng()\n', true],
  ['a.py', 'if a:\n  f()\n', 'if a:\n    f()\n', false],
  ['a.ts', 'type A = 1;\nf();', 'type A = 1 | 2;\nexport interface B {\n  b: A;\n}\nf();', false],
  ['a.ts', 'type A = 1\nf(1)', 'type A = 1\nf(2)', true],
  ['a.ts', 'export interface A {\n  a: 1;\n\n  b: 2;\n}', 'export interface A {\n  a: 1;\n\n  b?: 3;\n}', false],
  [
    'a.ts',
    'export const f = (a) => a;',
    "import { A } from './a';\nexport const f = <T>(a: A<T>): T => a as T;",
    false,
  ],
  ['a.ts', '', "export type { A } from './a';\nexport type B = [\n1,\n];", false],
  ['a.tsx', 'const A = (p) => <p>{p.a}</p>;', 'const A = (p: P) => <p>{p.a}</p>;', false],
  ['a.ts', 'enum A { b = 1 }', 'enum A { b = 2 }', true],
  ['a.ts', 'f(1)', 'f(2', true],
  ['a.py', 'a = b // 2', 'a = b // 3', true],
])('whether a test could notice %s going from %j to %j', (path, before, after, expected) => {
  expect(changesBehaviour(path, before, after)).toBe(expected);
});

test('a screen has markup, and a script lies beside the product', () => {
  expect(needsNoTest('src/Cart.tsx', '() => <p>Empty</p>')).toBe('screens');
  expect(needsNoTest('src/price.tsx', '(a) => a * 1.2')).toBeUndefined();
  expect(needsNoTest('scripts/release.py', '')).toContain('scripts');
  expect(needsNoTest('src/scripts/parse.py', '')).toBeUndefined();
});

test.each([
  [
    'a.js',
    "import assert from 'node:assert';\nconst { half } = require('./half');\ntest('half', async () => {\n  // Later.\n});",
    'empty',
  ],
  ['a.js', "describe('half', () => {\n  it('halves', () => {\n    expect(true).toBe(true);\n  });\n});", 'empty'],
  ['a.py', 'from half import half\n\ndef test_half():\n    assert True\n', 'empty'],
  ['a.go', 'package a\n\nimport "testing"\n\nfunc TestHalf(t *testing.T) {}\n', 'empty'],
  ['a.go', 'func TestHalf(t *testing.T) {\n\tt.Skip()\n\tt.Fail()\n}\n', 'skipped'],
  ['a.js', "test('half', () => same(half(4), 2));", 'no-assertion'],
  ['a.js', "import { half } from './half.js'; test('half', (t) => t.is(half(4), 2));", undefined],
  ['a.js', "require('node:assert').equal(half(4), 2);", undefined],
  ['a.js', "import { equal } from 'node:assert/strict';\ntest('half', () => equal(half(4), 2));", undefined],
  ['a.ts', 'import {\n  ok,\n  deepEqual as same,\n} from "assert";\nit("half", () => same(half(4), 2));', undefined],
  ['a.js', "const { equal: eq } = require('assert').strict;\ntest('half', () => eq(half(4), 2));", undefined],
  ['a.js', "import * as must from 'uvu/assert';\ntest('half', () => must.is(half(4), 2));", undefined],
  ['a.js', "import { equal } from 'node:assert';\ntest('half', () => half(4));", 'no-assertion'],
  ['a.js', "import { equal } from './half.js';\ntest('half', () => equal(half(4), 2));", 'no-assertion'],
  ['a.js', "import { ok } from 'node:assert';\ntest('half', () => ok(true));", 'empty'],
  ['a.js', "test('half', () => require('node:assert').ok(true));", 'empty'],
  ['a.py', 'def test_half():\n    assert 1 == half(2)\n', undefined],
  ['a.py', 'def test_half():\n    with pytest.raises(TypeError):\n        half(None)\n', undefined],
  ['a.go', 'func TestHalf(t *testing.T) {\n\tif half(4) != 2 {\n\t\tt.Errorf("no")\n\t}\n}\n', undefined],
])('what is wrong with the new %s holding %j', (path, after, flaw) => {
  expect(flawOfNewTests([{ path, before: '', after }])).toBe(flaw);
});

test('a test that moved, or whose import did, is no new one', () => {
  const text = "import { a } from './a.js';\ntest('a', () => same(a, 1));\n";
  const moved = [
    { path: 'a.js', before: text, after: '' },
    { path: 'b.js', before: '', after: text },
  ];
  expect(flawOfNewTests(moved)).toBeUndefined();
  expect(flawOfNewTests([{ path: 'a.js', before: text, after: text.replace('./a', './b') }])).toBeUndefined();
});

test('an emptied test is a loss, and a removed one where the runner does not count it', () => {
  const one = "test('a', () => {\n  assert.ok(a);\n});\n";
  const file = (path, before, after) => ({ path, before, after });
  expect(quietLosses([file('a.js', one, "test('a', () => {\n});\n")], true)).toEqual(['a.js']);
  expect([true, false].map((isCounted) => quietLosses([file('a.js', one, '')], isCounted))).toEqual([[], ['a.js']]);
  expect(quietLosses([file('a.js', one, ''), file('b.js', '', one)], false)).toEqual([]);
});

test('an assertion that is imported by name is changed like any other', () => {
  const text = (call) => `import { equal } from 'node:assert';\n${call}\n`;
  const changes = (call) => changesAnAssertion({ path: 'a.js', before: text('equal(f(), 5);'), after: text(call) });
  expect([changes('equal(f(), 6);'), changes('equal(\n  f(),\n  5,\n);')]).toEqual([true, false]);
});

test('an assertion is changed by its value, and not by its layout', () => {
  const changes = (after) => changesAnAssertion({ path: 'a.js', before: "expect(f('a')).toBe(5);\n", after });
  expect([changes("expect(f('a')).toBe(6);"), changes('expect(\n  f("a"),\n).toBe(5)')]).toEqual([true, false]);
});

test.each([
  ["assert.match(fs.readFileSync('src/sum.js', 'utf8'), /a \\+ b/);", true],
  ["const file = new URL('../src/sum.js', import.meta.url);\nassert.ok((await readFile(file)).includes('+'));", true],
  ['assert "a + b" in (ROOT / "shop.py").read_text()', true],
  ['assert "a + b" in inspect.getsource(add)', true],
  ["const out = spawnSync('node', ['src/sum.js']);\nassert.equal(readFileSync('out.txt'), out.stdout);", false],
  ["const sum = require('../src/sum.js');\nassert.equal(sum(readFileSync('rows.txt')), 5);", false],
  ["vm.runInNewContext(readFileSync('src/sum.js', 'utf8'), page);", false],
  ["assert.equal(load().port, JSON.parse(readFileSync('ports.json')).web);", false],
  ["assert.equal(readFileSync(join(out, 'sum.js'), 'utf8'), 'built');", false],
  ["assert.ok(readFileSync('fixtures/checksum.js'));", false],
])('%j reads the changed code as text: %s', (after, reads) => {
  const found = sourceReaders([{ path: 'a.test.js', before: '', after }], ['src/sum.js', 'shop.py', 'ports.json']);
  expect(found.length > 0).toBe(reads);
});

test.each([
  ['a.test.js', "import {\n  equal, // loose\n  deepStrictEqual as same,\n} from 'node:assert';", 'same(f(), 1);'],
  ['a.test.js', "import assert from 'node:assert';\nconst { equal } = assert;", 'equal(f(), 1);'],
  ['test_a.py', 'from tools import assert_equal as eq', 'eq(f(), 1)'],
  ['test_a.py', 'from tools import (\n    helper,\n    assert_equal as eq,\n)', 'eq(f(), 1)'],
])('in %s, after %j, the assertion is %s and not the import', (path, imports, call) => {
  const [asserting, idle] = [`${imports}\n${call}\n`, `${imports}\nf()\n`];
  const flaw = (after) => flawOfNewTests([{ path, before: '', after }]);
  expect([flaw(asserting), flaw(idle)]).toEqual([undefined, 'no-assertion']);
  expect(withFewerAssertions([{ path, before: asserting, after: idle }])).toEqual([path]);
});

test.each(["assert.ok(true, 'works');", 'assert.equal(1, 1);', 'expect(x).toBe(x);', 'assert_eq!(1, 1);'])(
  '%s asserts nothing',
  (after) => expect(flawOfNewTests([{ path: 'a.test.js', before: '', after }])).toBe('empty'),
);

test('an assertion is not lost by moving, by its layout, or with a file that is renamed', () => {
  const [one, two] = ['expect(f()).toBe(1);\n', 'expect(g()).toBe(2);\n'];
  const lost = (a, b = '') =>
    withFewerAssertions([
      { path: 'a.js', before: one + two, after: a },
      { path: 'b.js', before: '', after: b },
    ]);
  const other = 'expect(h()).toBe(3);\n';
  expect([lost(one, two), lost(`${one.trim()} ${two}`), lost('', one + other)]).toEqual([[], [], []]);
  expect([lost(one), lost(one, other), lost('', one)]).toEqual([['a.js'], ['a.js'], ['a.js']]);
  expect(lost('', other.repeat(3)), 'other tests do not make up for a deleted file').toEqual(['a.js']);
});
