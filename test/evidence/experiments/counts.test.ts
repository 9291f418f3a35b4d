import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readTestOutput } from '../../../src/evidence/experiments/counts';

// What the real runners printed, without the stack lines of their own code. Each project but `none` has two passing
// tests and a skipped one. `failing` adds a failed assertion, `unloadable` a file that imports a missing module, `both`
// the two, and `missing` a test that calls a function which its module lacks.
const recorded = JSON.parse(readFileSync(new URL('runner-output.json', import.meta.url), 'utf8'));

const counts = (ran, failed, skipped, failedToLoad = false) => ({ ran, failed, skipped, failedToLoad });
const nothingRan = counts(0, 0, 0, true);
const USUAL = {
  none: counts(0, 0, 0),
  passing: counts(2, 0, 1),
  failing: counts(3, 1, 1),
  unloadable: counts(2, 0, 1, true),
  both: counts(3, 1, 1),
  missing: counts(3, 1, 1, true),
  empty: undefined,
  export: nothingRan,
  todo: counts(1, 1, 1),
};
const stopsAtLoading = { unloadable: nothingRan, both: nothingRan };
const UNUSUAL = {
  mocha: stopsAtLoading,
  deno: stopsAtLoading,
  pytest: stopsAtLoading,
  'pytest-q': stopsAtLoading,
  'pytest-qq': stopsAtLoading,
  cargo: stopsAtLoading,
  rspec: stopsAtLoading,
  // It does not say how many passed once one has failed.
  ava: { failing: counts(1, 1, 1), both: counts(1, 1, 1), missing: counts(1, 1, 1, true) },
  go: { passing: counts(1, 0, 0), failing: counts(2, 1, 0), unloadable: counts(1, 0, 0, true), both: counts(2, 1, 0) },
  'go-v': { failing: counts(4, 2, 1), both: counts(4, 2, 1) },
};

describe('the counts in a test gate’s output', () => {
  it.each(Object.keys(recorded))('reads %s', (runner) => {
    for (const [scene, output] of Object.entries<string>(recorded[runner])) {
      const expected = { ...USUAL, ...UNUSUAL[runner] }[scene];
      expect.soft(readTestOutput(output), scene).toEqual(expected);
      expect.soft(readTestOutput(output.replaceAll('\n', '\r\n')), `${scene}, with CRLF`).toEqual(expected);
    }
  });

  it.each([
    ['== 1 passed, 2 deselected, 1 xfailed, 1 xpassed, 3 warnings in 61.20s (0:01:01) ==', counts(1, 0, 4)],
    ['1..3\n# tests 3\n# pass  2\n# skip  1\n\n# ok', counts(2, 0, 1)],
    ['Ran 4 tests in 0.1s\n\nOK (skipped=1, expected failures=2)', counts(1, 0, 3)],
    ['      Tests  2 passed | 1 expected fail | 1 todo (4)', counts(2, 0, 2)],
    ['test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.00s', counts(1, 0, 4)],
    ['ok  \tm/a\t0.002s [no tests to run]', counts(0, 0, 0)],
    ["make: 'test' is up to date.\n", counts(0, 0, 0)],
    ["make: Nothing to be done for 'test'.\n", counts(0, 0, 0)],
    ["make: Nothing to be done for 'build'.\n./check.sh\nall good\n", undefined],
    [
      'Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 1 s\n[INFO] Tests run: 5, Failures: 1, Errors: 1, Skipped: 1',
      counts(4, 2, 1),
    ],
    ['5 tests completed, 1 failed, 1 skipped', counts(4, 1, 1)],
    ['Passed!  - Failed:     0, Passed:     3, Skipped:     1, Total:     4, Duration: 5 ms', counts(3, 0, 1)],
    ['Test summary: total: 124, failed: 2, succeeded: 121, skipped: 1, duration: 2.5s', counts(123, 2, 1)],
    [
      'Test run summary: Passed!\n  total: 12\n  failed: 0\n  succeeded: 12\n  skipped: 0\n  duration: 2s',
      counts(12, 0, 0),
    ],
    ['Test Run Failed.\nTotal tests: 39\n     Passed: 33\n     Failed: 4\n    Skipped: 2', counts(37, 4, 2)],
    ['Running 3 tests using 1 worker\n\n  3 passed (1.2s)', counts(3, 0, 0)],
    [
      'Running 7 tests using 2 workers\n  1 failed\n    a.spec.ts:3:1 › a\n  1 flaky\n    a.spec.ts:9:1 › b\n  1 skipped\n  2 did not run\n  2 passed (1.1m)',
      counts(4, 1, 3),
    ],
    ['OK (3 tests, 5 assertions)', counts(3, 0, 0)],
    ['4 runs, 6 assertions, 1 failures, 0 errors, 1 skips', counts(3, 1, 1)],
    ["test/a.ts(1,10): error TS2305: Module './a' has no exported member 'b'.", nothingRan],
    ['AssertionError [ERR_ASSERTION]: 1 == 2\n\nNode.js v20.20.2', undefined],
    ["warning: Cannot find module 'optional'\nall good", undefined],
    ['', undefined],
  ])('reads %j', (output, expected) => expect(readTestOutput(output)).toEqual(expected));

  it('sums workspaces, also behind their names, and leaves out files that declare no test', () => {
    const behind = (prefix, output) => output.replace(/^/gm, prefix);
    const output = [
      recorded['node-tap'].passing,
      recorded['node-spec'].empty,
      behind('@shop/web:test: ', recorded.jest.passing),
      behind('packages/api test: ', recorded.vitest.passing),
      recorded.jest.none,
    ].join('\n');
    expect(readTestOutput(output)).toEqual(counts(6, 0, 3));
  });

  it('gets through a flood', () => {
    const flood = [' ', '1', '1 a', '=', '1 a, ', '\x1b[', '\n'].map((piece) => `${piece.repeat(2000)}\n`.repeat(300));
    expect(readTestOutput(flood.join('') + recorded.cargo.passing)).toEqual(counts(2, 0, 1));
  });
});
