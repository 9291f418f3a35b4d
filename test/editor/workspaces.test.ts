import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeCockpit } from '../support/make-cockpit.mjs';
import { cleanEnv, folder } from '../support/sandbox';
import { until } from '../support/until.mjs';
import { activeTab, cockpitView, typeAt } from './cockpit-view';
import { editorFixture } from './fixture';

const desk = folder();
const UNRELATED = '{\n  "notes": ["altitude"],\n  "updated_at": 7,\n  "updated_at": 8\n}\n';
const gitCalls = () => desk.read('git.log').split('\n').filter(Boolean);

const fixture = editorFixture(() => {
  makeCockpit(desk.at('shop'), 2);
  makeCockpit(desk.at('tools/packages/ledger'), 1, 'casp');
  makeCockpit(desk.at('warehouse'), 3);
  desk.write({
    'simulator/cockpit/state.json': UNRELATED,
    'all.code-workspace': JSON.stringify({
      folders: ['shop', 'tools', 'simulator', 'warehouse/src'].map((each) => ({ path: each })),
    }),
    'git.log': '',
    'bin/git': `#!/bin/sh\necho "$*" >> '${desk.at('git.log')}'\nPATH='${cleanEnv().PATH}' exec git "$@"\n`,
  });
  fs.chmodSync(desk.at('bin/git'), 0o755);
  const project = folder({}, desk.at('shop'));
  project.write({ 'src/total.js': 'exports.total = () => 0;\n' });
  return {
    project,
    folder: desk.at('all.code-workspace'),
    env: cleanEnv({ PATH: desk.at('bin') }),
    trustPrompt: true,
    settings: { 'git.enabled': false },
  };
});

test('untrusted, each cockpit is shown and its git rules read "not run"', async () => {
  const { editor } = fixture;
  const view = cockpitView(editor);
  await editor.answer(/No, I don't trust/);
  await view.open();
  await view.row(/^shop.*not run/).waitFor();
  await view
    .row(/Not run.*trusted.*GIT-001/)
    .first()
    .waitFor();
  await editor.screenshot('workspaces-untrusted');
  await view.row(/^shop/).click();
  await view.row(/^ledger.*not run/).waitFor();
  await view
    .row(/Phase 1: round/)
    .first()
    .click();
  await activeTab(editor, 'PHASE-1.md');
  expect(await view.row(/simulator/).count()).toBe(0);
});

test('untrusted, nothing is launched, and the commands say why', async () => {
  const { editor } = fixture;
  for (const command of ['Second opinion', 'Implement slice']) {
    await editor.palette(`Cockpit: ${command}`);
    await editor.notification('not trusted, so nothing was started').waitFor();
    await editor.screenshot('workspaces-refused');
    await editor.palette('Notifications: Clear All Notifications');
    await editor.notification('not trusted').waitFor({ state: 'detached' });
  }
  expect(await editor.lens('Implement slice').count()).toBe(0);
  await editor.palette('Cockpit: Show where the project stands');
  await activeTab(editor, 'Cockpit status');
  await editor.openFile(desk.at('shop/src/total.js'));
  expect(await editor.lens('Review this diff').count()).toBe(0);
  expect(gitCalls()).toEqual([]);
});

test('the schema describes a cockpit, and leaves an unrelated state.json alone', async () => {
  const { editor } = fixture;
  await editor.openFile(desk.at('simulator/cockpit/state.json'));
  // The duplicate key shows that the editor has validated the file.
  expect(await editor.problems(/Duplicate object key/)).not.toMatch(/Incorrect type|Cockpit check/);
  const sound = desk.read('shop/cockpit/state.json');
  desk.write({ 'shop/cockpit/state.json': sound.replace('{', '{\n  "notes": 1,') });
  await editor.openFile(desk.at('shop/cockpit/state.json'));
  await editor.problems(/Incorrect type/);
  desk.write({ 'shop/cockpit/state.json': sound });
  await editor.closeEditors();
  await editor.hidePanel();
  expect(gitCalls()).toEqual([]);
});

test('once trusted, it comes alive without a reload', async () => {
  const { editor } = fixture;
  const view = cockpitView(editor);
  await editor.openFile(desk.at('shop/src/total.js'));
  await editor.palette('Workspaces: Manage Workspace Trust');
  await editor.page
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await view.row(/^shop\s*passed$/).waitFor();
  await view.row(/^ledger\s*passed$/).waitFor();
  await editor.screenshot('workspaces-granted');
  await editor.page.keyboard.press('Escape');
  await editor.openFile(desk.at('shop/docs/plan/sessions/PHASE-2.md'));
  await editor.lens('Implement slice').waitFor();
  await editor.openFile(desk.at('shop/src/total.js'));
  await editor.lens('Review this diff').waitFor();
  await editor.screenshot('workspaces-trusted');
  expect(gitCalls()).not.toEqual([]);
});

test('an idle window starts no git, and nor does typing', async () => {
  const { editor } = fixture;
  // An absence has no state to wait for. This is well over the longest delay of any refresh.
  const quiet = () => editor.page.waitForTimeout(3000);
  await until(async () => {
    const before = gitCalls().length;
    await quiet();
    return gitCalls().length === before;
  }, 'git to fall silent');
  desk.write({ 'git.log': '' });
  await typeAt(editor, 1, '');
  await editor.page.keyboard.type(' // Nothing is added up yet.', { delay: 50 });
  await editor.page.locator('.tab.active.dirty').waitFor();
  await quiet();
  expect(gitCalls()).toEqual([]);
});

test('with no file open, Implement slice asks for the cockpit, and a nested one counts', async () => {
  const { editor } = fixture;
  await editor.palette('File: Revert File');
  await editor.page.locator('.tab.dirty').waitFor({ state: 'detached' });
  await editor.closeEditors();
  await editor.palette('Cockpit: Implement slice');
  await editor.pick('ledger');
  await editor.pickRows.filter({ hasText: 'next: docs/plan/sessions/PHASE-1.md' }).waitFor();
  await editor.page.keyboard.press('Escape');
});

test("with several projects, Close and Create ask where, and do not take the open file's", async () => {
  const { editor } = fixture;
  await editor.openFile('src/total.js');
  for (const [command, other] of [
    ['Close session', 'ledger'],
    ['Create a cockpit', 'simulator'],
  ]) {
    await editor.palette(`Cockpit: ${command}`);
    await editor.pickRows.filter({ hasText: other }).waitFor();
    await editor.pickRows.filter({ hasText: /^shop/ }).waitFor();
    await editor.page.keyboard.press('Escape');
  }
  expect(fixture.project.git('status', '--porcelain')).toContain('src/total.js');
  await editor.closeEditors();
});

test('a cockpit above the open folder is followed too', async () => {
  const { editor } = fixture;
  desk.write({ 'warehouse/cockpit/roadmap.md': '<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n' });
  await cockpitView(editor).status.locator('.codicon-error').waitFor();
  fs.rmSync(desk.at('warehouse/cockpit'), { recursive: true });
  await cockpitView(editor).status.locator('.codicon-dashboard').waitFor();
});

test('a cockpit that is moved is followed, and one that is deleted goes', async () => {
  const view = cockpitView(fixture.editor);
  fs.renameSync(desk.at('tools/packages/ledger'), desk.at('tools/packages/books'));
  await view.row(/^books/).waitFor();
  fs.rmSync(desk.at('tools/packages'), { recursive: true });
  await view.row(/^books/).waitFor({ state: 'detached' });
  await view.row(/^Next: Phase 2/).waitFor();
});
