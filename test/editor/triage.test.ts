import fs from 'node:fs';
import { expect, test } from 'vitest';
import { repository } from '../support/sandbox';
import { editorFixture, eventually } from './fixture';

const codeAt = (line) => `export const rate${line} = price(${line});`;
const CODE = `${Array.from({ length: 200 }, (_, at) => codeAt(at + 1)).join('\n')}\n`;
const LINES = [40, 90, 150, ...Array.from({ length: 22 }, (_, at) => 155 + at * 2)];
const QUESTION = 'Can I use this VAT rate in all of Spain?';

const entry = (
  line,
  at,
  title = `The price of the goods in the basket is rounded before the tax is added, at rate${line}`,
) =>
  `${at + 1}. [high] ${title}\n   Location: src/vat.js:${line}\n   Quote: \`${codeAt(line)}\`\n   Failure case: A cent is lost.`;

const says = (report) => [
  ({ exchange }) => ({ read: `${exchange}/changes.diff` }),
  ({ exchange }) => ({ write: `${exchange}/report.md`, content: `${report}\n\nUNVERIFIED\nnone\n` }),
  { text: 'The report is written.' },
];

const fixture = editorFixture(() => {
  const project = repository({ 'src/vat.js': '// Rates\n' });
  project.write({ 'src/vat.js': CODE });
  return { project, config: '[defaults]\ncode-review = "codex"\n\n[cockpit]\nauthor = "claude"\njudge = "off"\n' };
});

const onPage = (number) => fixture.editor.webview().getByRole('article', { name: `Finding ${number}`, exact: true });
const focused = () =>
  fixture.editor
    .webview()
    .locator('body')
    .evaluate(() => {
      const element = document.activeElement;
      const button = element.tagName === 'BUTTON' ? element.textContent : '';
      return document.hasFocus() && `${element.closest('article')?.ariaLabel} ${button}`.trim();
    });

async function expectInView(line) {
  const { editor } = fixture;
  await editor.cursorAt(line);
  const code = editor.page.locator('.editor-instance .monaco-editor[data-uri$="vat.js"]').first();
  const thread = code.locator('.review-widget:visible', { hasText: `at rate${line}` }).locator('.comment-body');
  await thread.waitFor();
  const inside = async (locator) => {
    const [box, frame] = await Promise.all([locator.boundingBox({ timeout: 2000 }), code.boundingBox()]);
    return box.y >= frame.y && box.y + box.height <= frame.y + frame.height;
  };
  // The line may be in view for a moment, until the thread above it has folded.
  await eventually(() => code.locator('.review-widget:visible .comment-body').count()).toBe(1);
  const cited = code.locator('.view-line', { hasText: `rate${line} =` });
  await eventually(async () => (await inside(cited)) && (await inside(thread))).toBe(true);
}

test('a typed question outlasts Esc and a reload, and its answer stands under it', async () => {
  const { editor, codex, runs } = fixture;
  codex.script(says('VERDICT: GO\n\nANSWER\nNo. The Canary Islands have a tax of their own.\n\nFINDINGS\nnone'));
  await editor.palette('Cockpit: Second opinion');
  await editor.pick('Uncommitted changes');
  await editor.pick('Add a question');
  await editor.type('What do you want to know?', QUESTION);
  await editor.pick('Choose the backend');
  await editor.pickRows.filter({ hasText: 'OpenAI Codex CLI' }).waitFor();
  await editor.page.keyboard.press('Escape');
  await editor.pickRows.filter({ hasText: QUESTION }).waitFor();
  await editor.pick('Read and edit the brief');
  await editor.lens('Send to Codex').waitFor();
  await editor.typingIn('brief-to-send.md');
  await editor.page.keyboard.press('Control+End');
  await editor.page.keyboard.insertText('Mind the half cents.');
  await editor.page.keyboard.press('Control+Home');
  await editor.page.keyboard.press('Control+s');
  await editor.page.locator('.tab.active:not(.dirty)').waitFor();
  await editor.reload();
  await editor.showing('brief-to-send.md');
  await editor.page.locator('.editor-instance .monaco-editor').first().click();
  await editor.page.keyboard.press('Control+Home');
  await editor.lens('Send to Codex').click();
  await editor.pageText(/all of Spain\?.*\s+Answer\s+No\. The Canary Islands.*\s+Recommendation\s+SHIP/i);
  expect(fs.readFileSync((await runs())[0].briefPath, 'utf8')).toContain('Mind the half cents.');
  await editor.screenshot('triage-answer');
});

