import fs from 'node:fs';
import { expect, test } from 'vitest';
import { reviewSteps, SAMPLE_REPORT } from '../demo/sample.mjs';
import { editorSession, hold, sampleProject } from './session';

/** From a first click on the lens to the finding's line, with a reload on the way. */
export function mainJourney(version) {
  const session = editorSession(() => ({ project: sampleProject(), version }));

  test('the lens asks once who reviews, and a reload during the run loses nothing', async () => {
    const { editor, codex, configPath, runs } = session;
    const report = hold();
    codex.script(reviewSteps(SAMPLE_REPORT, report.wait));
    await editor.openFile('src/cart.js');
    await editor.openSidebar();
    await editor.lens('Review this diff').waitFor();
    await editor.screenshot(`${version}-first-minute`);
    await editor.lens('Review this diff').click();
    await editor.pick('Claude');
    await editor.page.getByText('Who should review it?').waitFor();
    await editor.screenshot(`${version}-first-pick`);
    await editor.pick('Codex');
    await editor.pick('Always use this');

    const progress = await editor.terminalText(/cat 'files\/src\/cart\.js'.*Running for \S+, last activity \d+s ago/s);
    expect(progress).toContain('changes.diff');
    expect(fs.readFileSync(configPath, 'utf8')).toMatch(/author = "claude".*code-review = "codex"/s);
    await editor.screenshot(`${version}-running`);

    await editor.reload();
    await editor.terminalText(/git log --oneline.*Running for/s);
    report.release();
    const verdict = await editor.terminalText(/FIX +Fix 1 first/);
    expect(verdict).toMatch(/src\/cart\.js:11 +location checked/);
    const page = await editor.pageText(/VERDICT: NO-GO/);
    expect(page).toContain('held read-only (sandbox)');
    expect(page).toContain('const discount = subtotal(items) * coupon.percent;');
    expect(await runs()).toMatchObject([{ backend: 'codex', outcome: 'reported', recommendation: 'fix' }]);
    // The diff reached the model through Codex's own shell tool.
    expect(JSON.stringify(codex.requests.at(-1).body)).toContain('+  const discount');
    await editor.lens('2 open findings').waitFor();
    await editor.row(/^Review: fix/).waitFor();
    await editor.page.getByRole('button', { name: 'Create a cockpit' }).waitFor();
    await editor.screenshot(`${version}-verdict-dark`);
  });

  test('a finding opens its line from the page, by keyboard, and from the terminal', async () => {
    const { editor } = session;
    await editor.webview().getByRole('button', { name: 'src/cart.js:12' }).press('Enter');
    await editor.cursorAt(12);
    await editor.page.locator('.review-widget .comment-body', { hasText: 'never divided by 100' }).waitFor();
    await editor.screenshot(`${version}-thread`);

    const place = await editor.page.locator('.xterm-rows:visible span', { hasText: 'src/cart.js:11' }).boundingBox();
    await editor.page.mouse.move(place.x + 20, place.y + 5);
    await editor.page.mouse.move(place.x + 30, place.y + 6);
    await editor.page.getByText('Open the finding').waitFor();
    await editor.page.keyboard.down('Control');
    await editor.page.mouse.click(place.x + 30, place.y + 6);
    await editor.page.keyboard.up('Control');
    await editor.cursorAt(11);
    expect(await editor.problems(/never divided by 100/)).toContain('Cockpit: Codex');
  });

  return session;
}
