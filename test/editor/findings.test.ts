import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { reviewSteps } from '../demo/sample.mjs';
import { until } from '../support/until.mjs';
import { editorFixture, eventually, sampleProject } from './fixture';

const PERCENT = [
  'high',
  'The percentage is never divided by 100',
  12,
  'const discount = subtotal(items) * coupon.percent;',
];
const SHIPPING = [
  'medium',
  'Shipping is left out of the total',
  13,
  'return subtotal(items) - discount + shipping(items);',
];
const COUPON = ['medium', 'An order without a coupon throws', 11, 'export function total(items, coupon) {'];
const QUANTITY = [
  'low',
  'A negative quantity lowers the price',
  3,
  'return items.reduce((sum, item) => sum + item.price * item.quantity, 0);',
];
const THRESHOLD = ['low', 'Free shipping ignores the discount', 7, 'return subtotal(items) >= 5000 ? 0 : 495;'];
const MARKUP = '![x](http://127.0.0.1:9/x.png) <img src=x> [Run it](command:workbench.action.closeAllEditors)';

const report = (...findings) => {
  const entries = findings.map(
    ([severity, title, line, quote], at) =>
      `${at + 1}. [${severity}] ${title}\n   Location: src/cart.js:${line}\n   Quote: \`${quote}\`\n   Failure case: It goes wrong. ${MARKUP}`,
  );
  return `VERDICT: NO-GO\n\nFINDINGS\n${entries.join('\n')}\n\nUNVERIFIED\nnone\n`;
};

const RULINGS = `VERDICT: DONE

RULINGS
1. Ruling: agree
   Reason: A percent of 10 takes off ten times the subtotal.
   Location: src/cart.js:12
   Quote: \`${PERCENT[3]}\`
2. Ruling: disagree
   Reason: The last term adds the shipping.
   Location: src/cart.js:13
   Quote: \`${SHIPPING[3]}\`
3. Ruling: disagree
   Reason: Callers surely pass one.

UNVERIFIED
none
`;

const fixture = editorFixture(() => ({
  project: sampleProject(),
  config: '[defaults]\ncode-review = "codex"\n\n[cockpit]\nauthor = "claude"\n',
  extensions: [path.join(import.meta.dirname, 'model-provider')],
}));
const thread = (text) => fixture.editor.page.locator('.review-widget:visible', { hasText: text });
const inHome = (name) => path.join(fixture.env.HOME, name);
const written = (name) => until(() => fs.existsSync(inHome(name)) && fs.readFileSync(inHome(name), 'utf8'), name);

