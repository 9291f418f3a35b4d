import fs from 'node:fs';
import { expect, test } from 'vitest';
import { reviewSteps, SAMPLE_REPORT } from '../demo/sample.mjs';
import { until } from '../support/until.mjs';
import { editorFixture, hold, sampleProject } from './fixture';

/** From a first click on the lens to the finding's line, with a reload on the way. */
export function mainJourney(version) {
  const fixture = editorFixture(() => ({ project: sampleProject(), version }));

  test('the lens asks once who reviews, and a reload during the run loses nothing', async () => {
    const { editor, codex, configPath, runs } = fixture;
    const report = hold();
    codex.script(reviewSteps(SAMPLE_REPORT, report.wait));
    // In this order: an editor that loses the focus drops its pending request for lenses.
    await editor.openSidebar();
    await editor.openFile('src/cart.js');
    await editor.lens('Review this diff').waitFor();
    await editor.screenshot(`${version}-first-minute`);
    await editor.lens('Review this diff').click();
    await editor.pick('Claude');
    await editor.page.getByText('Who should review it?').waitFor();
    await editor.screenshot(`${version}-first-pick`);
    await editor.pick('Codex');
    await editor.pick('Always use this');

    await editor.terminalText(/cat 'files\/src\/cart\.js'.*Running for \S+, last activity \d+s ago/s, 'changes.diff');
    expect(fs.readFileSync(configPath, 'utf8')).toMatch(/author = "claude".*code-review = "codex"/s);
    await editor.screenshot(`${version}-running`);

    await editor.reload();
    await editor.terminalText(/git log --oneline.*Running for/s);
    report.release();
    await editor.terminalText(/FIX +Finding 1 /, /src\/cart\.js:11 +location checked/);
    await editor.pageText(
      /VERDICT: NO-GO/,
      'kept read-only (sandbox)',
      'const discount = subtotal(items) * coupon.percent;',
    );
    await editor
      .webview()
      .locator('h1 .size', { hasText: /^\(1 file, \+\d+ -\d+\)$/ })
      .waitFor();
    expect(await runs()).toMatchObject([{ backend: 'codex', outcome: 'reported', recommendation: 'fix' }]);
    // The diff reached the model through Codex's own shell tool.
    expect(JSON.stringify(codex.requests.at(-1).body)).toContain('+  const discount');
    await editor.lens('2 open findings').waitFor();
    await editor.row(/^fix · Review/).waitFor();
    await editor.page.getByRole('button', { name: 'Create a cockpit' }).waitFor();
    await editor.screenshot(`${version}-verdict-dark`);
  });

  test('a finding opens its line from the page, by keyboard, and from the terminal', async () => {
    const { editor } = fixture;
    await editor.enterVerdict();
    await editor.webview().getByRole('button', { name: 'src/cart.js:12' }).press('Enter');
    await editor.cursorAt(12);
    await editor.page.locator('.review-widget .comment-body', { hasText: 'never divided by 100' }).waitFor();
    await editor.screenshot(`${version}-thread`);

    // The terminal looks for links only as the mouse comes onto a line, and forgets them when it is drawn again.
    const place = await until(async () => {
      const box = await editor.page.locator('.xterm-rows:visible span', { hasText: 'src/cart.js:11' }).boundingBox();
      if (!box) return undefined;
      await editor.page.mouse.move(box.x + 20, box.y - 30);
      await editor.page.mouse.move(box.x + 30, box.y + 6, { steps: 3 });
      return editor.page
        .getByText('Open the finding')
        .waitFor({ timeout: 5000 })
        .then(
          () => box,
          () => undefined,
        );
    }, 'the link in the terminal');
    await editor.page.keyboard.down('Control');
    await editor.page.mouse.click(place.x + 30, place.y + 6);
    await editor.page.keyboard.up('Control');
    await editor.cursorAt(11);
    await editor.problems(/never divided by 100/, 'Cockpit: Codex');
  });

  return fixture;
}
