import fs from 'node:fs';
import { expect, test } from 'vitest';
import { repository } from '../support/sandbox';
import { contents, numbered, review } from './support';

test('uncommitted changes hold edits, untracked files, deletions and renames, and leave .git alone', async () => {
  const project = repository({ 'a.ts': numbered(20), 'gone.ts': 'bye\n', 'old.ts': 'kept\nas it was\n' });
  project.write({ 'a.ts': numbered(20).replace('line 2\n', 'two\n2\n').replace('line 15\n', ''), 'new.ts': 'hi\n' });
  fs.rmSync(project.at('gone.ts'));
  project.git('mv', 'old.ts', 'renamed.ts');
  const before = contents(project.root, 'git');
  const { subject, diff, frozen, stale } = await review(project);
  expect(subject.files).toMatchObject([
    {
      path: 'a.ts',
      status: 'modified',
      added: 2,
      removed: 2,
      hunks: [
        { start: 2, end: 3 },
        { start: 16, end: 16 },
      ],
    },
    { path: 'gone.ts', status: 'deleted', added: 0, removed: 1, hunks: [] },
    { path: 'new.ts', status: 'added', added: 1, removed: 0, hunks: [{ start: 1, end: 1 }] },
    { path: 'renamed.ts', status: 'renamed', oldPath: 'old.ts', hunks: [] },
  ]);
  expect(diff()).toContain('+++ b/new.ts\n@@ -0,0 +1 @@\n+hi\n');
  expect(await frozen.paths()).toEqual(['a.ts', 'gone.ts', 'new.ts', 'renamed.ts']);
  expect(await frozen.read('gone.ts', 'old')).toBe('bye\n');
  expect(await stale()).toEqual([]);
  expect(contents(project.root, 'git')).toEqual(before);
});
