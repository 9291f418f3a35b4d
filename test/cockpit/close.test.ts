import fs from 'node:fs';
import { expect, test } from 'vitest';
import { draftText, parseDraft } from '../../src/cockpit/close/draft-file';
import { planClose } from '../../src/cockpit/close/plan';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { hookEdit } from '../../src/cockpit/edit/hook';
import { initEdit } from '../../src/cockpit/edit/init';
import { newLogEdit, slugFor } from '../../src/cockpit/edit/new';
import { dropRows } from '../../src/cockpit/edit/roadmap-page';
import { sessionWork } from '../../src/cockpit/work';
import { finishClose, prepareClose } from '../../src/session/close-cockpit';
import { folder, repository } from '../support/sandbox';
import { healthy, NEXT, prompt, promptAt, SAVED_AS, withCockpit } from './project';

const { env } = process;
const day = '2026-02-01';
const LOG = 'session-logs/26-02-01-001-phase-2.md';
const nextBody = '# Credit notes\n\n## Scope\n\nIssue them.';

function worked() {
  const project = healthy();
  project.write({ 'src/total.js': 'rounded', 'src/new file[1].js': '' });
  return project;
}

async function plan(project, given = {}, evidence = []) {
  const { cockpit, draft } = await prepareClose(project.location, { env, given, evidence });
  return planClose(cockpit, draft, { day });
}

const close = async (...args) => finishClose(await plan(...args), { env });
const snapshot = (project) => [
  project.git('rev-parse', 'HEAD'),
  project.git('status', '-s', '-uall'),
  project.git('diff'),
  project.git('diff', '--cached'),
];

test('a close moves every pointer, in a work commit and then a state commit', async () => {
  const project = worked();
  project.replace(NEXT, 'status:', 'parent_prompt: docs/epic.md\nstatus:');
  project.write({ 'docs/epic.md': prompt('progress:\n  - one'), 'drizzle/0000_a.sql': '' });
  project.setState({ migrations_applied: [] });
  const given = {
    nextBody,
    alternative: 'Refunds',
    focus: 'Credit.',
    actions: [
      { budget: 'An hour', text: 'Sketch.' },
      { budget: 'Full day', text: 'All.' },
    ],
  };
  const closed = await close(project, given, ['- Audit: GO']);

  expect(closed.check.findings).toEqual([]);
  expect(project.git('log', '-2', '--format=%h %s')).toBe(
    `${closed.stateCommit} chore(cockpit): session 001 close\n${closed.workCommit} Phase 2: round the invoice total`,
  );
  expect(project.git('status', '--short')).toBe('');
  expect(project.state()).toMatchObject({
    last_commit: closed.workCommit,
    current_phase: 'phase-2',
    next_prompt: 'docs/plan/sessions/PHASE-CREDIT-NOTES.md',
    phases_queued: ['credit-notes'],
    migrations_applied: ['0000_a'],
  });
  expect(project.read(NEXT)).toContain(`status: shipped\nsession_id: ${closed.sessionId}\nsession_log: ${LOG}\n`);
  expect(project.read('docs/epic.md')).toContain(`  - one\n  - phase-2 shipped in ${closed.sessionId}\n`);
  expect(project.read(LOG)).toMatch(/^---\nphase: phase-2\n.*- Audit: GO.*Alternative: Refunds/s);
  expect(project.read('cockpit/now.md')).toContain('> **Prior** : 2026-01-01 (phase-1 shipped).');
  expect(project.read('cockpit/roadmap.md')).toContain(
    '|---|\n| 1 | Credit notes | `docs/plan/sessions/PHASE-CREDIT-NOTES.md` | queued |\n\n',
  );
  const { now, roadmap } = await project.model();
  expect(now.actions.map(({ text }) => text)).toEqual([expect.stringContaining('CREDIT-NOTES'), 'Sketch.', 'All.']);
  expect(roadmap.shipped).toMatchObject([{ text: 'Round the invoice total', detail: `${day} · ${closed.workCommit}` }]);
});

