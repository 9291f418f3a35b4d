import fs from 'node:fs';
import { expect, test } from 'vitest';
import { RunStore } from '../../src/runs/store';
import { healthy, NEXT } from '../cockpit/project';
import { reports } from '../support/answers.mjs';
import { cockpit } from '../support/cli';
import { until } from '../support/until.mjs';
import { cleanTree, cockpitView, typeAt } from './cockpit-view';
import { editorFixture, eventually, hold } from './fixture';

const WORK = {
  'src/total.js': 'exports.total = (payments) => Math.round(payments.reduce((sum, each) => sum + each, 0));\n',
  'test/total.test.js': "require('node:assert').equal(require('../src/total.js').total([0.5, 1]), 2);\n",
};
const DRAFT =
  '## Summary\n\nTotals are rounded once.\n\n## Next prompt\n\n# Credit notes\n\n## Scope\n\n1. `src/credit.js`';

const readsDiff = ({ exchange }) => ({ read: `${exchange}/changes.diff` });
const APPROVES = [readsDiff, ...reports('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_PASS\n\n$ALL_FIXED')];

const fixture = editorFixture(() => {
  const project = healthy();
  project.commit('Add notes', { 'notes.txt': 'Ask the bank.\n' });
  return { project, config: '[defaults]\nimplement = "claude"\ncode-review = "codex"\n' };
});

test('a queued prompt goes through Claude, the gates and an audit by Codex', async () => {
  const { editor, project, claude, codex, runs } = fixture;
  const saving = hold();
  claude.script([
    { read: project.at('src/total.js') },
    ...Object.entries(WORK).map(([file, content]) => ({ write: project.at(file), content })),
    () => saving.wait().then(() => ({ read: project.at('src/total.js') })),
    ...reports('VERDICT: DONE\n\nDONE\n- `src/total.js`: rounds\n- `test/total.test.js`: half a cent\n\n$ALL_DONE'),
  ]);
  codex.script(APPROVES);
  const view = cockpitView(editor);
  await view.open();
  await view.row(/^Next: Phase 2/).click();
  await editor.lens('Implement slice').waitFor();
  await editor.screenshot('slice-prompt');
  await editor.lens('Implement slice').click();
  await editor.dialog.getByText('node --test').waitFor();
  await editor.screenshot('slice-profile');
  await editor.answer('Approve');
  await editor.dialog.getByText('The task mentions: src/total.js').waitFor();
  await editor.screenshot('slice-start');
  await editor.answer('Start');

  await until(() => project.has('test/total.test.js'), 'Claude to write');
  await editor.openFile('notes.txt');
  await typeAt(editor, 2, 'Call them today.');
  await editor.page.keyboard.press('ControlOrMeta+S');
  await until(() => project.read('notes.txt').includes('today'), 'the save');
  await editor.page.locator('.tab.dirty').waitFor({ state: 'detached' });
  // The extension hears of a save after the file is written.
  const saves = (await runs())[0].briefPath.replace('brief.md', 'user-saves.jsonl');
  await until(() => fs.existsSync(saves), 'the save to be noted');
  await editor.screenshot('slice-running');
  saving.release();

  await editor.pageText(/Close session.*VERDICT: DONE.*VERDICT: GO/s, 'node --test', /notes\.txt.*you/);
  await editor.screenshot('slice-verdict');
  expect(await runs()).toMatchObject([
    {
      backend: 'claude',
      recommendation: 'ship',
      gates: [{ command: 'node --test', result: 'passed' }],
      children: [{ role: 'audit', backend: 'codex', recommendation: 'ship' }],
    },
  ]);
  await view.row(/^Audited/).waitFor();
});

test("Show changes opens the run's diff", async () => {
  const { editor } = fixture;
  await fixture.editor.press('Show changes');
  await editor.page.locator('.multiDiffEditor').getByText('round', { exact: true }).first().waitFor();
  await editor.page.locator('.multiDiffEditor').getByText('(yours)').waitFor();
  await editor.screenshot('slice-changes');
  await editor.palette('View: Close Editor');
  await editor.page.locator('.multiDiffEditor').waitFor({ state: 'hidden' });
});

test("Undo run leaves the user's file alone, and can itself be undone", async () => {
  const { editor, project } = fixture;
  await fixture.editor.press('Undo run');
  const box = (file) => editor.pickRows.filter({ hasText: file }).getByRole('checkbox');
  await eventually(async () => [await box('src/total.js').isChecked(), await box('notes.txt').isChecked()]).toEqual([
    true,
    false,
  ]);
  await editor.screenshot('slice-undo');
  await editor.page.keyboard.press('Enter');
  await editor.pageText(/restored 2 files/);
  await editor.screenshot('slice-undone');
  expect(project.git('status', '--porcelain')).toBe('M notes.txt');

  await fixture.editor.press('Undo run');
  await eventually(() => box('src/total.js').isChecked()).toBe(true);
  await editor.page.keyboard.press('Enter');
  await editor.pageText(/of an undo.*restored 2 files/s);
  expect(Object.keys(WORK).map(project.read)).toEqual(Object.values(WORK));
});

