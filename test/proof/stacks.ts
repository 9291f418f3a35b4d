// One small project for each real runner. Its `add` is right only when the second number is 0, and its tests are green.
// `code(sum, more)` is its source file, and `tests(...cases)` its test file.

import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';

const NODE_HEAD = "import assert from 'node:assert';\nimport test from 'node:test';\n";

function stack({ source, code, testFile, tests, example, files, ...rest }) {
  const usual = [example('zero', 'add(2, 0)', 2), example('nothing', 'add(0, 0)', 0)];
  /** The source with this sum, and the usual tests followed by `cases`. */
  const version = (sum, ...cases) =>
    source === testFile
      ? { [source]: code(sum) + tests(...usual, ...cases) }
      : { [source]: code(sum), [testFile]: tests(...usual, ...cases) };
  const red = example('both', 'add(2, 3)', 5);
  return {
    ...rest,
    source,
    code,
    testFile,
    tests,
    example,
    usual,
    version,
    red,
    files: { ...files, ...version('a - b') },
  };
}

export const node = stack({
  gate: 'node --test',
  source: 'src/sum.js',
  code: (sum) => `export function add(a, b) {\n  return ${sum};\n}\n`,
  testFile: 'test/sum.test.js',
  tests: (...cases) => `${NODE_HEAD}import { add } from '../src/sum.js';\n${cases.join('')}`,
  example: (name, call, value) => `test('${name}', () => assert.equal(${call}, ${value}));\n`,
  files: { 'package.json': '{ "type": "module" }\n', '.gitignore': 'node_modules\n' },
});

const VITEST = realpathSync(new URL('../../node_modules/vitest/vitest.mjs', import.meta.url));

/** Its packages are a link to our own, which a workspace keeps as a link. */
export const vitest = stack({
  ...node,
  gate: 'npm test',
  install: `mkdir -p node_modules/.bin && ln -s '${dirname(VITEST)}' node_modules/vitest && ln -s ../vitest/vitest.mjs node_modules/.bin/vitest`,
  tests: (...cases) => node.tests(...cases).replace("test from 'node:test'", "{ test } from 'vitest'"),
  files: {
    'package.json': '{ "type": "module", "scripts": { "test": "vitest run" } }\n',
    '.gitignore': 'node_modules\n',
  },
});

export const nodeTest = (imports, ...cases) => `${NODE_HEAD}${imports}\n${cases.join('')}`;

export const pytest = stack({
  gate: 'python3 -m pytest',
  source: 'shop.py',
  code: (sum) => `def add(a, b):\n    return ${sum}\n`,
  testFile: 'tests/test_shop.py',
  tests: (...cases) => `import pytest\nfrom shop import add\n${cases.join('')}`,
  example: (name, call, value) => `\n\ndef test_${name}():\n    assert ${call} == ${value}\n`,
  files: {
    'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n',
    '.gitignore': '__pycache__\n.pytest_cache\n.venv\n*.egg-info\n',
  },
});

export const go = stack({
  gate: 'go test ./...',
  source: 'sum.go',
  code: (sum) => `package shop\n\nfunc add(a, b int) int {\n\treturn ${sum}\n}\n`,
  testFile: 'sum_test.go',
  tests: (...cases) => `package shop\n\nimport "testing"\n${cases.join('')}`,
  example: (name, call, value) =>
    `\nfunc Test_${name}(t *testing.T) {\n\tif ${call} != ${value} {\n\t\tt.Fail()\n\t}\n}\n`,
  files: { 'go.mod': 'module shop\n\ngo 1.19\n' },
});

export const cargo = stack({
  gate: 'cargo test --offline',
  source: 'src/lib.rs',
  code: (sum) => `pub fn add(a: i32, b: i32) -> i32 {\n    ${sum}\n}\n`,
  testFile: 'src/lib.rs',
  tests: (...cases) => `\n#[cfg(test)]\nmod tests {\n    use super::*;\n${cases.join('')}}\n`,
  example: (name, call, value) => `\n    #[test]\n    fn ${name}() {\n        assert_eq!(${call}, ${value});\n    }\n`,
  files: {
    'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    '.gitignore': 'target\nCargo.lock\n',
  },
});

/** The tests reach the code by its package's name, through a link in node_modules. */
export const workspace = stack({
  gate: 'npm test',
  install: 'npm install --offline --no-audit --no-fund --no-package-lock',
  source: 'packages/sum/index.js',
  code: node.code,
  testFile: 'packages/app/app.test.js',
  tests: (...cases) => nodeTest("import { add } from '@shop/sum';", ...cases),
  example: node.example,
  files: {
    'package.json': JSON.stringify({ workspaces: ['packages/*'], scripts: { test: 'node --test' } }),
    'packages/sum/package.json': JSON.stringify({
      name: '@shop/sum',
      version: '1.0.0',
      type: 'module',
      main: 'index.js',
    }),
    'packages/app/package.json': JSON.stringify({ name: 'app', type: 'module', dependencies: { '@shop/sum': '*' } }),
    '.gitignore': 'node_modules\n',
  },
});

/** The tests reach the code through an absolute path in the environment. */
export const editable = stack({
  ...pytest,
  gate: '.venv/bin/python -m pytest',
  install:
    'python3 -m venv --system-site-packages --without-pip .venv && .venv/bin/python -m pip install -q --no-index --no-build-isolation -e .',
  source: 'src/shop/__init__.py',
  files: { 'pyproject.toml': pytest.files['pyproject.toml'], '.gitignore': pytest.files['.gitignore'] },
});
