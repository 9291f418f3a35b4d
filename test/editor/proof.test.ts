import { expect, test } from 'vitest';
import { demoStep } from '../demo/script.mjs';
import { editorFixture, eventually, sampleProject } from './fixture';

const fixture = editorFixture(() => ({
  project: sampleProject(),
  config: '[defaults]\ncode-review = "codex"\nimplement = "codex"\n\n[cockpit]\nauthor = "claude"\n',
}));
const page = () => fixture.editor.webview();
const press = (name, inside = page()) => inside.getByRole('button', { name, exact: true }).first().click();
const finding = (id) => page().getByRole('article', { name: `Finding ${id}` });

test('with no agent, the tests are found not to notice the change', async () => {
  const { editor, codex } = fixture;
  await editor.openFile('src/cart.js');
  await editor.palette('Cockpit: Do my tests notice this change?');
  await editor.pick('Uncommitted changes');
  await editor.answer('Approve');
  await editor.pageText(/No test fails/i);
  await editor.screenshot('proof-unnoticed');
  expect(codex.requests).toEqual([]);
});

test('a finding is reproduced from the page, and another from its thread, with the project left alone', async () => {
  const { editor, project, codex, runs } = fixture;
  codex.script([demoStep(project.root, 0)]);
  await editor.lens('Review this diff').click();
  await editor.pageText(/Prove these findings.*VERDICT: NO-GO/s);
  await editor.openSidebar();
  await press('Prove', finding(1));
  await editor.pageText(/reproduced.*The test.*takes off a tenth.*Its failure.*2295.*The fix.*Math\.round/s);
  await editor.hidePanel();
  await finding(1).evaluate((element) => element.scrollIntoView());
  await editor.screenshot('proof-reproduced');

  await press('src/cart.js:11', finding(2));
  const thread = editor.page.locator('.review-widget:visible', { hasText: 'without a coupon throws' });
  await thread.getByRole('button', { name: 'Prove findings' }).click();
  await thread.getByRole('button', { name: 'Apply' }).waitFor();
  await editor.screenshot('proof-thread');
  expect((await runs())[0].findings).toMatchObject([{ proof: 'reproduced' }, { proof: 'reproduced' }]);
  expect(project.git('status', '--porcelain')).toBe('M src/cart.js');
  expect(project.read('src/cart.js')).not.toContain('Math.round');
});

test('each is applied, and Review again measures that both are fixed', async () => {
  const { editor, project, runs } = fixture;
  await press('Apply the test and fix', finding(1));
  await editor.notification('coupon-percent.check.js').getByRole('button', { name: 'Undo run' }).waitFor();
  await editor.pressOnHover(editor.row(/^2 · open/), 'Apply');
  await eventually(() => project.read('src/cart.js')).toMatch(/percent: 0.*Math\.round/s);
  await eventually(() => page().locator('button.primary').first().textContent()).toBe('Review again');
  await editor.screenshot('proof-applied');
  await editor.notification('no-coupon.check.js').getByRole('button', { name: 'Review again' }).click();
  await editor.pageText(/SHIP.*Fixed: The percentage.*test.*Fixed: An order.*test/s);
  await editor.screenshot('proof-fixed');
  expect((await runs())[0]).toMatchObject({ recommendation: 'ship', findings: [] });
});
