import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { failingLines } from '../../src/runs/gate-output';
import { scratch } from '../support/sandbox';

test("stack frames of the runtime and of packages are left out, and the project's own are kept", () => {
  const logPath = path.join(scratch(), 'gate.log');
  const own = ['AssertionError: 5 !== 6', '    at total (/shop/src/cart.js:3:9)'];
  const others = [
    '    at Test.run (node:internal/test_runner/test:796:25)',
    '    Test.runInAsyncScope (node:async_hooks:206:9)',
    '    at /shop/node_modules/mocha/lib/runner.js:1:2',
  ];
  fs.writeFileSync(logPath, [...own, ...others].join('\n'));
  expect(failingLines({ result: 'failed', logPath }, 8)).toBe(own.join('\n'));
});

test("a failure's message is shown when TAP gives it as a block", () => {
  const logPath = path.join(scratch('gate'), 'log');
  const block = "not ok 1 - sum\n  error: |-\n    The totals differ:\n    \n    5 !== 6\n  code: 'E'\n";
  fs.writeFileSync(logPath, block + '# tally\n'.repeat(20));
  expect(failingLines({ result: 'failed', logPath }, 8)).toContain('error: The totals differ: 5 !== 6\n');
});

test('the tests that failed are named, and none that passed', () => {
  const logPath = path.join(scratch('gate'), 'log');
  fs.writeFileSync(logPath, `${'  ✓ counts a failed request\n'.repeat(9)}  ✕ adds tax (3 ms)\n${'tally\n'.repeat(9)}`);
  expect(failingLines({ result: 'failed', logPath }, 8)).toMatch(/^ {2}✕ adds tax \(3 ms\)\n…/);
});
