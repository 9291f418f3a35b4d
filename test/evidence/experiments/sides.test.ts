import { describe, expect, it } from 'vitest';
import { classifier } from '../../../src/evidence/classifier';
import { withTestPartsOf } from '../../../src/evidence/experiments/sides-mixed';
import { isTestGate } from '../../../src/evidence/experiments/test-gates';
import { sideOf } from '../../../src/model/file-kinds';

it.each(
  Object.entries({
    test: 'test/helper.js test.js src/a.test.ts pkg/a_test.go pkg/testdata/in.txt conftest.py app/tests.py src/tests.rs src/__mocks__/fs.js src/__snapshots__/a.snap tests/fixtures/package.json tests/expected.md jest.setup.js run-tests.sh Shop.Tests/Cart.cs src/CartTest.java',
    'test-settings':
      'jest.config.js web/vitest.config.mts vitest.unit.config.ts pytest.ini .mocharc.yml .rspec phpunit.xml.dist',
    manifest: 'package.json api/pyproject.toml setup.cfg tox.ini Cargo.toml Makefile',
    prose: 'README.md docs/a.rst web/a.css locales/de.json',
    code: 'src/abTest.ts src/latest.js src/contest.py src/lib.rs go.mod requirements.txt CMakeLists.txt tsconfig.json src/fixtures/league.ts',
  }),
)('knows the files of the side %s', (side, paths) => {
  expect(paths.split(' ').filter((path) => sideOf(path) !== side)).toEqual([]);
});

it('lets a profile correct what a path suggests', async () => {
  const kindOf = await classifier({ tests: ['checks'], code: ['src/spec/**'] });
  expect(['checks/a.js', 'src/spec/a.js', 'test/a.js', 'src/a.js'].map(kindOf)).toEqual([
    'test',
    'code',
    'test',
    'code',
  ]);
});

it('tells a gate that runs tests from one that does not', () => {
  const tests = [
    'npm test',
    'npm t',
    'npm run test:unit',
    'node --test',
    'node test/all.js',
    'node sum.test.js',
    'make test',
    'make check',
    'make lint test',
    './run-tests.sh',
    'scripts/test',
    'uv run pytest',
    'python3 -m unittest',
    'cd backend && go test ./...',
    'CI=1 npx vitest run',
    'cargo test',
    './gradlew check',
    'mvn -q verify',
    'test -f x && bundle exec rspec',
    'sh -c "npm run build && jest"',
    'ctest --test-dir build',
    'dotnet test',
  ];
  const others = [
    'npm run lint',
    'npx eslint src test',
    'ruff check tests',
    'npx tsc -p test',
    'test -f x',
    '[ -d test ]',
    'cd test && ls',
    'go vet ./test/...',
    'go build ./test/...',
    'cargo clippy --tests',
    'cargo check',
    'cargo test --no-run',
    'node --check test/a.js',
    'npm run build',
    'npm run lint:tests',
    'mvn package -DskipTests',
    'NODE_ENV=test node build.js',
    'node latest.js',
    'true',
  ];
  expect(tests.filter((command) => !isTestGate(command, ''))).toEqual([]);
  expect(others.filter((command) => isTestGate(command, ''))).toEqual([]);
  expect(isTestGate('npm run check', 'tsc && npm run unit\nmocha')).toBe(true);
  expect(isTestGate('npm run check', 'tsc && biome check test')).toBe(false);
});

describe('a file with the test parts of another version', () => {
  const rust = (code, test) =>
    `#![allow(unused)]\nuse std::{fs, io};\npub fn a() -> char { ${code} }\n${test && `\n#[cfg(test)]\nmod tests {\n    // }\n    #[test]\n    fn t() { assert_eq!("}", r#"{"#); ${test} }\n}\n`}`;
  const files = {
    'package.json': (code, test) =>
      `${JSON.stringify({ main: code, scripts: { build: code, ...(test && { pretest: test, test, unit: `jest ${test}` }) }, ...(test && { jest: { test } }) }, null, 2)}\n`,
    'pyproject.toml': (code, test) =>
      `[project]\nname = "${code}"\n${test && `[tool.pytest.ini_options]\naddopts = "${test}"\n`}`,
    'setup.cfg': (code, test) => `[metadata]\nname = ${code}\n${test && `[tool:pytest]\naddopts = ${test}\n`}`,
    'tox.ini': (code, test) => `[flake8]\nignore = ${code}\n${test && `[pytest]\naddopts = ${test}\n`}`,
    'Cargo.toml': (code, test) =>
      `[package]\nname = "${code}"\n${test && `[lib]\ntest = ${test === 'old'}\n[[test]]\nname = "${test}"\n`}`,
    Makefile: (code, test) =>
      `CC := ${code}\nbuild:\n\t${code} \\\n  more\n${test && `.PHONY: test\ntest: build\n\t${test}\n`}`,
    'src/lib.rs': rust,
  };

  it.each(Object.entries(files))('%s', async (path, file) => {
    for (const [ours, theirs] of [
      ['new', 'old'],
      ['old', 'new'],
      ['new', ''],
      ['', 'old'],
      ['old', 'old'],
    ]) {
      const mixed = await withTestPartsOf(path, file('kept', ours), file('dropped', theirs));
      if (path === 'package.json') expect(JSON.parse(mixed ?? '')).toEqual(JSON.parse(file('kept', theirs)));
      else expect(mixed).toBe(file('kept', theirs));
      expect(await withTestPartsOf(path, file('same', ours), file('same', theirs))).toBe(file('same', theirs));
    }
  });

  it('keeps code that follows the tests', async () => {
    expect(await withTestPartsOf('a.rs', `${rust("'{'", 'new')}fn b() {}\n`, rust('1', 'old'))).toMatch(
      /'\{'.*fn b.*old/s,
    );
  });

  it.each([
    ['src/a.js', 'a', 'b'],
    ['package.json', '{', '{}'],
    ['a.rs', 'mod inner {\n#[cfg(test)]\nmod tests { #[test] fn t() {} }\n}\n', ''],
    ['a.rs', 'fn a() {', ''],
    ['Makefile', 'ifdef CI\ntest:\n\ta\nendif\n', ''],
  ])('is not made of %s holding %j', async (path, code, tests) =>
    expect(await withTestPartsOf(path, code, tests)).toBeUndefined(),
  );
});
