import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { changesBetween, diffBetween, readAt } from '../../../src/git/raw/changes';
import { pruneStore } from '../../../src/git/raw/prune';
import { restore } from '../../../src/git/raw/restore';
import { takeSnapshot } from '../../../src/git/raw/snapshot';
import { usingStore } from '../../../src/git/raw/store';
import { windows } from '../../support/platform';
import { folder, repository, scratch } from '../../support/sandbox';
import { contents, filesOf, ODD_NAMES, readsEverything } from '../support';

async function measure(project, act) {
  const store = scratch('store');
  const before = await takeSnapshot(project.root, store);
  act();
  const after = await takeSnapshot(project.root, store, before);
  const { changes, newlyIgnored } = await changesBetween(store, before, after);
  const statuses = Object.fromEntries(changes.map(({ path, status }) => [path, status]));
  const undo = (paths = changes.map(({ path }) => path)) => restore(project.root, store, before, paths);
  return { store, before, after, statuses, newlyIgnored, undo };
}

function backdate(store) {
  for (const id of fs.readdirSync(`${store}/snapshots`)) fs.utimesSync(`${store}/snapshots/${id}`, 1, 1);
}

test.skipIf(windows)('edits that git hides are measured', async () => {
  const project = repository({ assumed: 'a\n', skipped: 's\n', mode: 'm\n', ends: 'e\n' });
  project.git('update-index', '--assume-unchanged', 'assumed');
  project.git('update-index', '--skip-worktree', 'skipped');
  project.git('config', 'core.fileMode', 'false');
  project.git('config', 'core.autocrlf', 'input');
  const { statuses, store, before, after } = await measure(project, () => {
    project.write({ assumed: 'b\n', skipped: 't\n', ends: 'e\r\n' });
    fs.chmodSync(project.at('mode'), 0o600);
  });
  expect(statuses).toEqual(filesOf(['assumed', 'ends', 'mode', 'skipped'], () => 'modified'));
  expect(await diffBetween(store, before, after, ['ends'])).toMatch(/^diff --git a\/ends b\/ends\n.*\n-e\n\+e\r\n$/s);
  expect((await diffBetween(store, before, after)).match(/^diff /gm)).toHaveLength(3);
  expect(await diffBetween(store, before, after, [])).toBe('');
});

test('after a stash and a switch of branch, the earlier content is still there after git gc', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.write({ 'a.ts': 'mine\n' });
  const { before, after, store, statuses } = await measure(project, () => {
    project.git('stash', '-q');
    project.git('checkout', '-qb', 'other');
  });
  expect([before.branch, before.stash, statuses]).toEqual(['main', undefined, { 'a.ts': 'modified' }]);
  expect(after).toMatchObject({ branch: 'other', head: before.head, stash: project.git('rev-parse', 'stash') });
  project.git('stash', 'drop');
  project.git('gc', '-q', '--prune=now');
  expect(`${await readAt(store, before, 'a.ts')}`).toBe('mine\n');
  expect(await readAt(store, before, 'absent.ts')).toBeUndefined();
});

test('changed ignore rules neither add nor delete a file, and what they newly hide is named', async () => {
  const project = repository({ '.gitignore': '.env\nbuild/\n', '.env': 'SECRET\n', 'build/out': 'out\n' });
  project.write({ 'notes.txt': 'notes\n' });
  const { statuses, newlyIgnored, undo, store, after } = await measure(project, () =>
    project.write({ '.gitignore': 'notes.txt\nhidden.ts\ndist\n', 'hidden.ts': 'h\n', 'dist/new': 'n\n' }),
  );
  expect([statuses, newlyIgnored]).toEqual([{ '.gitignore': 'modified', 'hidden.ts': 'added' }, ['dist/']]);
  expect(await readAt(store, after, 'build/out')).toBeUndefined();
  expect((await undo(['.env', 'build/out', '../x', '.git/config'])).restored).toEqual(['.env']);
  expect([project.has('.env'), project.has('build/out')]).toEqual([true, true]);
});

