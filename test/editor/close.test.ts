import { expect, test } from 'vitest';
import { plannedSlice, promptAt } from '../cockpit/project';
import { repository } from '../support/sandbox';
import { activeTab, cleanTree, cockpitView } from './cockpit-view';
import { editorFixture } from './fixture';

const [TAX, EXPORT] = [promptAt('PHASE-ADD-TAX'), promptAt('PHASE-EXPORT-THE-LEDGER')];
const fixture = editorFixture(() => ({
  project: repository({ 'README.md': '# Shop\n' }),
  config: '[defaults]\nplan = "claude"\n',
}));
const state = () => JSON.parse(fixture.project.read('cockpit/state.json'));

/** Closes the work as `answer`, and gives the log. */
async function closeAs(answer, work, shot) {
  const { editor, project } = fixture;
  project.write(work);
  await editor.palette('Cockpit: Close session');
  await editor.pick('change what this session was');
  await editor.pickRows.filter({ hasText: 'Not finished:' }).nth(0).waitFor();
  await editor.screenshot(`${shot}-choice`);
  await editor.pick(answer);
  await editor.pickRows.filter({ hasText: answer }).filter({ hasText: 'change what' }).waitFor();
  await editor.screenshot(shot);
  await editor.pick('of work');
  await cleanTree(project);
  return project.read(`session-logs/${state().last_session_id}.md`);
}

test('from a new cockpit, through a plan, to three closes, with no cockpit file edited by hand', async () => {
  const { editor, project, claude } = fixture;
  const plan = [plannedSlice('Add tax'), plannedSlice('Export the ledger')].join('\n');
  claude.script([
    ({ exchange }) => ({
      write: `${exchange}/report.md`,
      content: `VERDICT: DONE\n\nANSWER\n${plan}\nUNVERIFIED\nnone\n`,
    }),
    { text: 'The report is written.' },
  ]);
  const view = cockpitView(editor);
  await view.open();
  await editor.page.getByRole('button', { name: 'Create a cockpit' }).click();
  await editor.pick('only create the cockpit');
  await view.row(/Health\s*passed$/).waitFor();
  await editor.typingIn(state().next_prompt);
  await editor.palette('Cockpit: Plan slices');
  await editor.type('Plan slices', 'Charge tax');
  await editor.lens('Queue these slices').click();
  await activeTab(editor, 'PHASE-ADD-TAX.md');

  expect(await closeAs('Finished: Add tax', { 'src/tax.js': '1;\n' }, 'close-finished')).toContain('(shipped)');
  const half = await closeAs('Not finished: Export the ledger', { 'src/ledger.js': '2;\n' }, 'close-unfinished');
  expect(half).toContain('The rest of Export the ledger');
  expect(await closeAs('Other work', { 'TODO.md': 'Later\n' }, 'close-other')).toContain('none (other work)');

  expect(state()).toMatchObject({ phases_shipped: ['add-tax'], next_prompt: EXPORT });
  expect(project.read(TAX)).toContain('status: shipped');
  expect(project.read(EXPORT)).toContain('status: in-progress');
  await editor.palette('Cockpit: Check the cockpit against git');
  await editor.notification('Cockpit check: passed.').waitFor();
  await view.row(/Health\s*passed$/).waitFor();
  await editor.screenshot('close-three');
});
