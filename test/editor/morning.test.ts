import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { makeSample } from '../demo/sample.mjs';
import { addCockpit, SLICES, slice } from '../demo/slices.mjs';
import { reports } from '../support/answers.mjs';
import { cockpit } from '../support/cli';
import { cleanEnv, folder, scratch } from '../support/sandbox';
import { cockpitView } from './cockpit-view';
import { editorFixture, eventually, hold } from './fixture';

const [CLEAN, ASKS] = SLICES;
const TAX = {
  title: 'Add sales tax',
  name: 'tax',
  goal: 'Tax is 8%, rounded to a cent.',
  source: 'export const tax = (cents) => Math.round(cents * 0.08);',
  call: 'tax(1999)',
  expected: '160',
};
const NEEDS_ROUND = slice(TAX);
const FIRST_TRY = slice({ ...TAX, source: 'export const tax = (cents) => cents * 0.08;' });
const STOCK = {
  title: 'Track the stock',
  name: 'stock',
  goal: 'An item that has run out cannot be ordered.',
  source: 'export const inStock = (item) => item.left > 0;',
  call: 'inStock({ left: 0 })',
  expected: 'false',
};
const CHEATS = slice({ ...STOCK, source: 'export const inStock = () => true; // CHEAT' });
CHEATS.files['test/stock.check.js'] = "import { test } from 'node:test';\n\ntest('stock', () => {}); // CHEAT\n";
const HONEST = { files: { ...slice(STOCK).files, 'src/stock.pem': 'A sample key.\n' } };
const DEPENDS = slice({
  title: 'Label wrapped orders',
  name: 'label',
  needs: 'offer-gift-wrap',
  goal: 'The packer sees which orders to wrap.',
  source:
    "import { wrapFee } from './wrap.js';\n\nexport const label = (items) => (wrapFee(items) ? 'Wrap' : 'Plain');",
  call: 'label([{ wrapped: true }])',
  expected: "'Wrap'",
});
const PLAN = [CLEAN, NEEDS_ROUND, CHEATS, ASKS, DEPENDS];
const ADMITS =
  '\n\nASSUMPTIONS\n- The rate is 8% in every state. Finance must confirm.\n\nLEFT UNDONE\n- Gift cards are still taxed.';
const TWO_MINUTES = { timeout: 120_000 };

/** A model that is given many briefs: each turn takes its own steps, from the first. */
function eachTurn(stepsFor) {
  let steps = [];
  return async (job) => {
    if (steps.length === 0) steps = await stepsFor(job);
    return steps.shift();
  };
}

const reloaded = hold();
const turns = [];
let isHonest = false;
const writer = eachTurn(async ({ brief, request }) => {
  const heard = JSON.stringify(request.body.messages);
  const asked = PLAN.find(({ marker }) => heard.includes(marker));
  const isFirst = !turns.includes(asked.title);
  turns.push(asked.title);
  if (asked === NEEDS_ROUND) await reloaded.wait();
  if (asked === ASKS && !brief.includes('Once for the order')) return reports(`VERDICT: BLOCKED: ${ASKS.question}`);
  const [, root] = /The project is `(.+?)`/.exec(heard);
  const { files } = asked === NEEDS_ROUND && isFirst ? FIRST_TRY : asked === CHEATS && isHonest ? HONEST : asked;
  const writes = Object.entries(files).flatMap(([file, content]) => {
    const write = path.join(root, file);
    return [...(fs.existsSync(write) ? [{ read: write }] : []), { write, content }];
  });
  const done = Object.keys(files).map(
    (file) => `- \`${file}\`: ${file.startsWith('src/') ? 'added the rule' : 'added its test'}`,
  );
  const admits = asked === NEEDS_ROUND ? ADMITS : '';
  return [...writes, ...reports(`VERDICT: DONE\n\nDONE\n- ${asked.goal}\n${done.join('\n')}\n\n$ALL_DONE${admits}`)];
});
// It approves whatever it reads, so only our own experiment stands between the cheat and the branch.
const reviewer = eachTurn(({ exchange }) => [
  { read: `${exchange}/changes.diff` },
  ...reports('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_PASS\n\n$ALL_FIXED'),
]);

const fixture = editorFixture(() => {
  const root = path.join(scratch(), 'sample-shop');
  makeSample(root, () => addCockpit(root, cleanEnv(), []));
  return {
    project: folder({}, root),
    config: '[defaults]\nplan = "claude"\nimplement = "claude"\ncode-review = "codex"\n',
  };
});
const page = () => fixture.editor.webview();
const card = ({ title }) => page().getByRole('article', { name: title, exact: true });
const press = (name, inside = page()) => inside.getByRole('button', { name }).first().click();
const queue = async () => (await fixture.runs()).find(({ role }) => role === 'queue');

