import fs from 'node:fs';
import { expect, test } from 'vitest';
import { windows } from '../support/platform';
import { folder, repository } from '../support/sandbox';
import { review } from './support';

test('every file reads as it was, whatever the user types afterwards', async () => {
  const project = repository({ 'a.ts': 'a\n', 'other.ts': 'other\n', 'dir/x.ts': 'x\n' });
  project.write({ 'a.ts': 'reviewed\n', 'other.ts': 'context\n' });
  const { frozen } = await review(project, { kind: 'uncommitted', paths: ['a.ts'] });
  project.write({ 'a.ts': 'later\n', 'other.ts': 'later\n', 'later.ts': 'later\n' });
  const read = (path) => frozen.read(path, 'new');
  expect(await Promise.all(['a.ts', 'other.ts', 'later.ts', 'dir'].map(read))).toEqual([
    'reviewed\n',
    'context\n',
    undefined,
    undefined,
  ]);
  expect(await frozen.read('a.ts', 'old')).toBe('a\n');
});

test('reviewed files survive git gc, and what is gone reads as undefined', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.write({ 'a.ts': 'staged\n' });
  project.git('add', '-A');
  const run = await review(project, { kind: 'staged' });
  project.git('reset', '-q', '--hard');
  project.git('gc', '-q', '--prune=now');
  expect(await run.frozen.read('a.ts', 'new')).toBe('staged\n');
  fs.rmSync(run.folder, { recursive: true });
  expect([await run.frozen.read('a.ts', 'new'), await run.frozen.read('a.ts', 'old')]).toEqual([undefined, 'a\n']);
  expect(await run.frozen.paths()).toEqual(['a.ts']);
});

test.skipIf(windows)('a review of files reads the others from disk, but nothing outside the root', async () => {
  const [project, outside] = [repository({ 'a.ts': 'a\n', 'b.ts': 'b\n' }), folder({ secret: 'secret\n' })];
  fs.symlinkSync(outside.root, project.at('out'));
  fs.symlinkSync('b.ts', project.at('alias.ts'));
  const { frozen } = await review(project, { kind: 'files', paths: ['a.ts'] });
  expect(await frozen.read('alias.ts', 'new')).toBe('b\n');
  for (const path of [
    'out/secret',
    outside.at('secret'),
    `../${outside.root.split('/').at(-1)}/secret`,
    '.git/config',
  ]) {
    expect(await frozen.read(path, 'new')).toBeUndefined();
  }
  await expect(review(project, { kind: 'files', paths: ['out/secret'] })).rejects.toThrow('leads outside');
});