test('Codex raises three findings; Claude upholds one, refutes one, and its unsupported "disagree" is unsure', async () => {
  const { editor, codex, claude, runs, configPath } = fixture;
  codex.script(reviewSteps(report(PERCENT, SHIPPING, COUPON)));
  claude.script(reviewSteps(RULINGS));
  // In this order: an editor that loses the focus drops its pending request for lenses.
  await editor.openSidebar();
  await editor.openFile('src/cart.js');
  await editor.lens('Review this diff').click();
  await editor.pageText(/not judged/);
  await editor.webview().getByRole('button', { name: 'Judge these findings' }).click();
  await editor.pick('Claude');
  await editor.pick('Only when I ask');
  await editor.pageText(
    /counts as unsure/,
    /Finding 1 \(high, and the judge agrees.*2 is disputed/,
    "disagree (the author's ruling)",
  );
  const [run] = await runs();
  expect(run.findings.map(({ ruling }) => ruling)).toEqual(['agree', 'disagree', 'unsure']);
  expect(run.children).toMatchObject([{ role: 'judge', backend: 'claude' }]);
  expect(fs.readFileSync(configPath, 'utf8')).toContain('judge = "off"');
  await editor.screenshot('judged');
});

test("an agent's markup stays text, on the page and in the thread", async () => {
  const { editor } = fixture;
  await editor.hidePanel();
  await editor.pageText(/Run it/, MARKUP);
  expect(await editor.webview().locator('main img, main a').count()).toBe(0);
  await editor.webview().getByRole('button', { name: 'src/cart.js:12' }).click();
  await thread('never divided').getByText('<img src=x>').waitFor();
  expect(await thread('never divided').locator('.comment-body img, .comment-body a').count()).toBe(0);
  await editor.screenshot('thread-judged');
});

test('threads follow edits, and the keyboard steps through the open findings', async () => {
  const { editor, project } = fixture;
  await editor.palette('View: Focus First Editor Group');
  await editor.typingIn('src/cart.js');
  await editor.page.keyboard.press('Control+Home');
  await editor.page.keyboard.insertText('\n'.repeat(10));
  await editor.page.keyboard.press('Control+s');
  await until(() => project.read('src/cart.js').startsWith('\n'), 'the save');
  await editor.lens('changed since review').waitFor();
  // The lens knows of an edit before the findings have followed it.
  await editor.problems(/Ln 21/, /Ln 22/);
  await editor.hidePanel();
  await editor.palette('View: Focus First Editor Group');
  await editor.typingIn('src/cart.js');
  const step = async (keys, line, title) => {
    await editor.page.keyboard.press(keys);
    await editor.cursorAt(line);
    await thread(title).waitFor();
    await eventually(() => thread('').count()).toBe(1);
  };
  await step('Control+Alt+n', 21, 'without a coupon');
  await step('Control+Alt+n', 22, 'never divided');
  // The disputed one, on line 23, is passed over.
  await step('Control+Alt+n', 21, 'without a coupon');
  await step('Control+Shift+Alt+n', 22, 'never divided');
  expect(await editor.problems(/Ln 22/)).not.toContain('Shipping is left out');
  await editor.hidePanel();
});

test('a reply goes to the same reviewer in its own agent session, and is answered in the thread', async () => {
  const { editor, codex, runs } = fixture;
  codex.script([{ text: 'VERDICT: DONE\n\nANSWER\nYes: line 12 multiplies by the whole number.\n\nUNVERIFIED\nnone' }]);
  const open = thread('never divided');
  await open.locator('.review-thread-reply-button:visible, .comment-form .monaco-editor:visible').first().click();
  await open.locator('.comment-form .monaco-editor.focused').waitFor();
  await editor.page.keyboard.insertText('Are you sure?');
  await open.locator('.comment-form .view-line', { hasText: 'sure?' }).waitFor();
  await open.getByText('Ask the reviewer', { exact: true }).click();
  await open.getByText('multiplies by the whole number').waitFor();
  const [run] = await runs();
  expect(run.children.at(-1)).toMatchObject({ role: 'reply', backend: 'codex', sessionId: run.sessionId });
  // The model was sent its earlier turns as well as the reply.
  expect(JSON.stringify(codex.requests.at(-1).body)).toMatch(/git log --oneline.*Are you sure\?/);
  await editor.screenshot('reply');
});

test('a dismissal outlasts the next review, which shows what is still there, not re-checked and new', async () => {
  const { editor, codex, runs } = fixture;
  await editor.webview().getByRole('button', { name: 'src/cart.js:12' }).click();
  await thread('never divided').getByLabel('Accept finding').click();
  await editor.pageText(/and you accepted it/);
  await editor.webview().getByRole('button', { name: 'src/cart.js:11' }).click();
  await thread('without a coupon').getByLabel('Dismiss finding').click();
  await editor.type('Dismiss:', 'The checkout always passes a coupon');
  await editor.pageText(/dismissed: The checkout always passes a coupon/);

  const lower = ([severity, title, line, quote]) => [severity, title, line + 10, quote];
  codex.script(
    reviewSteps(
      report(lower(PERCENT), lower(['medium', 'Orders without a coupon throw', ...COUPON.slice(2)]), lower(QUANTITY)),
    ),
  );
  await editor.webview().getByRole('button', { name: 'Review again' }).click();
  await editor.pageText(/Shipping is left out.*not re-checked/s, 'still there');
  const [run] = await runs();
  expect(fs.readFileSync(run.briefPath, 'utf8')).toMatch(
    /D1: An order without a coupon throws.*always passes a coupon/,
  );
  expect(run.findings.map(({ since, state }) => [since, state])).toEqual([
    ['still-there', 'accepted'],
    ['still-there', 'dismissed'],
    ['new', 'open'],
    ['not-rechecked', 'open'],
  ]);
  await editor.screenshot('review-again');
});

test("the editor's language model judges from the cited code", async () => {
  const { editor, runs } = fixture;
  fs.writeFileSync(
    inHome('model-answer.txt'),
    'VERDICT: DONE\n\nRULINGS\n3. Ruling: agree\n   Reason: No division.\n4. Ruling: unsure\n   Reason: It depends.\n\nUNVERIFIED\nnone',
  );
  await editor.webview().getByRole('button', { name: 'Judge these findings' }).click();
  await editor.pick("The editor's language model");
  await editor.page.locator('.quick-input-title', { hasText: 'Which model should judge?' }).waitFor();
  expect(fs.existsSync(inHome('model-prompt.txt'))).toBe(false);
  await editor.pick('Scripted model');
  await editor.pageText(/Scripted model: No division/);
  expect(await written('model-prompt.txt')).toContain(`22:   ${PERCENT[3]}`);
  expect((await runs())[0].findings.map(({ ruling }) => ruling)).toEqual(['agree', undefined, 'agree', 'unsure']);
});

test("findings can be copied for the user's own agent", async () => {
  const { editor } = fixture;
  await editor.webview().getByRole('button', { name: 'Send to my agent…' }).first().click();
  await editor.pickRows.filter({ hasText: 'Start Claude with it' }).waitFor();
  await editor.pick('Copy it');
  await editor.notification('Copied to the clipboard').waitFor();
  await editor.clipboard(/Check each finding.*never divided by 100/s);
});

test('several opinions merge into one verdict that shows where they differ', async () => {
  const { editor, codex, claude } = fixture;
  codex.script(reviewSteps(report(PERCENT)));
  claude.script(reviewSteps(report(PERCENT, THRESHOLD).replace('NO-GO', 'GO-WITH-FIXES')));
  await editor.palette('Cockpit: Second opinion');
  await editor.pick('Uncommitted changes');
  await editor.pick('Get several opinions');
  await editor.pick('Anthropic Claude Code');
  await editor.pick('OpenAI Codex CLI');
  await editor.page.getByRole('button', { name: 'OK' }).click();
  await editor.pick('with Claude and Codex');
  const page = await editor.pageText(/2 opinions: the verdicts differ/);
  // The last two are still open from the earlier review.
  expect(page.match(/raised by \w+(?: and \w+)?/g)).toEqual(
    ['Claude and Codex', 'Claude', 'Codex', 'Codex'].map((who) => `raised by ${who}`),
  );
  await editor.screenshot('several-opinions');
});

test("the editor's chat gets the status, and a second opinion once the user confirms", async () => {
  const { editor, codex, runs } = fixture;
  await editor.palette('Test: Call the status tool');
  expect(await written('status.txt')).toContain('no cockpit');

  codex.script(reviewSteps(report(PERCENT)));
  const before = (await runs()).length;
  await editor.palette('Test: Call the second opinion tool');
  await editor.dialog.getByText('Is the discount right?').waitFor();
  expect(await runs()).toHaveLength(before);
  await editor.answer('Yes');
  expect(await written('secondOpinion.txt')).toMatch(/never divided by 100.*You are the judge/s);
});

test('the findings that the user picks are fixed, gated and reviewed again', async () => {
  const { editor, project, codex, claude, runs } = fixture;
  const fixed = project.read('src/cart.js').replace('* coupon.percent', '* (coupon?.percent ?? 0) / 100');
  const check = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('a 10% coupon', () => assert.equal(total([{ price: 10000, quantity: 1 }], { percent: 10 }), 9000));
`;
  claude.script([
    { read: project.at('src/cart.js') },
    { write: project.at('src/cart.js'), content: fixed },
    { write: project.at('test/coupon.check.js'), content: check },
    { text: 'VERDICT: DONE\n\nDONE\n- src/cart.js: divides by 100\n\nUNVERIFIED\nnone' },
  ]);
  codex.script(reviewSteps('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_FIXED\n\nUNVERIFIED\nnone\n'));
  await editor.pageText(/Is the discount right/);
  await editor.webview().getByRole('button', { name: 'Fix findings…' }).click();
  await editor.pickRows.filter({ hasText: 'never divided by 100' }).waitFor();
  await editor.page.getByRole('button', { name: 'OK' }).click();
  await editor.dialog.getByText('npm test').waitFor();
  await editor.screenshot('profile');
  await editor.answer('Approve');
  await editor.answer('Start');
  await editor.pageText(/SHIP.*Since the last review: \d fixed.*Fixed: The percentage/is, 'npm test passed');
  expect((await runs())[0]).toMatchObject({
    role: 'implement',
    changedFiles: ['src/cart.js', 'test/coupon.check.js'],
    recommendation: 'ship',
  });
});

test('the project profile can be changed, and Verify then runs the new gate', async () => {
  const { editor, runs } = fixture;
  await editor.palette('Cockpit: Edit project profile');
  await editor.answer('Change…');
  await editor.pick('Add…');
  await editor.page.getByText('Leave it empty to remove it.').waitFor();
  await editor.type('The project profile', 'gate: node --check src/cart.js');
  await editor.pickRows.filter({ hasText: 'node --check' }).waitFor();
  await editor.screenshot('profile-list');
  await editor.pick('Done');
  await editor.answer('Approve');
  await editor.palette('Cockpit: Verify: run the tests and other gates');
  await editor.pageText(/node --check src\/cart\.js passed/);
  const [{ gates }] = await runs();
  expect(gates.map(({ command }) => command)).toEqual(['npm test', 'node --check src/cart.js']);
  await editor.webview().locator('li', { hasText: 'node --check' }).getByRole('button', { name: 'Output' }).click();
  await editor.showing(path.basename(gates[1].logPath));
});

test('a finding is deferred to a cockpit, which is offered when there is none', async () => {
  const { editor, project, codex } = fixture;
  codex.script(reviewSteps(report(QUANTITY)));
  await editor.palette('Cockpit: Ask an agent to research, plan or write');
  await editor.pick('code-review:');
  await editor.pick('Uncommitted changes');
  await editor.pick('with Codex');
  await editor.pageText(/NO-GO.*negative quantity/s);
  await editor.webview().getByRole('button', { name: 'Defer' }).click();
  await editor.notification('cockpit').getByRole('button', { name: 'Create a cockpit' }).click();
  await editor.pick('only create the cockpit');
  await editor.typingIn('.md');
  await editor.row(/^fix · Review/).click();
  await editor.webview().getByRole('button', { name: 'Defer' }).click();
  await editor.pageText(/1 is deferred/);
  await eventually(() => project.read('cockpit/roadmap.md')).toContain('A negative quantity lowers the price');
});

test("briefing my agent starts the user's own agent in a terminal", async () => {
  const { editor } = fixture;
  await editor.palette('Cockpit: Brief my agent on this session');
  await editor.pick('Start Codex with it');
  await editor.terminalText(/OpenAI Codex|trust/i, 'sample-shop');
  await editor.screenshot('own-agent');
  await editor.palette('Terminal: Kill All Terminals');
});
