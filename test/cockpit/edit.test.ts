import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyEdit, changeFile, createFile } from '../../src/cockpit/edit/edit';
import { addToField, setFields } from '../../src/cockpit/edit/fields';
import { agentSectionEdit, initEdit } from '../../src/cockpit/edit/init';
import { newLogEdit, newPromptEdit } from '../../src/cockpit/edit/new';
import { deferEdit } from '../../src/cockpit/edit/repair';
import { changeState } from '../../src/cockpit/edit/state-json';
import { windows } from '../support/platform';
import { folder, repository, scratch } from '../support/sandbox';
import { healthy, STATE, withCockpit } from './project';

test('a state edit changes only the bytes it means to', async () => {
  const project = healthy();
  project.write({
    [STATE]: '\ufeff{\r\n\t"x" : 1.10,\r\n\t"q": ["a", "b", "c"],\r\n\t"s": [\r\n\t\t"\\u00e9"\r\n\t]\r\n}',
  });
  const changes = [
    { removeFrom: 'q', item: 'a' },
    { addTo: 'q', item: 'd' },
    { addTo: 's', item: 'f' },
    { set: 'n', to: null },
  ];
  applyEdit({ root: project.root, files: await changeState(await project.model(), changes) });
  expect(project.read(STATE)).toBe(
    '\ufeff{\r\n\t"x" : 1.10,\r\n\t"q": ["b", "c", "d"],\r\n\t"s": [\r\n\t\t"\\u00e9",\r\n\t\t"f"\r\n\t],\r\n\t"n": null\r\n}',
  );
});

test('a front matter edit keeps comments, unknown keys, line ends and bytes that are not UTF-8', () => {
  const bytes = (status) => Buffer.from(`---\r\n# caf\xe9\nStatus:  ${status} # why\r\nx: 1\r\n---\r\nbody`, 'latin1');
  const { root, at } = folder({ 'p.md': bytes('queued') });
  applyEdit({ root, files: changeFile(root, 'p.md', (text) => setFields(text, { status: 'shipped' })) });
  expect(fs.readFileSync(at('p.md'))).toEqual(bytes('shipped'));
});

test.each([
  ['k: pending # soon', 'k: b # soon'],
  ['k: a', 'k: [a, b]'],
  ['k: [a]', 'k: [a, b]'],
  ['k:\n  - a # one\nz: 1', 'k:\n  - a # one\n  - b\nz: 1'],
  ['k: |\n  a', 'k: |\n  a\n  b'],
])('adding to %j keeps its form', (before, after) => {
  expect(addToField(`---\n${before}\n---\n`, 'k', 'b')).toBe(`---\n${after}\n---\n`);
});

test('an edit writes nothing when one file has changed since the preview, or cannot be written', () => {
  const project = folder({ a: 'old', b: 'old' });
  const { root } = project;
  const [a, b] = ['a', 'b'].map((file) => changeFile(root, file, () => 'new')[0]);
  project.write({ b: 'theirs' });
  expect(() => applyEdit({ root, files: [a, b] })).toThrow(
    expect.objectContaining({ code: 'conflict', message: expect.stringMatching(/^b has changed/) }),
  );
  expect(() => applyEdit({ root, files: [a, createFile(root, 'x/y', ''), createFile(root, 'b/c', '')] })).toThrow(
    'Cannot write',
  );
  expect([project.read('a'), project.read('b'), fs.readdirSync(root)]).toEqual(['old', 'theirs', ['a', 'b']]);
});

test.skipIf(windows)('a link is followed inside the project, and never out of it', async () => {
  const project = folder({ 'AGENTS.md': 'Be brief.' });
  fs.symlinkSync('AGENTS.md', project.at('CLAUDE.md'));
  const section = () => agentSectionEdit({ root: project.root, folder: 'cockpit' }, 'CLAUDE.md');
  applyEdit(section());
  expect(project.read('AGENTS.md')).toMatch(/^Be brief.\n\n## Cockpit\n\n@cockpit\/now.md\n/);
  expect(section().files).toEqual([]);
  fs.symlinkSync(scratch('outside'), project.at('docs'));
  await expect(initEdit(project.root)).rejects.toMatchObject({ code: 'refused' });
});

test.each([[undefined], [{ 'a.js': '' }]])('a new cockpit is green, with first commit %j', async (files) => {
  const project = withCockpit(repository(files));
  const edit = await initEdit(project.root);
  applyEdit(edit);
  expect(edit.files).toHaveLength(10);
  expect(await project.verdicts()).toEqual([]);
  applyEdit(agentSectionEdit(edit, 'CLAUDE.md'));
  project.commit();
  expect(await project.findings()).toEqual([]);
});

test('init adds only what is missing, and stays out of an unrelated cockpit folder', async () => {
  const project = healthy();
  applyEdit(await initEdit(project.root));
  expect(project.git('status', '--short').split('\n')).toEqual(
    ['README.md', 'architecture.md', 'carte.md', 'templates/'].map((name) => `?? cockpit/${name}`),
  );
  expect((await initEdit(folder({ 'cockpit/dial.js': '' }).root)).folder).toBe('casp');
});

test("a new prompt uses the project's template, takes dots in its slug, and joins the queue", async () => {
  const project = healthy();
  project.write({ 'cockpit/templates/session-prompt.md': '---\nowner: me\n---\n# Title\n\n## Contexte\n' });
  applyEdit(await newPromptEdit(await project.model(), '0.4-close', '2026-02-01'));
  expect(project.read('docs/plan/sessions/PHASE-0.4-CLOSE.md')).toMatch(
    /owner: me\nstatus: queued\n.*next_after: phase-2\n---\n# 0.4-close\n\n## Contexte/s,
  );
  expect(project.state().phases_queued).toEqual(['phase-2', '0.4-close']);
  expect(await project.verdicts()).toEqual([]);
  await expect(newPromptEdit(await project.model(), '0.4-close')).rejects.toMatchObject({ code: 'refused' });
  await expect(newPromptEdit(await project.model(), '../x')).rejects.toMatchObject({ code: 'usage' });
});

test('logs are numbered by day unless the project counts on, and need a readable state', async () => {
  const project = healthy();
  const name = async (day) => newLogEdit(await project.model(), 'x', day).files[0].file;
  expect([await name('2026-01-01'), await name('2026-01-03')]).toEqual([
    'session-logs/26-01-01-003-x.md',
    'session-logs/26-01-03-001-x.md',
  ]);
  project.write({ 'session-logs/26-01-02-003-y.md': '', 'session-logs/34-OLD.md': '' });
  expect(await name('2026-01-03')).toBe('session-logs/26-01-03-004-x.md');
  project.write({ [STATE]: '{' });
  await expect(name('2026-01-03')).rejects.toThrow('cockpit/state.json:1');
});

test('a deferred item joins the backlog once, on one line', async () => {
  const project = healthy();
  for (const item of ['Clear the\n## timer', 'Second', 'Second']) applyEdit(deferEdit(await project.model(), item));
  expect(project.read('cockpit/roadmap.md')).toMatch(/\|\n\n## Backlog\n\n- Clear the ## timer\n- Second\n$/);
});
