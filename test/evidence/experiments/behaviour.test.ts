import { expect, test } from 'vitest';
import { effectOf, needsNoTest } from '../../../src/evidence/experiments/behaviour';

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
  ['a.js', 'f(a, b);\nexports = { f, g };', 'f(a, b);\nexports = { f };', false],
  ['a.js', 'f(a < b);', 'f(a <= b);', true],
  ['a.js', 'x = (a + b) * c;', 'x = a + b * c;', true],
  ['a.js', "s.split(',');", "s.split(';');", true],
  ['a.js', "import { f } from './a';\nf();", "import { f } from './b';\nf();", true],
  ['a.js', 'f();', "import './polyfill';\nf();", true],
  ['a.go', 'package a\nfunc f() int { return 1 }', 'package a\n\n// One.\nfunc f() int {\n\treturn 1\n}', false],
  ['a.rb', 'def f\n  1\nend', '=begin\nOne\n=end\ndef f # always\n  1\nend', false],
  ['a.kt', 'fun f() = 1', '// One.\nfun f() =\n  1', false],
  ['a.nim', '', 'echo 1', true],
  ['bin/tool', '', '#!/bin/sh\nexit 1', true],
  ['.github/workflows/ci.yml', '', 'on: push', false],
  ['requirements.txt', 'flask==2', 'flask==3', false],
  ['requirements/dev.in', 'tox', 'tox>=4', false],
  ['Dockerfile', '', 'FROM scratch', false],
])('whether a test could notice %s going from %j to %j', async (path, before, after, expected) => {
  expect((await effectOf(path, before, after)) === 'changes').toBe(expected);
});

test('a screen has markup, and a script lies beside the product', () => {
  expect(needsNoTest('src/Cart.tsx', '() => <p>Empty</p>')).toBe('screens');
  expect(needsNoTest('src/price.tsx', '(a) => a * 1.2')).toBeUndefined();
  expect(needsNoTest('scripts/release.py', '')).toContain('scripts');
  expect(needsNoTest('src/scripts/parse.py', '')).toBeUndefined();
  expect(needsNoTest('src/parse.bench.ts', '')).toContain('scripts');
  expect(needsNoTest('src/bench.ts', '')).toBeUndefined();
  expect(needsNoTest('crates/core/benches/parse.rs', '', 'crates/core')).toContain('scripts');
  expect(needsNoTest('crates/core/src/scripts/parse.rs', '', 'crates/core')).toBeUndefined();
  expect(needsNoTest('examples/shop/src/cart.js', '', 'examples/shop')).toContain('scripts');
});
