import { expect, test } from 'vitest';
import { askedLine, sizeNote } from '../../src/verdict/show/asked';

const subject = { target: { kind: 'uncommitted' }, label: 'changes', files: [{ path: 'a', added: 2, removed: 1 }] };

test("the size in a run's line comes from its facts, and words that look like it are not taken for it", () => {
  const run = (question, asked = askedLine('Review', subject, question)) => ({
    role: 'code-review',
    subject,
    question,
    asked,
  });
  expect(sizeNote(run())).toBe('(1 file, +2 -1)');
  expect(sizeNote(run('Is it safe?'))).toBe('(changes: 1 file, +2 -1)');
  expect(sizeNote(run(undefined, 'Fix the label (1 file, +2 -1)'))).toBe('');
});