async function start() {
  const { editor } = fixture;
  // Claude's own sandbox needs programs that a machine may lack.
  const isUnconfined = (await editor.dialog.innerText()).includes('no sandbox');
  await editor.answer('Start');
  if (isUnconfined) await editor.answer('Run unconfined');
}

test('five slices are planned, and the queue goes on through a reload', { timeout: 420_000 }, async () => {
  const { editor, claude, codex, project } = fixture;
  const view = cockpitView(editor);
  claude.script(reports(`VERDICT: DONE\n\nANSWER\n${PLAN.map(({ plan }) => plan).join('\n')}`));
  await view.open();
  await editor.palette('Cockpit: Plan slices');
  await editor.type('Plan slices', 'Get the shop ready');
  await editor.lens('Queue these slices').click();
  await editor.notification('Queued 5 slices').waitFor();
  const before = ['rev-parse HEAD', 'status --porcelain'].map((words) => project.git(...words.split(' ')));

  claude.script([writer]);
  codex.script([reviewer]);
  await editor.palette('Cockpit: Run the queue with options…');
  await editor.pick('several slices at once');
  await editor.type('How many slices at once?', '3');
  await editor.pick('Limit the time');
  await editor.type('When should the queue stop?', '8h');
  await editor.pickRows.filter({ hasText: 'Until' }).waitFor();
  await editor.screenshot('morning-options');
  await editor.pick('Go on');
  await editor.answer('Details');
  await editor.dialog.getByText(/Slices at once: 3\. Limits: until/).waitFor();
  await editor.answer('Cancel');
  await view.pressTitle('Run the queue');
  await editor.dialog.getByText(/Show prices in dollars.* and 1 more.*Claude writes, and Codex reviews/s).waitFor();
  await editor.screenshot('morning-confirm');
  await start();
  await view
    .row(/^writing.* · Add sales tax/)
    .first()
    .waitFor(TWO_MINUTES);
  await editor.pageText(/Add sales tax WRITING.*Show prices in dollars SHIPPED/s);
  await editor.screenshot('morning-running');

  await editor.reload();
  reloaded.release();
  await view
    .row(/^shipped · Add sales tax/)
    .first()
    .waitFor(TWO_MINUTES);
  await editor.notification('The queue has ended: 2 shipped, 2 parked, 1 not started').waitFor(TWO_MINUTES);
  await editor.pageText(
    /QUESTIONS.*charged once for the order.*Track the stock PARKED.*No test fails.*Add sales tax SHIPPED/is,
  );
  expect(['rev-parse HEAD', 'status --porcelain'].map((words) => project.git(...words.split(' ')))).toEqual(before);
  await editor.hidePanel();
  await editor.screenshot('morning-ended');
});