test('a session can close with its prompt open, and the next one adds its log', async () => {
  const project = worked();
  expect((await close(project, { shipped: false, nextBody })).check.findings).toEqual([]);
  expect(project.state()).toMatchObject({ next_prompt: NEXT, phases_queued: ['phase-2', 'credit-notes'] });
  project.commit('Finish', { 'src/total.js': 'done' });
  const closed = await close(project);
  expect([closed.workCommit, closed.check.findings, project.state().next_phase]).toEqual([
    undefined,
    [],
    'credit-notes',
  ]);
  expect((await project.model()).prompts.find(({ file }) => file === NEXT).logs).toHaveLength(2);
});

test('a log started by hand is completed', async () => {
  const project = worked();
  applyEdit(newLogEdit(await project.model(), 'phase-2', day));
  project.replace(LOG, '<What was decided along the way>', 'Mine.');
  expect((await close(project, { nextBody, summary: 'Rounded.' })).check.findings).toEqual([]);
  expect(project.read(LOG)).toMatch(/phase: phase-2 #.*Rounded\..*Mine\.\n\n## Next/s);
});

test.each(Object.entries(SAVED_AS))('files saved with %s stay that way', async (_, save) => {
  const [plain, saved] = [worked(), worked()];
  const files = ['cockpit/now.md', NEXT];
  for (const file of [...files, 'cockpit/state.json', 'cockpit/roadmap.md'])
    saved.write({ [file]: save(saved.read(file)) });
  const given = { nextBody, focus: 'Two\nlines.' };
  await close(plain, given);
  saved.commit();
  expect((await close(saved, given)).check.findings).toEqual([]);
  for (const file of files) expect(fs.readFileSync(saved.at(file))).toEqual(Buffer.from(save(plain.read(file))));
});

test('only the files shown are committed, and what else is staged stays staged', async () => {
  const outer = healthy();
  fs.mkdirSync(outer.at('app'));
  outer.git('mv', 'cockpit', 'docs', 'session-logs', 'app');
  outer.commit('Move', { 'app/.env': 'old', 'app/gone.js': '' });
  const project = withCockpit(folder({ 'a.js': '', '.env': 'new', '.gitignore': '.env' }, outer.at('app')));
  project.git('rm', '-q', '--cached', '.env');
  fs.rmSync(project.at('gone.js'));
  const planned = await plan(project, { nextBody });
  outer.write({ 'theirs.js': '', 'app/late.js': '' });
  outer.git('add', 'theirs.js', 'app/late.js');
  await finishClose(planned, { env });
  expect(outer.git('show', '--name-status', '--no-renames', '--format=', 'HEAD~')).toBe(
    'D\tapp/.env\nA\tapp/.gitignore\nA\tapp/a.js\nD\tapp/gone.js',
  );
  expect([outer.git('status', '--short'), project.read('.env')]).toEqual(['A  app/late.js\nA  theirs.js', 'new']);
});

test.each(['src/total.js', 'cockpit/now.md'])('a change to %s after the preview stops the close', async (file) => {
  const project = worked();
  const planned = await plan(project);
  project.write({ [file]: 'typed meanwhile' });
  const before = snapshot(project);
  await expect(finishClose(planned, { env })).rejects.toMatchObject({ code: 'conflict' });
  expect(snapshot(project)).toEqual(before);
});

test('when a hook refuses the state commit, the work commit is undone too', async () => {
  const project = worked();
  project.git('add', 'src/total.js');
  project.write({ 'src/total.js': 'staged, then changed' });
  fs.writeFileSync(project.at('.git/hooks/commit-msg'), '#!/bin/sh\n! grep chore "$1"\n', { mode: 0o755 });
  const before = snapshot(project);
  await expect(close(project, { nextBody })).rejects.toThrow('nothing was changed');
  expect(snapshot(project)).toEqual(before);
});

test.each([
  [{ prompt: 'docs/gone.md' }, 'does not exist'],
  [{ phase: 'phase-1' }, 'already shipped'],
  [{ slug: 'phase-1' }, 'new draft'],
  [{ nextPhase: 'phase-2' }, 'both'],
  [{ nextPrompt: 'PHASE-0' }, 'already shipped'],
  [{ nextPrompt: '../outside.md', nextBody }, '.md file in'],
  [{ slug: '../x' }, 'file name'],
])('the draft %j is refused', async (given, cause) => {
  await expect(plan(worked(), given)).rejects.toThrow(cause);
});

test('a close waits for an unfinished merge', async () => {
  const project = worked();
  project.write({ '.git/MERGE_HEAD': project.git('rev-parse', 'HEAD~') });
  await expect(plan(project)).rejects.toThrow('unfinished');
});

test('a draft survives being written to a file and read back', async () => {
  const given = {
    nextBody,
    summary: 'A\n\n### Detail\n\n```\n## Focus\n```',
    commitMessage: 'fix: "it" #1',
    actions: ['15 minutes', '1 hour', 'Half a day'].map((budget) => ({ budget, text: 'B' })),
  };
  const { draft } = await prepareClose(worked().location, { env, given });
  const said = Object.fromEntries(Object.entries(draft).filter(([, value]) => value !== ''));
  expect(parseDraft(draftText(draft), 'close.md')).toEqual(said);
  expect(parseDraft(SAVED_AS.CRLF(draftText(draft)), 'close.md')).toEqual(said);
});

test('a draft file loses no prose, and its mistakes get a line', () => {
  expect(parseDraft('# Close\nIntro\n## Risks\nR\n## Next prompt\n# T\n## Summary\nS', 'f')).toEqual({
    summary: 'Intro\n\n### Risks\n\nR',
    nextBody: '# T\n## Summary\nS',
  });
  expect(() => parseDraft('---\nshiped: no\n---\n', 'f')).toThrow('f:2: "shiped"');
  expect(() => parseDraft('---\nshipped: partly\n---\n', 'f')).toThrow('f:2: "shipped" takes');
  expect(() => parseDraft('', 'f')).toThrow('not a close draft');
});

const hook = (project, name, script) =>
  fs.writeFileSync(project.at(`.git/hooks/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

test("a person's focus moves to Prior, and ours does not", async () => {
  const project = worked();
  project.commit('Focus', { 'cockpit/now.md': '# Now\n\n## Current focus\n\nCall **Ana**\nabout VAT.\n' });
  await close(project, { nextBody });
  project.write({ 'src/total.js': 'more' });
  await close(project);
  expect(project.read('cockpit/now.md')).toMatch(
    /credit-notes is shipped; nothing is queued\.\n\n## Prior[^#]*> Call \*\*Ana\*\*\n> about VAT\.\n$/,
  );
});

test('a log started under another name is the one log', async () => {
  const project = worked();
  applyEdit(newLogEdit(await project.model(), 'notes', day));
  const { logFile } = await close(project);
  expect([logFile, (await project.model()).logs.length]).toEqual(['session-logs/26-02-01-001-notes.md', 3]);
  expect(project.read(logFile)).not.toMatch(/<What|recorded/);
});

test('a row that starts with the number of the phase is its row', async () => {
  const project = worked();
  project.setState({ next_phase: '36-export', phases_queued: ['36-export'] });
  const rows = '| 36 — Export of the ledger | queued |\n| 360 — Import | queued |\n';
  project.write({ 'cockpit/roadmap.md': `# Roadmap\n\n## Phase scoreboard\n\n| Phase | Status |\n|---|---|\n${rows}` });
  await close(project);
  expect(project.read('cockpit/roadmap.md')).toContain(`|---|\n${rows.replace('queued', 'shipped')}\n`);
});

test('a hook that reformats and refuses leaves the close whole or absent, and is named', async () => {
  const project = worked();
  const before = snapshot(project);
  hook(project, 'pre-commit', 'git diff --cached --quiet cockpit && exit 0\necho >> cockpit/state.json; exit 1');
  await expect(close(project)).rejects.toThrow('nothing was changed');
  expect(snapshot(project)).toEqual(before);

  const fixes = (file) =>
    `git diff --cached --quiet ${file} || grep -q tidy ${file} || { echo tidy >> ${file}; exit 1; }`;
  hook(project, 'pre-commit', `${fixes('src/total.js')}\n${fixes('cockpit/now.md')}`);
  await expect(close(project)).rejects.toMatchObject({
    message: expect.stringContaining('changed src/total.js'),
    next: { action: 'close-again' },
  });
  expect((await close(project)).check.ok).toBe(true);
  expect(project.git('status', '--short')).toBe('');
});

test('a refused message leads to giving one, and a bisect is refused', async () => {
  const project = worked();
  hook(project, 'commit-msg', 'grep -qE "^(feat|chore)" "$1"');
  await expect(close(project)).rejects.toMatchObject({ next: { action: 'give-message' } });
  project.git('bisect', 'start');
  await expect(plan(project)).rejects.toThrow('bisect');
});

test('the pre-push hook goes where an install leaves it', async () => {
  const project = healthy();
  project.write({ '.husky/_/h': '', '.husky/pre-push': 'npm test\n' });
  project.git('config', 'core.hooksPath', '.husky/_');
  applyEdit(await hookEdit(project.location));
  expect(project.read('.husky/pre-push')).toMatch(/check --ref.*\nnpm test\n$/s);
  expect((await hookEdit(project.location)).files).toEqual([]);
  project.git('config', 'core.hooksPath', 'node_modules/hooks');
  await expect(hookEdit(project.location)).rejects.toThrow('next install erases');
});

test('any name gives a slug', () => {
  expect(["Fix user's login", '0.4-Close', 'a/b: c?'].map(slugFor)).toEqual(['fix-users-login', '0.4-Close', 'a-b-c']);
});

test('pages saved as Latin-1 take the dashes and dots that a close words itself', async () => {
  const project = worked();
  const latin1 = (text) => Buffer.from(text, 'latin1');
  project.write({
    'cockpit/roadmap.md': latin1('# Été\n\n## Shipped\n\n| Date | Title | Owner |\n|---|---|---|\n'),
    'cockpit/now.md': latin1('# Été\n'),
  });
  await close(project, { nextBody, actions: [{ budget: '1 hour', text: 'Credit.' }] });
  expect(fs.readFileSync(project.at('cockpit/roadmap.md'), 'latin1')).toMatch(/^# Été.*\| - \|.*## Now - Next 3/s);
  expect(fs.readFileSync(project.at('cockpit/now.md'), 'latin1')).toMatch(/^# Été.*if I have\.\.\./s);
});

test.each([
  [{}, /## Next\n\n`[^`]*EXPORT.md`/],
  [{ nextPhase: '' }, /## Next\n\nStill open: `[^`]*EXPORT.md`/],
])('a close with %j does not say that nothing is queued while a prompt is', async (given, next) => {
  const project = worked();
  project.setState({ phases_queued: ['phase-2'] });
  project.commit('Queue', { [promptAt('EXPORT')]: prompt('status: queued') });
  await close(project, given);
  expect(project.read(LOG)).toMatch(next);
  expect(project.read('cockpit/now.md')).not.toContain('nothing is queued');
});

test('a log that was started raises no warning, nor does it once it closes an unfinished session', async () => {
  const project = healthy();
  applyEdit(newLogEdit(await project.model(), 'notes', day));
  expect(await project.findings()).toEqual([]);
  project.write({ 'src/total.js': 'half' });
  expect((await close(project, { shipped: false })).check.findings).toEqual([]);
});

test("what a nested cockpit has closed is not the outer one's work", async () => {
  const outer = healthy();
  outer.commit('Start the API', { 'api/a.js': '1', 'shared.js': '1' });
  applyEdit(await initEdit(outer.at('api')));
  await close({ location: { root: outer.at('api'), folder: 'cockpit' } });
  expect(await sessionWork(await outer.model())).toMatchObject({ files: ['shared.js'], closedInside: ['api'] });
  await close(outer, { nextBody });

  outer.write({ 'api/b.js': '2' });
  await close({ location: { root: outer.at('api'), folder: 'cockpit' } });
  expect(await outer.findings()).toEqual([]);
  outer.commit('Later', { 'api/c.js': '3' });
  expect(await sessionWork(await outer.model())).toMatchObject({ files: ['api/c.js'], closedInside: [] });
});

test("a nested cockpit's own files are not the outer one's work, and its close leaves them uncommitted", async () => {
  const outer = healthy();
  outer.commit('Start the API', { 'api/a.js': '1' });
  applyEdit(await initEdit(outer.at('api')));
  outer.commit();
  await close(outer, { nextBody });
  outer.write({ 'api/cockpit/now.md': '# Now\n', 'api/docs/plan/sessions/idea.md': '# An idea\n' });
  expect((await sessionWork(await outer.model())).files).toEqual([]);

  const fixture = { 'test/sample/cockpit/now.md': '', 'test/sample/cockpit/roadmap.md': '' };
  outer.write({ 'api/b.js': '2', ...fixture });
  expect((await sessionWork(await outer.model())).files).toEqual(['api/b.js', ...Object.keys(fixture)]);
  await close(outer, { shipped: false });
  expect(outer.git('status', '--porcelain')).toBe('M api/cockpit/now.md\n?? api/docs/plan/sessions/idea.md');
});

test('a clean merge of two changes to one file is no work of its own, and an edit made in a merge is', async () => {
  const project = healthy();
  const lines = (first, last, middle = '3') => ({ 'a.txt': `${first}\n2\n${middle}\n4\n${last}\n` });
  project.commit('Start', lines(1, 5));
  project.git('checkout', '-qb', 'side');
  project.commit('First', lines('one', 5));
  project.git('checkout', '-q', '-');
  project.commit('Last', lines(1, 'five'));
  project.git('merge', '-q', '-m', 'Merge', 'side');
  const subjects = async () => (await sessionWork(await project.model())).commits.map(({ subject }) => subject);
  expect((await subjects()).sort()).toEqual(['First', 'Last', 'Start']);
  project.write(lines('one', 'five', 'three'));
  project.git('commit', '-qa', '--amend', '--no-edit');
  expect(await subjects()).toContain('Merge');
});

test("a new cockpit's state.json keeps Prettier's layout, and its tables are hidden from it", async () => {
  const project = withCockpit(repository({ 'a.js': '' }));
  applyEdit(await initEdit(project.root));
  expect(project.read('cockpit/state.json')).toContain('"phases_queued": ["first-plan"],');
  const long = 'a-name-that-is-far-too-long-to-share-one-line-with-its-key';
  await close(project, { shipped: true, nextPhase: long, nextBody });
  expect(project.read('cockpit/state.json')).toContain(
    `"phases_shipped": ["first-plan"],\n  "phases_queued": [\n    "${long}"\n  ],`,
  );
  expect(project.read('cockpit/now.md')).not.toContain('## Prior');
  for (const page of ['roadmap', 'carte', 'README']) expect(project.read(`cockpit/${page}.md`)).not.toMatch(/\n\n\|/);
});

test('a list that is emptied leaves one blank line', () => {
  expect(dropRows('# R\n\n## Queue\n\n- a\n- b\n\n---\n', 'queue', () => true)).toBe('# R\n\n## Queue\n\n---\n');
});