test('each of 25 findings is shown with its line and its thread on screen', async () => {
  const { editor, codex, project } = fixture;
  codex.script(
    says(`VERDICT: NO-GO\n\nANSWER\nNo.\n\nFINDINGS\n${LINES.map((line, at) => entry(line, at)).join('\n')}`),
  );
  project.write({ 'src/vat.js': `${CODE}export default rate1;\n` });
  await editor.webview().getByRole('button', { name: 'Review again' }).click();
  await editor.pageText('25 of 25 findings left');
  await editor.hidePanel();
  await editor.openSidebar();
  for (const line of [40, 90, 150]) {
    await editor.enterVerdict();
    await editor
      .webview()
      .getByRole('button', { name: `src/vat.js:${line}` })
      .click();
    await expectInView(line);
  }
  await editor.screenshot('triage-line');
  await editor.goToLine(1);
  for (const line of [40, 90, 150]) {
    await editor.page.keyboard.press('Control+Alt+n');
    await expectInView(line);
  }
});

test('triage keeps its place, and counts what is left', async () => {
  const { editor } = fixture;
  const { keyboard } = editor.page;
  await editor.palette('Cockpit: Accept finding');
  await editor.row(/^3 · accepted · vat\.js:150/).waitFor();
  await editor.goToLine(149);
  await keyboard.press('Control+Alt+n');
  await editor.cursorAt(LINES[3]);

  await onPage(12).getByRole('button', { name: 'Accept' }).click();
  await editor.pageText('23 of 25 findings left');
  await eventually(focused).toBe('Finding 12 Reopen');
  await keyboard.press('j');
  await eventually(focused).toBe('Finding 13');
  await keyboard.press('a');
  await editor.pageText('22 of 25 findings left');
  await keyboard.press('j');
  await keyboard.press('d');
  await editor.type('Dismiss:', 'That rate is never used');
  await editor.pageText('21 of 25 findings left');
  await eventually(focused).toMatch(/^Finding 14/);
  await editor.row(/21 of 25 findings left/).waitFor();
  await editor.screenshot('triage-page');

  await editor.palette('Cockpit: Fix findings');
  await editor.pickRows.filter({ hasText: /^3\. The price.*src\/vat\.js:150 · accepted/ }).waitFor();
  await editor.screenshot('triage-pick');
  await keyboard.press('Escape');
});

test('a finding in other words is still there, once and with its mark, and only a changed one is fixed', async () => {
  const { editor, codex, project, runs } = fixture;
  project.write({ 'src/vat.js': CODE.replace(codeAt(90), 'export const rate90 = exact(90);') });
  const reworded = entry(150, 0, 'Half cents vanish from the total');
  codex.script(
    says(`VERDICT: NO-GO\n\nANSWER\nNo.\n\nFINDINGS\n${reworded}\n\nEARLIER\n- E2: fixed — it is exact now`),
  );
  await editor.webview().getByRole('button', { name: 'Review again' }).click();
  await editor.pageText(/Half cents vanish.*\s+src\/vat\.js:150.*still there · accepted/s, /Fixed: .*at rate90/);
  const [run] = await runs();
  expect(run.findings.filter(({ line }) => line === 150)).toHaveLength(1);
  expect(run.findings.find(({ line }) => line === 40).since).toBe('not-rechecked');
  await editor.screenshot('triage-again');

  await editor.palette("Cockpit: Show the agents' scorecard");
  await editor.pageText(/^Scorecard/, 'Share accepted');
  const overflow = () =>
    editor
      .webview()
      .locator('html')
      .evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth);
  await editor.screenshot('triage-scorecard');
  expect(await overflow()).toBe(0);
});