test('more work makes the audit due again, and stops the close until it is verified and audited', async () => {
  const { editor, project, codex } = fixture;
  const view = cockpitView(editor);
  project.write({ 'src/total.js': `// Whole cents.\n${WORK['src/total.js']}` });
  await view.row(/^Audit due/).waitFor();
  await editor.palette('Cockpit: Close session');
  await editor.dialog.getByText('changed since the gates ran').waitFor();
  await editor.screenshot('slice-stopped');
  await editor.answer('Close anyway');
  await editor.type('Why close anyway?', 'Only a comment changed.');
  await editor.pickRows.filter({ hasText: 'of work' }).waitFor();
  await editor.page.keyboard.press('Escape');
  await editor.page.locator('.multiDiffEditor').waitFor({ state: 'detached' });
  expect(project.read(NEXT)).toContain('status: queued');

  await editor.palette('Cockpit: Close session');
  await editor.answer('Verify');
  await editor.pageText(/Verify.*node --test/s);
  await editor.screenshot('slice-verified');
  codex.script(APPROVES);
  await view.press(/^Audit due/, 'Audit');
  await view.row(/^Audited/).waitFor();
  await editor.pageText(/VERDICT: GO/);
  await editor.screenshot('slice-audited');
});

test('a damaged record stops the close, and leaves the override as the way on', async () => {
  const { editor, project, env, runs } = fixture;
  const { id } = (await runs()).find(({ role }) => role === 'undo');
  const file = new RunStore(project.root, env).path(id, 'run.json');
  const whole = fs.readFileSync(file);
  fs.truncateSync(file, 20);
  await editor.palette('Cockpit: Close session');
  await editor.dialog.getByText(new RegExp(`${id}.*run.json.*damaged`)).waitFor();
  await editor.screenshot('slice-damaged');
  await editor.answer('Close anyway');
  await editor.type('Why close anyway?', 'It was only an undo.');
  await editor.pickRows.filter({ hasText: 'of work' }).waitFor();
  await editor.page.keyboard.press('Escape');
  await editor.page.locator('.multiDiffEditor').waitFor({ state: 'detached' });
  expect(project.read(NEXT)).toContain('status: queued');
  fs.writeFileSync(file, whole);
});

test('an agent drafts the close, which ends in a green check and a clean tree', async () => {
  const { editor, project, claude, env } = fixture;
  claude.script([readsDiff, ...reports(`VERDICT: DONE\n\nANSWER\n---\nshipped: yes\n---\n\n${DRAFT}`)]);
  await editor.palette('Cockpit: Close session');
  await editor.pick('Edit the log');
  await editor.lens('Cancel').click();
  await editor.lens('Cancel').waitFor({ state: 'detached' });
  await editor.page.locator('.tab', { hasText: 'Close session.md' }).waitFor({ state: 'detached' });
  await editor.palette("Cockpit: Have an agent draft the session's log");
  await editor.dialog.getByText('You already have a draft').waitFor();
  await editor.answer("Use the agent's");
  await editor.lens('Preview the close').waitFor();
  await editor.screenshot('slice-draft');
  await editor.lens('Preview the close').click();
  await editor.pickRows.filter({ hasText: 'of work' }).waitFor();
  await editor.pick('Read the diff first');
  await editor.pickRows.first().waitFor({ state: 'hidden' });
  await editor.screenshot('slice-close');
  await editor.page.getByRole('button', { name: 'Go on with the close' }).click();
  await editor.pick('of work');
  await editor.notification('session is closed').waitFor();
  await cleanTree(project);
  const view = cockpitView(editor);
  await view.row(/^Next: Credit notes/).waitFor();
  await view.row(/^Health\s*passed$/).waitFor();
  await editor.screenshot('slice-closed');
  expect(project.read(`session-logs/${project.state().last_session_id}.md`)).toMatch(
    /Totals are rounded once.*node --test passed.*GO from codex/s,
  );
  expect(project.read(NEXT)).toContain('status: shipped');
  expect((await cockpit(['check', '--json'], { cwd: project.root, env })).json).toMatchObject({ findings: [] });
});

