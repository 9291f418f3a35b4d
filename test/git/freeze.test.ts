import fs from 'node:fs';
import { expect, test } from 'vitest';
import { linux, windows } from '../support/platform';
import { folder, repository, scratch } from '../support/sandbox';
import { contents, filesOf, numbered, ODD_NAMES, readsEverything, review } from './support';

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

test.skipIf(windows)(
  'names holding shell syntax, dashes, pathspec magic, newlines and non-ASCII are only names',
  async () => {
    const project = repository(undefined, fs.mkdirSync(`${scratch()}/a:b "c" é`, { recursive: true }));
    project.commit(
      'Start',
      filesOf(ODD_NAMES.slice(0, 6), () => 'old\n'),
    );
    project.write(filesOf(ODD_NAMES, (name) => `${name}\n`));
    const { paths, frozen } = await review(project);
    expect(paths.sort()).toEqual(ODD_NAMES.toSorted());
    for (const name of ODD_NAMES) {
      expect(await frozen.read(name, 'new')).toBe(`${name}\n`);
      expect((await review(project, { kind: 'uncommitted', paths: [name] })).paths).toEqual([name]);
    }
    expect(project.has('pwned')).toBe(false);
  },
);

// With their folder, these paths are longer than any other system allows.
test.runIf(linux)('3,000 changed paths arrive whole, though they would not fit on a command line', async () => {
  const folderName = Array(4).fill('long'.repeat(50)).join('/');
  const names = Array.from({ length: 3000 }, (_, index) => `${folderName}/${index}.ts`);
  const project = repository({ 'a.ts': 'a\n' });
  project.write(filesOf(names, () => 'new\n'));
  const { paths, diff, stale } = await review(project, { kind: 'uncommitted', paths: names });
  expect(paths).toEqual(names.toSorted());
  expect(diff().match(/^\+new$/gm)).toHaveLength(3000);
  expect(await stale()).toEqual([]);
});

test.skipIf(windows)('a repository with no commit is reviewed, and its nested repositories are named', async () => {
  const project = repository();
  project.write({ 'a.ts': 'a\n', 'bare/b.ts': 'b\n', 'clone/c.ts': 'c\n' });
  repository(undefined, project.at('bare'));
  repository({}, project.at('clone'));
  fs.symlinkSync('nowhere', project.at('dangling'));
  const { paths, leftOut, folder } = await review(project);
  expect(paths).toEqual(['a.ts', 'dangling']);
  expect(leftOut).toEqual({ bare: 'nested repository', clone: 'nested repository' });
  expect(fs.lstatSync(`${folder}/files/dangling`).isFile()).toBe(true);
});

test('an edit inside a submodule is named', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  repository({ 's.ts': 's\n' }, fs.mkdirSync(project.at('sub'), { recursive: true }));
  project.commit();
  project.write({ 'sub/s.ts': 'edited\n' });
  await expect(review(project)).rejects.toThrow('sub (nested repository)');
});

test('lockfiles, binaries, large files and hidden edits are left out by name', async () => {
  const tracked = ['a.ts', 'package-lock.json', 'yarn.lock', 'assumed.ts', 'skipped.ts', 'same.ts'];
  const project = repository(filesOf(tracked, () => 'old\n'));
  project.git('update-index', '--assume-unchanged', 'assumed.ts', 'same.ts');
  project.git('update-index', '--skip-worktree', 'skipped.ts');
  project.write(filesOf(tracked.slice(0, -1), () => 'new\n'));
  project.write({ 'package-lock.json': 'lock\n'.repeat(1e6), 'data.csv': 'row\n'.repeat(1e6), 'logo.png': '\0\x01' });
  project.write(
    filesOf(
      Array.from({ length: 60 }, (_, index) => `node_modules/m/${index}.js`),
      () => 'x',
    ),
  );
  const { subject, paths, diff } = await review(project);
  expect(paths).toEqual(['a.ts']);
  expect(diff().match(/^diff /gm)).toHaveLength(1);
  expect(subject.leftOut.map(({ path, reason, generated }) => [path, reason, generated])).toEqual([
    ['assumed.ts', expect.stringContaining('assume-unchanged'), false],
    ['data.csv', 'larger than 2 MB', false],
    ['logo.png', 'binary file', false],
    ['node_modules/', '60 files: generated file', true],
    ['package-lock.json', 'lockfile', true],
    ['skipped.ts', expect.stringContaining('skip-worktree'), false],
    ['yarn.lock', 'lockfile', true],
  ]);
  expect((await review(project, { kind: 'uncommitted', paths: ['a.ts'] })).leftOut).toEqual({});
  expect((await review(project, { kind: 'uncommitted', paths: ['yarn.lock'] })).paths).toEqual(['yarn.lock']);
});