test('a repository started in an untracked folder deletes nothing', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.write({ 'lib/b.ts': 'b\n' });
  const { statuses } = await measure(project, () => repository({ 'c.ts': 'c\n' }, project.at('lib')));
  expect(statuses).toEqual({ 'lib/c.ts': 'added' });
});

test('files in a submodule are measured under their path', async () => {
  const project = repository();
  repository({ 's.ts': 's\n' }, fs.mkdirSync(project.at('sub'), { recursive: true }));
  project.commit();
  const { statuses } = await measure(project, () => project.write({ 'sub/s.ts': 't\n' }));
  expect(statuses).toEqual({ 'sub/s.ts': 'modified' });
});

test('odd names and 3,000 paths are undone, in a folder without git too', async () => {
  const project = folder(filesOf(ODD_NAMES, () => 'old\n'));
  const many = Array.from({ length: 3000 }, (_, index) => `new/${'long'.repeat(50)}/${index}`);
  fs.mkdirSync(project.at('empty'));
  const original = contents(project.root);
  const { undo } = await measure(project, () => project.write(filesOf([...ODD_NAMES, ...many], () => 'new\n')));
  expect((await undo()).restored).toHaveLength(3000 + ODD_NAMES.length);
  expect(contents(project.root)).toEqual(original);
  expect([project.has('new'), project.has('empty')]).toEqual([false, true]);
});

test.skipIf(windows)('undo never deletes a folder with other files, nor writes through a link', async () => {
  const [project, outside] = [repository({ x: 'x\n', 'd/f': 'f\n' }), folder({ f: 'outside\n' })];
  const { undo } = await measure(project, () => {
    for (const name of ['x', 'd']) fs.rmSync(project.at(name), { recursive: true });
    project.write({ 'x/added': 'added\n' });
    fs.symlinkSync(outside.root, project.at('d'));
  });
  project.write({ 'x/mine': 'mine\n' });
  expect(await undo(['x', 'x/added', 'd/f'])).toEqual({
    restored: ['x/added'],
    left: [
      { path: 'd/f', reason: expect.stringMatching(/^d .*a folder/) },
      { path: 'x', reason: expect.stringContaining('other files') },
    ],
  });
  expect([project.read('x/mine'), outside.read('f')]).toEqual(['mine\n', 'outside\n']);
});

test('a file too large to keep is named and measured, and undo leaves it', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  const large = Buffer.alloc(17 * 1024 * 1024);
  project.write({ shrinks: large, stays: large });
  const { before, statuses, undo } = await measure(project, () => project.write({ shrinks: 'small', appears: large }));
  expect(before.notCovered).toEqual(['shrinks', 'stays'].map((path) => ({ path, reason: 'larger than 16 MB' })));
  expect(statuses).toEqual({ appears: 'added', shrinks: 'modified' });
  expect((await undo()).restored).toEqual([]);
  expect([project.has('appears'), project.read('shrinks')]).toEqual([true, 'small']);
});

test.skipIf(readsEverything)('what was unreadable is never taken for added, nor the reverse for deleted', async () => {
  const project = repository({ 'a.ts': 'a\n' });
  project.write({ 'shut/mine': 'mine\n' });
  fs.chmodSync(project.at('shut'), 0);
  const { before, statuses, undo } = await measure(project, () => {
    fs.chmodSync(project.at('shut'), 0o755);
    fs.chmodSync(project.at('a.ts'), 0);
  });
  expect(before.notCovered).toEqual([{ path: 'shut', reason: 'cannot be read' }]);
  expect(statuses).toEqual({ 'a.ts': 'modified' });
  expect((await undo(['a.ts', 'shut/mine'])).restored).toEqual([]);
});

test('a damaged cache costs only time', async () => {
  const [project, store] = [repository({ 'a.ts': 'a\n' }), scratch('store')];
  const first = await takeSnapshot(project.root, store);
  fs.writeFileSync(`${store}/repository/index`, 'damaged');
  expect((await takeSnapshot(project.root, store)).id).toBe(first.id);
});

