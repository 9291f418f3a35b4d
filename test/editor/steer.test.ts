import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { reviews } from '../jobs/writing/support';
import { builds, GATE, night, sliceOf } from '../queue/run-support';
import { finding } from '../support/reports.mjs';
import { cockpitView } from './cockpit-view';
import { startEditor } from './driver.mjs';
import { workbench } from './workbench.mjs';

const MINUTES = { timeout: 300_000 };
const fixture = {};

beforeAll(async () => {
  const writers = {
    prices: [builds('prices'), builds('prices', 'in euros\n')],
    tax: [builds('tax'), builds('tax', 'rounded\n')],
    stock: [builds('stock', 'BROKEN\n')],
  };
  const nits = ['It is not rounded', 'The name is vague'].map((title) => finding(title, 'src/tax.js:1', 'tax', 'low'));
  const reviewers = { tax: [reviews('GO', nits), reviews('GO', [], '$ALL_FIXED')] };
  Object.assign(fixture, await night({ prices: [], wrap: [], tax: [], stock: [], later: [] }, { writers, reviewers }));
  await fixture.cockpit('profile', '--gate', GATE);
  fixture.queue = await fixture.run('--rounds', '0', '--max', '4', '--max-tokens', '900000');
  fixture.editor = await startEditor({ folder: fixture.project.root, env: fixture.user.env });
}, MINUTES.timeout);
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await fixture.editor?.screenshot(`failed-steer-${task.name.split(' ')[1]}`);
});
afterAll(async () => {
  await fixture.editor?.close();
  await fixture.cockpit?.('runs', 'cancel', fixture.queue.id);
});

const press = (name, title) => {
  const page = fixture.editor.webview();
  return (title ? page.getByRole('article', { name: title, exact: true }) : page).getByRole('button', { name }).click();
};
const sentBack = async (title) => {
  await fixture.editor.pageText(/RUNNING/);
  await fixture.editor.pageText(new RegExp(`DECIDE.*${title} SHIPPED`, 's'));
};

test(
  'running again keeps the limits, and slices are sent back with a message and with a finding',
  MINUTES,
  async () => {
    const { editor, launches } = fixture;
    const view = cockpitView(editor);
    await view.open();
    await editor
      .notification('has ended: 3 shipped, 1 parked')
      .getByRole('button', { name: 'Open the morning' })
      .click();
    await editor.pageText(/Land on a new branch.*Send back…\s*Leave out…/s);
    await editor.screenshot('steer-morning');
    await press('Run the queue again');
    await editor.dialog.getByText(/Limits: 900000 tokens/).waitFor();
    await editor.answer('Cancel');
    await view.press(/^shipped · prices$/, 'Send a shipped slice back');
    await editor.page.locator('.quick-input-title', { hasText: 'Send back prices' }).waitFor();
    await editor.screenshot('steer-message');
    await editor.type('Send back prices', 'Use euros.');
    await sentBack('prices');
    expect(launches('claude', 'prices')[1].brief).toContain('Use euros.');

    await press('Send back…', 'tax');
    await editor.pick('Findings of its review');
    await editor.pick('It is not rounded');
    await editor.screenshot('steer-findings');
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await sentBack('tax');
    expect(launches('claude', 'tax')[1].brief).toMatch(/^(?!.*The name is vague).*It is not rounded/s);
  },
);

test('the window on a parked slice says why, and continues it with no agent', MINUTES, async () => {
  const { editor, launches } = fixture;
  const opening = editor.page.context().waitForEvent('page');
  await press('Open in a window', 'stock');
  const there = workbench(await opening);
  there.page.setDefaultTimeout(60_000);
  await there.notification(/workspace of "stock", which is parked.*lint\.sh/).waitFor();
  await there.openFile('src/stock.js');
  await there.page.keyboard.press('ControlOrMeta+a');
  await there.page.keyboard.insertText('mended');
  await there.screenshot('steer-window');
  expect(await there.notification('The queue has ended').count()).toBe(0);
  await there.page.locator('.statusbar-item', { hasText: 'Parked: stock' }).click();
  await there.type('Continue stock', '');
  await there.answer('Save and continue');
  await there.notification('no longer uses this folder for "stock"').waitFor();
  await there.screenshot('steer-window-left');
  await there.page.close();
  await editor.pageText(/4 shipped/i);
  await editor.webview().getByRole('article', { name: 'stock' }).locator('summary').click();
  await editor.pageText('Fixed by you: src/stock.js');
  expect(launches('claude', 'stock')).toHaveLength(1);
});

test('a slice is left out, and the rest land', MINUTES, async () => {
  const { editor, project, queue } = fixture;
  await editor.palette('Cockpit: Leave a shipped slice out');
  await editor.pick('wrap');
  await editor.dialog.getByText('Leave out "wrap"?').waitFor();
  await editor.screenshot('steer-leave-out');
  await editor.answer('Leave out');
  await editor.notification('The work of "wrap" is kept').waitFor();
  await editor.pageText(/3 shipped, 1 dropped/i);
  await editor.screenshot('steer-left-out');

  await press('Land on a new branch…');
  await editor.type('Name the new branch', 'night');
  await editor.dialog.getByText('Land 3 slices on night?').waitFor();
  await editor.answer('Cancel');
  await press(/^Land…/);
  await editor.answer('Land');
  await editor.notification(/Landed 3 slices on main.*Check: passed/).waitFor();
  expect(['prices', 'tax', 'stock'].map((name) => project.read(`src/${name}.js`).trim())).toEqual([
    'in euros',
    'rounded',
    'mended',
  ]);
  expect([project.has('src/wrap.js'), project.git('log', '--merges', '--oneline')]).toEqual([false, '']);
  expect(project.has(sliceOf(queue, 'wrap').prompt)).toBe(true);
});