test('a dump of untracked files is capped, and crowds out no source file', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.write(
    filesOf(
      Array.from({ length: 5100 }, (_, index) => `dump/${index}`),
      () => 'x\n',
    ),
  );
  project.write({ 'src/z.ts': numbered(10) });
  const { paths, leftOut } = await review(project);
  expect(paths).toHaveLength(5000);
  expect(paths).toContain('src/z.ts');
  expect(leftOut).toEqual({ 'dump/': expect.stringContaining('101 files: too many') });
});

test.skipIf(readsEverything)('what cannot be read is named', async () => {
  const project = repository({ 'a.ts': 'a\n', 'locked.ts': 'old\n' });
  project.write({ 'a.ts': 'b\n', 'locked.ts': 'newer\n', 'shut/x.ts': 'x\n' });
  for (const name of ['locked.ts', 'shut']) fs.chmodSync(project.at(name), 0);
  const { leftOut } = await review(project).finally(() => fs.chmodSync(project.at('shut'), 0o755));
  expect(leftOut).toEqual({ 'locked.ts': 'cannot be read', 'shut/': 'cannot be read' });
});

test.runIf(linux)('a name that is not UTF-8 is named', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  fs.writeFileSync(Buffer.from(project.at('caf\xe9.ts'), 'latin1'), 'x\n');
  await expect(review(project)).rejects.toThrow('caf\ufffd.ts (its name');
});

test.skipIf(windows)("the repository's settings run no program, hide no text and leave nothing in .git", async () => {
  const project = repository({ '.gitattributes': '*.ts -diff\n*.md diff=conv\n', 'a.ts': 'a\n', 'b.md': 'b\n' });
  const marker = `${scratch()}/ran`;
  project.git('config', 'core.splitIndex', 'true');
  project.git('update-index', '--split-index');
  project.write({
    '.git/hooks/post-index-change': `#!/bin/sh\ntouch ${marker}\n`,
    'a.ts': 'mixed\r\nends\n',
    'b.md': 'c\n',
  });
  const program = project.at('.git/hooks/post-index-change');
  fs.chmodSync(program, 0o755);
  const settings = {
    'diff.external': program,
    'diff.conv.textconv': program,
    'core.fsmonitor': program,
    'splitIndex.sharedIndexExpire': 'now',
    'core.autocrlf': 'true',
    'core.safecrlf': 'true',
    'diff.noprefix': 'true',
    'color.ui': 'always',
  };
  for (const setting of Object.entries(settings)) project.git('config', ...setting);
  const before = contents(project.root, 'git');
  const { diff } = await review(project);
  expect(diff()).toContain('+++ b/a.ts\n@@ -1 +1,2 @@\n-a\n+mixed\n+ends\n');
  expect(diff()).toContain('-b\n+c\n');
  expect(fs.existsSync(marker)).toBe(false);
  expect(contents(project.root, 'git')).toEqual(before);
});

test('an edit of the same size in the same second as the commit is seen', async () => {
  const project = repository({ 'a.ts': 'one\n' });
  project.write({ 'a.ts': 'two\n' });
  expect((await review(project)).diff()).toContain('+two');
});

test('UTF-16 and Latin-1 files are reviewed as text', async () => {
  const wide = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const project = repository({ 'a.ps1': wide('one\ntwo\n') });
  project.write({ 'a.ps1': wide('one\ndeux\n'), 'b.txt': Buffer.from('é\n', 'latin1') });
  const { diff, frozen } = await review(project);
  expect(diff()).toContain('-two\n+deux\n');
  expect([await frozen.read('a.ps1', 'new'), await frozen.read('b.txt', 'new')]).toEqual(['one\ndeux\n', 'é\n']);
});

test.skipIf(windows)('files, folders and links may swap, and each file keeps its own counts', async () => {
  const project = repository({ 'dir/f': 'f\n', file: 'file\n', link: 'one\ntwo\n', mode: 'm\n', z: 'z\n' });
  for (const name of ['dir', 'file', 'link']) fs.rmSync(project.at(name), { recursive: true });
  fs.symlinkSync(folder({ f: 'outside\n' }).root, project.at('dir'));
  fs.symlinkSync('z', project.at('link'));
  fs.chmodSync(project.at('mode'), 0o755);
  project.write({ 'file/inner': 'inner\n', z: 'z\ndiff --git a/x b/x\n@@ -1 +9 @@\n' });
  const { subject, diff, stale } = await review(project);
  expect(subject.files.map(({ path, added, removed }) => `${path} +${added} -${removed}`)).toEqual([
    'dir +1 -0',
    'dir/f +0 -1',
    'file +0 -1',
    'file/inner +1 -0',
    'link +1 -2',
    'mode +0 -0',
    'z +2 -0',
  ]);
  expect(diff()).not.toContain('outside');
  expect(await stale()).toEqual([]);
});

