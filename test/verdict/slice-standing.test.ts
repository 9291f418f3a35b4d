import { expect, test } from 'vitest';
import { sliceStanding } from '../../src/verdict/show/slice-standing';

test.each([
  [{ paused: true }, 'paused'],
  [{ paused: true, workCommit: 'abc' }, 'sent back'],
  [{ workCommit: 'abc' }, 'parked'],
])('a slice that waits with %j is called %s', (facts, word) => {
  expect(sliceStanding({ outcome: 'running' }, { stage: 'done', result: 'parked', ...facts }).word).toBe(word);
});
