import { expect, test } from 'vitest';
import { narrowed, piecesOf } from '../../../src/evidence/experiments/narrow';

const scripts = { pretest: 'npm run lint', lint: 'evalmd README.md', test: 'tsc && nyc mocha', unit: 'jest | tee log' };
const FILES = {
  'package.json': JSON.stringify({ scripts }),
  'web/package.json': '{"scripts":{"test":"xo && ava"}}',
  'src/lib.rs': '',
};
const files = { read: (path) => FILES[path], isFolder: (path) => /^(?:tests?\/?|web)$/.test(path) };

test.each([
  ['npm test', ['tsc', 'nyc mocha']],
  ['npm run unit', ['jest | tee log']],
  ['cd web && yarn test', ['web: ava']],
  ['ruff check . && pytest -q', ['pytest -q']],
  ['export A=1 && npm test', ['export A=1 && npm test']],
])('the gate %s comes to %j', (line, expected) => {
  const pieces = piecesOf({ line, folder: '' }, files);
  expect(pieces.map(({ line, folder }) => (folder ? `${folder}: ${line}` : line))).toEqual(expected);
});

const TESTS = ['test/a.test.js', 'tests/test_a.py', 'tests/api.rs', 'test/$(x).test.js'];

test.each([
  ['vitest run --coverage', 'a.ts', 'vitest run --coverage.enabled=false ./test/a.test.js'],
  ['CI=1 npx jest test', 'a.js', 'CI=1 npx jest --coverage=false --runTestsByPath ./test/a.test.js'],
  ['c8 --100 node --test test/', 'a.js', 'node --test ./test/a.test.js'],
  ["nyc mocha -r test/setup.js 'test/**/*.js'", 'a.js', 'mocha -r test/setup.js --bail ./test/a.test.js'],
  ['uv run pytest -q --cov=a tests', 'a.py', 'uv run pytest -q -x ./tests/test_a.py'],
  ['go test -race ./...', 'pkg/a.go', 'go test -race -count=1 -failfast ./pkg'],
  ['cargo test --workspace -- -q', 'src/a.rs', 'cargo test --manifest-path ././Cargo.toml --lib --test api -- -q'],
  ['go test ./...', 'a;b/a.go', undefined],
  ['pytest', 'a.js', undefined],
  ['make test', 'a.js', undefined],
])('%s, for a break in %s, is narrowed to %s', (line, source, expected) => {
  expect(narrowed({ line, folder: '' }, source, TESTS, files)?.line).toBe(expected);
});
