import { expect, test } from 'vitest';
import { healthy, plannedSlice, promptAt } from '../cockpit/project';
import { activeTab, cockpitView } from './cockpit-view';
import { editorFixture, eventually } from './fixture';

const PLAN = [plannedSlice('Add tax'), plannedSlice('Export the ledger', 'depends_on: add-tax')].join('\n');

const fixture = editorFixture(() => ({ project: healthy() }));
const queued = () => JSON.parse(fixture.project.read('cockpit/state.json')).phases_queued;

test('a plan outlasts a reload, and its slices are queued', async () => {
  const { editor, claude, codex } = fixture;
  codex.script([{ text: 'VERDICT: DONE\n\nANSWER\nSound.\n\nQUESTIONS\n- Is it VAT?\n\nUNVERIFIED\nnone\n' }]);
  claude.script([
    ({ exchange }) => ({
      write: `${exchange}/report.md`,
      content: `VERDICT: DONE\n\nANSWER\n${PLAN}\nUNVERIFIED\nnone\n`,
    }),
    { text: 'The report is written.' },
  ]);
  await cockpitView(editor).open();
  await editor.palette('Cockpit: Plan slices');
  await editor.type('Plan slices', 'Charge tax');
  await editor.pick('Claude writes, Codex reviews');
  await editor.lens('Queue these slices').waitFor();
  await editor.screenshot('plan-preview');
  await editor.reload();
  await editor.lens('Queue these slices').waitFor();
  await editor.closeEditors();
  for (const _ of ['to open it again', 'while it is open']) {
    await editor.palette('Cockpit: Plan slices');
    await editor.pick('Go on with that plan');
    await editor.typingIn('.md');
  }
  await editor.reload();
  await editor.lens('Queue these slices').click();
  await activeTab(editor, 'PHASE-ADD-TAX.md');
  expect(queued()).toEqual(['phase-2', 'add-tax', 'export-the-ledger']);
  expect(fixture.project.read(promptAt('PHASE-ADD-TAX'))).toMatch(/## Assumptions.*Is it VAT/s);
});

test('a slice is dragged to its place, but not ahead of what it needs', async () => {
  const { editor } = fixture;
  const view = cockpitView(editor);
  await view.open();
  const drag = async (row, onto) => {
    await view.row(row).dragTo(view.row(onto));
    // A tooltip that opens under the resting pointer would cover the rows below it for good.
    await editor.page.mouse.move(0, 0);
  };
  await drag(/^Add tax/, /^Next: .*ound the invoice total/);
  await eventually(queued).toEqual(['add-tax', 'phase-2', 'export-the-ledger']);
  await view.row(/^Next: Add tax/).waitFor();
  await drag(/^Export the ledger/, /^Next: Add tax/);
  await editor.notification('depends on add-tax').waitFor();
  await editor.screenshot('queue-dragged');
});

test('the quick fix of a contradiction previews the repair, and makes it', async () => {
  const { editor, project } = fixture;
  const file = promptAt('PHASE-EXPORT-THE-LEDGER');
  project.write({ [file]: project.read(file).replace('status: queued', 'status: archived') });
  await cockpitView(editor).row('STATE-007').click();
  await editor.showing('cockpit/state.json');
  await editor.quickFixes('Repair the cockpit');
  await editor.page.keyboard.press('Enter');
  await editor.pickRows.filter({ hasText: 'Repair 2 files' }).waitFor();
  await editor.screenshot('repair-preview');
  await editor.pick('Repair 2 files');
  await eventually(queued).toEqual(['add-tax', 'phase-2']);
});

test('a task list is queued with no agent', async () => {
  const { editor, project } = fixture;
  project.write({ 'fees.md': '## 1. Late fees\n\n- [ ] 1.1 Charge them\n' });
  await editor.palette('Cockpit: Plan slices');
  await editor.type('Plan slices', 'fees.md');
  await editor.answer('Queue them');
  await eventually(queued).toContain('fees-late-fees');
});
