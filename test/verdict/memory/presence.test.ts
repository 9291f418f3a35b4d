import { expect, test } from 'vitest';
import { presenceOf } from '../../../src/verdict/memory/presence';

const text = (lines) => lines.split(' ').join('\n');

test.each([
  ['a new line', 'a b', 'a x b', 'top a x b', 'present'],
  ['a new line', 'a b', 'a x b', 'top a b', 'absent'],
  ['a changed line', 'a b', 'a x', 'a y', 'partly'],
  ['a second copy of a line', 'a x', 'a x x', 'a x b', 'absent'],
  ['a new block', 'a', 'a x }', 'a y }', 'absent'],
  ['a new order', 'a b c', 'a c b', 'a c b end', 'present'],
  ['a new order', 'a b c', 'a c b', 'a b c end', 'absent'],
  ['no change', 'a b', 'a  b', 'c', undefined],
])('%s, from "%s" to "%s", in "%s" is %s', (_, before, after, now, presence) => {
  expect(presenceOf(text(before), text(after), text(now))).toBe(presence);
});