const objectsIn = (repository) =>
  fs
    .readdirSync(`${repository}/objects`, { recursive: true })
    .flatMap((name) => (name.length > 40 ? `${repository}/objects/${name}` : []));
const overwrite = (file, content) => {
  fs.rmSync(file, { recursive: true });
  fs.writeFileSync(file, content);
};

test.each([
  ['no HEAD', true, (at) => fs.rmSync(`${at}/HEAD`)],
  ['a garbled config', true, (at) => overwrite(`${at}/config`, '[[[')],
  ['no refs', true, (at) => fs.rmSync(`${at}/refs`, { recursive: true })],
  ['no attributes', true, (at) => fs.rmSync(`${at}/info`, { recursive: true })],
  ['emptied objects', false, (at) => objectsIn(at).map((file) => overwrite(file, ''))],
  ['no objects', false, (at) => objectsIn(at).map((file) => fs.rmSync(file))],
  ['a file in its place', false, (at) => overwrite(at, 'x')],
  ['nothing left', false, (at) => fs.rmSync(at, { recursive: true })],
])('a store with %s undoes what it still can, says what it cannot, and covers the next run', async (_, whole, harm) => {
  const project = repository({ 'a.ts': 'a\n', 'b.ts': 'b\r\n', '.gitattributes': '* text\n' });
  const { store, before, after, undo } = await measure(project, () => project.write({ 'a.ts': 'one\n' }));
  for (const read of [() => diffBetween(store, before, after), () => readAt(store, before, 'a.ts'), undo]) {
    const kept = scratch('kept');
    fs.cpSync(store, kept, { recursive: true });
    harm(`${store}/repository`);
    if (whole) expect(await read()).toBeTruthy();
    else await expect(read()).rejects.toThrow(/is damaged.*Use git's history/);
    fs.rmSync(store, { recursive: true });
    fs.renameSync(kept, store);
  }
  expect(project.read('a.ts')).toBe(whole ? 'a\n' : 'one\n');

  harm(`${store}/repository`);
  const next = await takeSnapshot(project.root, store);
  project.write({ 'b.ts': 'two\n' });
  await restore(project.root, store, next, ['b.ts']);
  expect(project.read('b.ts')).toBe('b\r\n');
});

test('pruning frees old snapshots, keeps listed and young ones, and waits for an idle store', async () => {
  const [project, store] = [repository(), scratch('store')];
  const snapshotOf = (content) => {
    project.write({ 'a.ts': content });
    return takeSnapshot(project.root, store);
  };
  const [dropped, kept] = [await snapshotOf('dropped'), await snapshotOf('kept')];
  const blob = `${store}/repository/objects/${spawnSync('git', ['hash-object', '--stdin'], { input: 'dropped' }).stdout.toString().trim().replace(/^../, '$&/')}`;
  backdate(store);
  const young = await snapshotOf('young');
  await snapshotOf('last');
  await usingStore(store, () => pruneStore(store, [kept]));
  expect(fs.existsSync(blob)).toBe(true);

  fs.mkdirSync(`${store}/claims/use.${spawnSync('git', ['--version']).pid}.crashed`);
  await pruneStore(store, [kept]);
  expect(fs.existsSync(blob)).toBe(false);
  expect(`${await readAt(store, kept, 'a.ts')} ${await readAt(store, young, 'a.ts')}`).toBe('kept young');
  await expect(restore(project.root, store, dropped, ['a.ts'])).rejects.toMatchObject({ code: 'not-found' });
  expect(project.read('a.ts')).toBe('last');
});

test('snapshots and prunes may run at once, on a new store too', async () => {
  const [project, store] = [repository(), scratch('store')];
  for (let round = 0; round < 5; round++) {
    project.write({ 'a.ts': `round ${round}` });
    const snapshot = () => takeSnapshot(project.root, store);
    const [, ...snapshots] = await Promise.all([pruneStore(store, []), snapshot(), snapshot(), snapshot()]);
    for (const each of snapshots) expect(`${await readAt(store, each, 'a.ts')}`).toBe(`round ${round}`);
    backdate(store);
  }
});