test('a full loop waits at a stage of your own, and goes on after a reload', async () => {
  const { editor, project, claude, runs } = fixture;
  claude.script([
    { write: project.at('src/credit.js'), content: 'exports.credit = (cents) => -cents;\n' },
    ...reports('VERDICT: DONE\n\nDONE\n- `src/credit.js`: negates\n\n$ALL_DONE'),
  ]);
  await editor.palette('Cockpit: Run a slice through every stage');
  await editor.pick('next:');
  await editor.pick('research into');
  await editor.pick('a review');
  await editor.screenshot('loop-stages');
  await editor.page.getByRole('button', { name: 'OK' }).click();
  await editor.answer('Start');
  await editor.pageText(/Continue the loop/);
  await editor.screenshot('loop-waiting');

  await editor.reload();
  await editor.pageText(/Continue the loop/);
  await fixture.editor.press('Continue the loop');
  await editor.pickRows.filter({ hasText: 'NO-GO' }).waitFor();
  await editor.screenshot('loop-yours');
  await editor.pick('Give the brief to my agent');
  await editor.pick('Copy it');
  await editor.notification('Copied to the clipboard').waitFor();
  await editor.clipboard('Credit notes');
  await fixture.editor.press('Continue the loop');
  await editor.pick(/^GO(?!-)/);
  await editor.type('Your notes', 'It matches the request.');
  await editor.pageText(/you gave the result of this stage/);
  await editor.screenshot('loop-done');
  await eventually(async () => (await runs())[0].children.map(({ stage, outcome }) => `${stage} ${outcome}`)).toEqual([
    'implement reported',
    'coherence reported',
  ]);
});

test('a typed task takes another backend, model and rounds, and its cancelled writer can be undone', async () => {
  const { editor, project, codex, runs } = fixture;
  project.commit('Keep the credit notes, and add a gate', { Makefile: 'test:\n\tnode --test\n' });
  codex.script([{ write: project.at('src/fee.js'), content: 'exports.fee = 30;\n' }, { hang: true }]);
  await editor.palette('Cockpit: Implement slice with options…');
  await editor.pick('A task in my own words');
  await editor.type('what should be built?', 'Charge a fee');
  await editor.pick('Choose the backend');
  await editor.pick('Codex');
  await editor.pick('Choose the model');
  await editor.pick('Type a name');
  await editor.type('The model', codex.name);
  await editor.pick('low');
  await editor.pick('Send failures back');
  await editor.pick('Up to 2 rounds');
  await editor.pickRows.filter({ hasText: 'with Codex' }).waitFor();
  await editor.screenshot('slice-options');
  await editor.pick('with Codex');
  await editor.answer('Approve');
  await editor.answer('Start');
  await until(() => project.has('src/fee.js'), 'Codex to write');
  await editor.palette('Cockpit: Cancel run');
  await editor.pageText(/Charge a fee.*cancelled.*Undo run.*src\/fee\.js/s);
  await editor.screenshot('slice-cancelled');
  const [run] = await runs();
  expect(run).toMatchObject({ backend: 'codex', model: codex.name, effort: 'low' });
  const plan = fs.readFileSync(run.briefPath.replace('brief.md', 'plan.json'), 'utf8');
  expect(JSON.parse(plan).plan.rounds).toBe(2);
  await fixture.editor.press('Undo run');
  await editor.pickRows.filter({ hasText: 'src/fee.js' }).waitFor();
  await editor.page.keyboard.press('Enter');
  await editor.pageText(/restored 1 file/);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a typed task has a Close button, and after an edit a Verify button', async () => {
  const { editor, project, claude } = fixture;
  claude.script([
    { write: project.at('docs/fees.md'), content: 'A fee is 30 cents.\n' },
    ...reports('VERDICT: DONE\n\nDONE\n- `docs/fees.md`: the amount\n\n$ALL_DONE'),
  ]);
  await editor.palette('Cockpit: Implement slice');
  await editor.pick('A task in my own words');
  await editor.type('what should be built?', 'Describe the fee');
  await editor.answer('Start');
  await editor.pageText(/Describe the fee.*Close session/s);
  await fixture.editor.press('Close session');
  await editor.pickRows.filter({ hasText: '1 file of work' }).waitFor();
  await editor.screenshot('slice-typed-close');
  await editor.page.keyboard.press('Escape');
  await editor.page.locator('.multiDiffEditor').waitFor({ state: 'detached' });

  project.write({ 'docs/fees.md': 'A fee is 35 cents.\n' });
  await editor.pageText(/stale/i);
  await editor.screenshot('slice-stale');
  await fixture.editor.press('Verify');
  await editor.pageText(/SHIP.*Verify finished.*make test passed/s);
  await editor.screenshot('slice-verified-again');
  await editor.palette('Cockpit: Close session');
  await editor.pick('of work');
  await cleanTree(project);
  expect(project.read(`session-logs/${project.state().last_session_id}.md`)).toContain('docs/fees.md');
});
