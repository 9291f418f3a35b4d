import { expect, test } from 'vitest';
import { cockpit } from '../support/cli';
import { repository } from '../support/sandbox';
import { activeTab, cleanTree, cockpitView, typeAt } from './cockpit-view';
import { editorFixture, eventually } from './fixture';

const RULE = '<critical-rule id="whole-cents">\nMoney is stored as whole cents.\n</critical-rule>\n';
const fixture = editorFixture(() => ({ project: repository({ 'README.md': '# Shop\n', 'CLAUDE.md': RULE }) }));
const state = () => JSON.parse(fixture.project.read('cockpit/state.json'));
const lineOf = (file, text) =>
  fixture.project
    .read(file)
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;

test('the welcome view creates a cockpit that is green at once', async () => {
  const { editor, project } = fixture;
  const view = cockpitView(editor);
  await view.open();
  await editor.page.getByRole('button', { name: 'Create a cockpit' }).click();
  await editor.pickRows.first().waitFor();
  await editor.screenshot('cockpit-welcome');
  await editor.pick('add a short section to CLAUDE.md');
  await view.row(/Health\s*passed$/).waitFor();
  await view.status.locator('[aria-label$="Check: passed."]').waitFor();
  await editor.typingIn(state().next_prompt);
  expect(project.read('CLAUDE.md')).toMatch(/^<critical-rule.*cockpit\/now\.md/s);
  await editor.screenshot('cockpit-created');
  project.commit('Add the cockpit');
});

test('a row opens its source line', async () => {
  const { editor } = fixture;
  const view = cockpitView(editor);
  await view.row(/^1 hour/).click();
  await activeTab(editor, 'now.md');
  await editor.screenshot('cockpit-row');
  await editor.cursorAt(lineOf('cockpit/now.md', 'Describe the system'));
});

test('a fault made on disk shows by itself, and its quick fix mends it', async () => {
  const { editor, project } = fixture;
  const view = cockpitView(editor);
  const sound = project.read('cockpit/state.json');
  const broken = { ...state(), phases_backlog: ['refunds', 'refunds'], last_commit: 'not a commit' };
  project.write({ 'cockpit/state.json': `${JSON.stringify(broken, null, 2)}\n` });
  await view.row(/Health.*1 failure/).waitFor();
  await view.status.locator('.codicon-error').waitFor();
  await editor.problems(/GIT-001/);
  await view.row('STATE-005').click();
  await activeTab(editor, 'state.json');
  await editor.showing('cockpit/state.json');
  await editor.screenshot('cockpit-broken');
  await editor.quickFixes(/Remove/);
  await editor.screenshot('cockpit-quick-fix');
  await editor.page.keyboard.press('Enter');
  await eventually(state).toEqual({ ...broken, phases_backlog: ['refunds'] });
  await view.row('STATE-005').waitFor({ state: 'detached' });

  project.write({ 'cockpit/state.json': sound.replace(':', '') });
  await view.row('STATE-001').waitFor();
  await view.row(/^Focus/).waitFor();
  await editor.screenshot('cockpit-unreadable');
  project.write({ 'cockpit/state.json': sound });
  await view.row(/Health\s*passed$/).waitFor();
  await editor.problems(/No problems/);
});

test('New prompt starts from the template, and queues it', async () => {
  const { editor, project } = fixture;
  await editor.palette('Cockpit: New prompt');
  await editor.type('New prompt', 'Credit notes');
  await activeTab(editor, /credit-notes/i);
  await editor.lens('Implement slice').waitFor();
  await editor.screenshot('cockpit-new-prompt');
  expect(state().phases_queued).toContain('credit-notes');
  const file = 'docs/plan/sessions/PHASE-CREDIT-NOTES.md';
  project.commit('Queue credit notes', { [file]: project.read(file).replace(/<[^>]+>/g, 'Refunds.') });
});