test('a conflicted merge is reviewed with its markers, but not as staged', async () => {
  const project = repository({ 'a b.ts': 'base\n' });
  project.git('checkout', '-qb', 'other');
  project.commit('Theirs', { 'a b.ts': 'theirs\n' });
  project.git('checkout', '-q', 'main');
  project.commit('Ours', { 'a b.ts': 'ours\n' });
  expect(() => project.git('merge', 'other')).toThrow();
  expect((await review(project)).diff()).toContain('+<<<<<<<');
  await expect(review(project, { kind: 'staged' })).rejects.toMatchObject({ code: 'conflict' });
});

test('files outside a sparse checkout are not deletions, and a new one there is reviewed', async () => {
  const project = repository({ 'in/a.ts': 'a\n', 'out/b.ts': 'b\n' });
  project.git('sparse-checkout', 'set', '--sparse-index', 'in');
  project.write({ 'in/intended.ts': 'i\n' });
  project.git('add', '-N', 'in/intended.ts');
  project.write({ 'out/new.ts': 'new\n' });
  expect(await review(project)).toMatchObject({ paths: ['in/intended.ts', 'out/new.ts'], subject: { leftOut: [] } });
});

test('a linked worktree is reviewed on its own', async () => {
  const main = repository({ 'a.ts': 'a\n', 'b.ts': 'b\n' });
  const linked = folder();
  main.git('worktree', 'add', '-q', '-b', 'side', linked.root);
  main.write({ 'a.ts': 'main\n' });
  linked.write({ 'b.ts': 'linked\n' });
  linked.git('add', 'b.ts');
  for (const kind of ['uncommitted', 'staged']) {
    const { paths, frozen } = await review(linked, { kind });
    expect([paths, await frozen.read('a.ts', 'new')]).toEqual([['b.ts'], 'a\n']);
  }
});

test.each([
  [{ kind: 'uncommitted' }, 'nothing-to-review'],
  [{ kind: 'staged' }, 'nothing-to-review'],
  [{ kind: 'uncommitted', paths: ['a.ts'] }, 'nothing-to-review'],
  [{ kind: 'range', range: 'HEAD..HEAD' }, 'nothing-to-review'],
  [{ kind: 'uncommitted', paths: ['typo.ts'] }, 'usage'],
  [{ kind: 'uncommitted', paths: ['../a.ts'] }, 'usage'],
  [{ kind: 'commit', rev: '--all' }, 'usage'],
  [{ kind: 'commit', rev: 'HEAD:a.ts' }, 'usage'],
  [{ kind: 'commit', rev: 'HEAD..HEAD' }, 'usage'],
  [{ kind: 'since', rev: '' }, 'usage'],
  [{ kind: 'range', range: 'HEAD' }, 'usage'],
  [{ kind: 'range', range: '--output=x..HEAD' }, 'usage'],
  [{ kind: 'branch', base: 'nope' }, 'usage'],
  [{ kind: 'files', paths: ['typo.ts'] }, 'usage'],
  [{ kind: 'files', paths: ['.git/config'] }, 'nothing-to-review'],
  [{ kind: 'files', paths: ['a.ts'], lines: { start: 5, end: 6 } }, 'usage'],
])('%j on a clean tree is refused as %s', async (target, code) => {
  await expect(review(repository({ 'a.ts': 'a\n' }), target)).rejects.toMatchObject({ code });
});

test('without git, a change is refused but files and questions work', async () => {
  const project = folder({ 'src/a.ts': numbered(9), 'src/b.bin': '\0', 'src/node_modules/m.js': 'm' });
  await expect(review(project, { kind: 'staged' }, false)).rejects.toMatchObject({ code: 'no-git' });
  expect((await review(project, { kind: 'question' }, false)).paths).toEqual([]);
  const whole = await review(project, { kind: 'files', paths: ['src'] }, false);
  expect(whole.subject.files).toMatchObject([{ path: 'src/a.ts', status: 'whole', hunks: [{ start: 1, end: 9 }] }]);
  expect(whole.leftOut).toEqual({ 'src/b.bin': 'binary file', 'src/node_modules/': 'generated file' });
  const part = await review(project, { kind: 'files', paths: ['src/a.ts'], lines: { start: 3, end: 99 } }, false);
  expect(part.subject).toMatchObject({ label: 'src/a.ts:3-9', files: [{ hunks: [{ start: 3, end: 9 }] }] });
});