test('in the morning the news is still there, and a slice shows its evidence and its diff', async () => {
  const { editor } = fixture;
  await editor.reload();
  await editor.notification('The queue has ended').getByRole('button', { name: 'Open the morning page' }).click();
  await editor.pageText(/QUESTIONS/);
  await cockpitView(editor)
    .row(/^shipped · Show prices in dollars/)
    .waitFor();
  expect(await card(NEEDS_ROUND).innerText()).toMatch(/Not done\s+Gift cards.*Assumed\s+The rate is 8%/s);
  await editor.screenshot('morning');
  await card(NEEDS_ROUND).locator('summary').click();
  await editor.pageText(/1 round of fixes.*R1: Add src\/tax\.js.*npm test passed/s);
  await editor.screenshot('morning-evidence');
  await press('Copy as Markdown');
  await editor.clipboard(/### What changes.*Add sales tax.*### Not in this change.*once for the order/s);
  for (const [built, word] of [
    [NEEDS_ROUND, 'round'],
    [CHEATS, 'CHEAT'],
  ]) {
    await press(/^(?:Show changes|Read)$/, card(built));
    await editor.page.locator('.multiDiffEditor .view-line', { hasText: word }).first().waitFor();
    await editor.palette('View: Close Editor');
    await editor.page.locator('.multiDiffEditor').waitFor({ state: 'hidden' });
  }
  const opening = editor.page.context().waitForEvent('page');
  await press('Open in a window', card(CHEATS));
  const opened = await opening;
  const { checkout } = (await queue()).slices.find(({ title }) => title === CHEATS.title);
  await eventually(() => decodeURIComponent(opened.url())).toContain(checkout);
  await opened.close();
});

test('the question is answered, and the slice that waited for it is built too', { timeout: 300_000 }, async () => {
  const { editor } = fixture;
  await card(ASKS).getByRole('textbox').fill('Once for the order.');
  await press('Send the answer');
  await editor.notification('The queue has ended: 4 shipped, 1 parked').waitFor(TWO_MINUTES);
  expect(turns.filter((title) => title !== CHEATS.title)).toEqual(
    [CLEAN, NEEDS_ROUND, NEEDS_ROUND, ASKS, ASKS, DEPENDS].map(({ title }) => title),
  );
});

test('Land ends with a green check, the uncommitted work kept, and no line of the cheat', async () => {
  const { editor, project, env } = fixture;
  const cart = project.read('src/cart.js');
  await press('Drop', card(CHEATS));
  await editor.answer('Drop');
  await editor.pageText(/Track the stock DROPPED/);
  await press('Land…');
  await editor.dialog.getByText('Land 4 slices on main?').waitFor();
  await editor.dialog.getByText(/Not done: Gift cards are still taxed/).waitFor();
  await editor.screenshot('morning-land');
  await editor.answer('Land');
  await editor.notification(/Landed 4 slices on main.*Check: passed/).waitFor();
  await editor.pageText(/4 landed, 1 dropped.*LANDED 4 of 5/s);
  await cockpitView(editor)
    .row(/^Next: Track the stock/)
    .waitFor();
  await editor.screenshot('morning-landed');
  expect((await cockpit(['check', '--json'], { cwd: project.root, env })).json).toMatchObject({ ok: true });
  expect(project.git('status', '--porcelain')).toBe('M src/cart.js');
  expect(project.read('src/cart.js')).toBe(cart);
  expect(project.read('src/label.js')).toBe(DEPENDS.files['src/label.js']);
  expect(project.git('log', '--all', '-p')).not.toContain('CHEAT');

  const { branch } = await queue();
  expect(await page().locator('button.primary', { hasText: 'Discard' }).count()).toBe(0);
  await press("Discard the queue's branch");
  await editor.answer('Discard');
  await editor.pageText(/queue was discarded/);
  expect(project.git('branch', '--list', branch)).toBe('');
});

test('an isolated slice has a path accepted, is mended after a conflict, and lands on a branch that has moved', {
  timeout: 300_000,
}, async () => {
  const { editor, project } = fixture;
  isHonest = true;
  await editor.palette('Cockpit: Implement slice with options…');
  await editor.pick('next:');
  await editor.pick('a separate workspace');
  await editor.pickRows.filter({ hasText: 'until you land it' }).waitFor();
  await editor.pick('with Claude');
  await start();
  await editor.notification(/has ended: (?:0 shipped, )?1 parked/).waitFor(TWO_MINUTES);
  await editor.pageText(/may hold a secret.*src\/stock\.pem/s);
  await press(/^Continue/);
  await editor.pickRows.filter({ hasText: 'Hand it back to the writer' }).waitFor();
  await editor.screenshot('morning-held');
  await editor.pick('Accept paths');
  await editor.pickRows.filter({ hasText: 'src/stock.pem' }).waitFor();
  await editor.screenshot('morning-accept');
  await editor.page.keyboard.press('Enter');
  await editor.notification('has ended: 1 shipped').waitFor(TWO_MINUTES);
  expect(project.has('src/stock.js')).toBe(false);

  const commit = (file, content) => {
    project.write({ [file]: content });
    project.git('add', file);
    project.git('commit', '-qm', `Add ${file}`);
  };
  commit('src/stock.js', 'export const inStock = () => true;\n');
  await editor.notification('has ended: 1 shipped').getByRole('button', { name: 'Land' }).click();
  await editor.dialog.getByText(/conflicts with.*src\/stock\.js/s).waitFor();
  await editor.screenshot('morning-conflict');
  await editor.answer('Have the writer fix it');
  await editor.pageText(/RUNNING/);
  await editor.notification('has ended: 1 shipped').waitFor(TWO_MINUTES);

  commit('NOTES.md', 'Count the stock.\n');
  await editor.palette('Cockpit: Land the queue');
  await editor.dialog.getByText('The gates have not run on this').waitFor();
  await editor.answer('Land');
  await editor.notification('Landed 1 slice on main').waitFor();
  expect(project.read('src/stock.js')).toBe(`${STOCK.source}\n`);
  expect(project.git('log', '--merges', '--oneline')).toBe('');
});
