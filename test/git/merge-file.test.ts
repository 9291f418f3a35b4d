import { expect, test } from 'vitest';
import { mergeFile } from '../../src/git/merge-file';
import { scratch } from '../support/sandbox';

const example = (name) => `\ntest('${name}', () => {\n  ok('é ${name}');\n});\n`;
const merge = async (ours, base, theirs, keepsBothAdditions) => {
  const versions = { ours: Buffer.from(ours), base: Buffer.from(base), theirs: Buffer.from(theirs) };
  return (await mergeFile(scratch('merge'), versions, keepsBothAdditions))?.toString();
};

test.each(['\n', '\r\n'])('two tests added at the end are both kept whole, with line ends %j', async (end) => {
  const file = (...names) => names.map(example).join('').replaceAll('\n', end);
  expect(await merge(file('a', 'b'), file('a'), file('a', 'c'), true)).toBe(file('a', 'b', 'c'));
  expect(await merge(file('a', 'b'), file('a'), file('a', 'c'), false)).toBeUndefined();
});

test('two changes to one line collide, also where additions are kept', async () => {
  expect(await merge(example('b'), example('a'), example('c'), true)).toBeUndefined();
});
