import fs from 'node:fs';
import { expect, test } from 'vitest';
import { changedSince, fingerprint, treeState } from '../../src/git/tree-state';
import { windows } from '../support/platform';
import { repository } from '../support/sandbox';
import { contents, filesOf, ODD_NAMES } from './support';

function dirtyProject() {
  const project = repository({ 'clean.ts': 'clean\n', 'dirty.ts': 'old\n', 'gone.ts': 'gone\n' });
  project.write({ 'dirty.ts': 'new\n', ...filesOf(ODD_NAMES, (name) => name) });
  fs.rmSync(project.at('gone.ts'));
  if (!windows) fs.symlinkSync('nowhere', project.at('link'));
  return project;
}

test.each([
  ['a commit', (project) => project.commit(), []],
  ['untracking a file', (project) => project.git('rm', '-q', '--cached', 'clean.ts'), []],
  ['a save', (project) => project.write({ 'dirty.ts': 'wen\n', 'added.ts': '' }), ['added.ts', 'dirty.ts']],
  ['a save and a commit', (project) => project.commit('Save', { 'clean.ts': 'saved\n' }), ['clean.ts']],
  ['a deletion', (project) => fs.rmSync(project.at('clean.ts')), ['clean.ts']],
  ['a stash', (project) => project.git('stash', '-q'), ['dirty.ts', 'gone.ts']],
])('%s is measured by what it does to the files', async (_, act, changed) => {
  const project = dirtyProject();
  const [before, print] = [
    JSON.parse(JSON.stringify(await treeState(project.root))),
    await fingerprint(project.root, []),
  ];
  act(project);
  expect(await changedSince(project.root, before)).toEqual(changed);
  expect((await fingerprint(project.root, [])) === print).toBe(changed.length === 0);
});

test('measuring writes nothing in .git', async () => {
  const { root } = dirtyProject();
  const before = contents(root, 'git');
  await fingerprint(root, []);
  await changedSince(root, await treeState(root));
  expect(contents(root, 'git')).toEqual(before);
});

test('the first commit changes no file', async () => {
  const project = repository();
  project.write({ 'a.ts': 'a\n' });
  const before = await treeState(project.root);
  project.commit();
  expect(await changedSince(project.root, before)).toEqual([]);
});

test('the fingerprint skips the exceptions, and sees flagged files and nested repositories', async () => {
  const project = repository({ 'a.ts': 'a\n', 'cockpit/now.md': 'now\n' });
  repository({ 'i.ts': 'i\n' }, fs.mkdirSync(project.at('inner'), { recursive: true }));
  project.git('update-index', '--assume-unchanged', 'a.ts');
  const after = (files) => {
    project.write(files);
    return fingerprint(project.root, ['cockpit']);
  };
  const first = await after({});
  expect(await after({ 'cockpit/now.md': 'later\n', 'cockpit/new.md': '' })).toBe(first);
  expect(new Set([first, await after({ 'a.ts': 'b\n' }), await after({ 'inner/i.ts': 'j\n' })]).size).toBe(3);
});

test.each([
  ['the executable bit is not tracked', (project) => project.git('config', 'core.fileMode', 'false')],
  ['line ends are converted', (project) => project.git('config', 'core.autocrlf', 'true')],
])('a commit keeps the fingerprint where %s', async (_, configure) => {
  const project = repository({ 'a.ts': 'a\r\n' });
  configure(project);
  project.write({ 'a.ts': 'a\r\nb\r\n', 'new.ts': 'new\r\n' });
  for (const name of ['a.ts', 'new.ts']) fs.chmodSync(project.at(name), 0o755);
  const before = await fingerprint(project.root, []);
  project.commit();
  expect(await fingerprint(project.root, [])).toBe(before);
});
