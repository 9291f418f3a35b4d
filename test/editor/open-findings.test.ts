import { expect, test } from 'vitest';
import { reviewSteps } from '../demo/sample.mjs';
import { demoStep } from '../demo/script.mjs';
import { editorFixture, eventually, sampleProject } from './fixture';

const CART = 'src/cart.js';
const fixture = editorFixture(() => ({
  project: sampleProject(),
  config: '[defaults]\ncode-review = "codex"\nimplement = "codex"\n\n[cockpit]\nauthor = "claude"\n',
}));

test('after a wrong edit, a review from the lens is asked about both findings, and runs the test', async () => {
  const { editor, project, codex, runs } = fixture;
  codex.script([demoStep(project.root, 0)]);
  await editor.openFile(CART);
  await editor.lens('Review this diff').click();
  await editor.pageText(/Prove these findings.*VERDICT: NO-GO/s);
  const first = editor.webview().getByRole('article', { name: 'Finding 1' });
  await first.getByRole('button', { name: 'Prove', exact: true }).click();
  await editor.answer('Approve');
  await editor.pageText(/reproduced.*The test.*Its failure/s);

  project.write({ [CART]: project.read(CART).replace('* coupon.percent', '* coupon.percent / 10') });
  codex.script(reviewSteps('VERDICT: GO\n\nFINDINGS\nnone\n\nUNVERIFIED\nnone\n'));
  await editor.hidePanel();
  await editor.palette('View: Focus First Editor Group');
  await editor.lens('2 open findings, changed since review').waitFor();
  await editor.lens('Review this diff').click();
  const page = await editor.pageText(/VERDICT: GO.*test still fails on this code.*not re-checked/s);
  expect(page).not.toContain('Go ahead');
  expect((await runs())[0]).toMatchObject({
    recommendation: 'fix',
    findings: [{ since: 'still-there', proof: 'reproduced' }, { since: 'not-rechecked' }],
  });
  const problems = await editor.problems(/The percentage/, /without a coupon/);
  expect(problems.match(/Cockpit: Codex/g)).toHaveLength(2);
  await editor.screenshot('findings-outlast-an-edit');
});

test('they leave Problems with a revert, and return with their code', async () => {
  const { editor, project } = fixture;
  const edited = project.read(CART);
  project.git('checkout', CART);
  await eventually(() => editor.problems()).not.toContain('Cockpit: Codex');
  await editor.screenshot('findings-reverted');
  project.write({ [CART]: edited });
  await editor.problems(/The percentage/, /without a coupon/);
});