test('the terminal has the cockpit command', async () => {
  const { editor } = fixture;
  await editor.palette('Terminal: Create New Terminal');
  await editor.terminalText(/[$#]$/m);
  await editor.typingInTerminal();
  await editor.page.keyboard.type('cockpit status\n');
  await editor.terminalText(/Check +passed/);
  await editor.screenshot('cockpit-terminal');
});

test('briefing my agent gives the status, the prompt and the rules as one text', async () => {
  const { editor } = fixture;
  await editor.palette('Cockpit: Brief my agent on this session');
  await editor.pickRows.filter({ hasText: 'Start Claude' }).waitFor();
  await editor.screenshot('cockpit-open');
  await editor.pick('Copy it');
  await editor.notification('Copied to the clipboard').waitFor();
  await editor.clipboard(state().next_prompt, 'Money is stored as whole cents.');
});

test('the pre-push hook is shown before it is installed', async () => {
  const { editor, project } = fixture;
  await editor.palette('Cockpit: Install pre-push hook');
  await editor.pickRows.filter({ hasText: 'Install the hook' }).waitFor();
  await editor.screenshot('cockpit-hook');
  expect(project.has('.git/hooks/pre-push')).toBe(false);
  await editor.pick('Install the hook');
  await editor.notification('hook is installed').waitFor();
  expect(project.read('.git/hooks/pre-push')).toContain('check --ref');
});

test('Close session previews, takes an edited draft, and leaves a clean tree', async () => {
  const { editor, project, env } = fixture;
  const first = state().next_prompt;
  project.write({ 'README.md': '# Shop\n\nIt sells tea.\n' });
  await editor.palette('Cockpit: Close session');
  await editor.pickRows.filter({ hasText: '1 file of work' }).waitFor();
  await editor.pickRows.filter({ hasText: /Finished:.*your own work finishes/ }).waitFor();
  await editor.pick('change what this session was');
  await editor.pickRows.filter({ hasText: 'Not finished:' }).first().waitFor();
  await editor.screenshot('cockpit-close-choice');
  await editor.pick('Other work');
  await editor.pickRows.filter({ hasText: /Other work.*change what/ }).click();
  await editor.pickRows
    .filter({ hasText: /^\s*Finished:/ })
    .first()
    .click();
  await editor.pickRows.filter({ hasText: /Finished:.*change what/ }).waitFor();
  await editor.screenshot('cockpit-close');
  await editor.pick('Edit the log');
  await editor.lens('Preview the close').waitFor();
  await typeAt(editor, 13, 'The README says what the shop sells.');
  await editor.screenshot('cockpit-close-draft');
  await editor.page.keyboard.press('Control+s');
  await editor.page.locator('.tab.active:not(.dirty)').waitFor();
  await editor.reload();
  await editor.lens('Preview the close').click();
  await editor.pickRows.filter({ hasText: 'your draft is in use' }).waitFor();
  expect(project.git('status', '--porcelain')).toBe('M README.md');

  // A draft outlasts a cancel, and is not discarded by one slip.
  await editor.page.keyboard.press('Escape');
  await editor.page.locator('.multiDiffEditor').waitFor({ state: 'detached' });
  await editor.palette('Cockpit: Close session');
  await editor.pick('Discard my draft');
  await editor.answer('Cancel');
  await editor.pickRows.filter({ hasText: 'your draft is in use' }).waitFor();
  await editor.pick('1 file of work');
  await editor.notification('session is closed. Check: passed.').waitFor();
  await cleanTree(project);
  await cockpitView(editor)
    .row(/Health\s*passed$/)
    .waitFor();
  await editor.screenshot('cockpit-closed');
  expect(project.read(`session-logs/${state().last_session_id}.md`)).toContain('what the shop sells');
  expect(project.read(first)).toContain('status: shipped');
  expect((await cockpit(['check', '--json'], { cwd: project.root, env })).json.ok).toBe(true);
});

test('in a narrow sidebar and in each theme, the next slice and the health still show', async () => {
  const { editor } = fixture;
  const view = cockpitView(editor);
  const { mouse } = editor.page;
  const { x, width } = await editor.page.locator('.part.sidebar').boundingBox();
  await mouse.move(x + width, 400);
  await mouse.down();
  await mouse.move(x + 180, 400, { steps: 3 });
  await mouse.up();
  for (const theme of ['light', 'contrast']) {
    await editor.theme(theme);
    await view.row(/^Next: Credit notes/).waitFor();
    await view.row(/^Health/).waitFor();
    await editor.screenshot(`cockpit-narrow-${theme}`);
  }
});
