import fs from 'node:fs';
import { expect, test } from 'vitest';
import { reviewSteps } from '../demo/sample.mjs';
import { cockpit } from '../support/cli';
import { GO } from '../support/reports.mjs';
import { until } from '../support/until.mjs';
import { hold } from './fixture';
import { CURRENT } from './install.mjs';
import { mainJourney } from './main-journey';

const fixture = mainJourney(CURRENT);
const useReviewer = (id) => fs.writeFileSync(fixture.configPath, `[defaults]\ncode-review = "${id}"\n`);
const briefOf = (run) => fs.readFileSync(run.briefPath, 'utf8');

test('with a known route, a double click on the lens of a diff editor is one run, by Claude', async () => {
  const { editor, claude, runs } = fixture;
  useReviewer('claude');
  const report = hold();
  claude.script(reviewSteps(undefined, report.wait));
  await editor.closeEditors();
  await editor.openFile('src/cart.js');
  await editor.palette('Git: Open Changes');
  await editor.page.locator('.monaco-diff-editor').waitFor();
  await editor.lens('Review this diff').dblclick();
  await editor.terminalText(/Review by Claude.*read +files\/src\/cart\.js/s);
  report.release();
  await editor.terminalText(/kept read-only \(filter\).*FIX/s);
  await editor.pageText(/Claude\s+VERDICT: NO-GO/);
  expect((await runs()).map(({ backend }) => backend)).toEqual(['claude', 'codex']);
  expect(JSON.stringify(claude.requests.at(-1).body)).toContain('+  const discount');
  await editor.enterVerdict();
  await editor.webview().getByRole('button', { name: 'src/cart.js:12' }).click();
  await editor.cursorAt(12);
  for (const theme of ['light', 'contrast', 'dark']) {
    await editor.theme(theme);
    await editor
      .webview()
      .locator(`body.vscode-${theme === 'contrast' ? 'high-contrast' : theme}`)
      .waitFor();
    await editor.screenshot(`claude-verdict-${theme}`);
  }
});

test('the palette takes a question, and sends the brief as the user edited it', async () => {
  const { editor, project, env, claude, runs } = fixture;
  // A GO does not ship past the findings that are still open.
  for (const finding of ['1', '2'])
    await cockpit(['runs', 'dismiss', 'last', finding, '--reason', 'It is meant'], { cwd: project.root, env });
  claude.script(reviewSteps(GO));
  await editor.closeEditors();
  await editor.palette('Cockpit: Second opinion');
  await editor.pick('Uncommitted changes');
  await editor.pick('Add a question');
  await editor.type('What do you want to know?', 'Is rounding safe?');
  await editor.pickRows.filter({ hasText: 'Is rounding safe?' }).waitFor();
  await editor.screenshot('options');
  await editor.pick('Choose the model');
  await editor.pick('sonnet');
  await editor.pick('medium');
  await editor.pick('Read and edit the brief');
  await editor.lens('Send to Claude').waitFor();
  await editor.typingIn('brief-to-send.md');
  await editor.page.keyboard.press('Control+End');
  await editor.page.keyboard.insertText('Mind the half cents.');
  await editor.page.keyboard.press('Control+Home');
  await editor.screenshot('brief');
  await editor.lens('Send to Claude').click();
  await editor.terminalText(/SHIP/);
  const [run] = await runs();
  expect(run).toMatchObject({ model: 'sonnet', effort: 'medium' });
  expect(claude.requests.at(-1).body.model).toContain('sonnet');
  expect(briefOf(run)).toMatch(/^YOU ARE THE WORKER.*Is rounding safe\?.*Mind the half cents\./s);
  expect(JSON.stringify(claude.requests.at(-1).body)).toContain('Mind the half cents.');
});

test('a verdict goes stale with the reviewed file, on the lens, on the page and in Runs', async () => {
  const { editor, project } = fixture;
  await editor.pageText(/VERDICT: GO/);
  await editor.palette('View: Focus First Editor Group');
  await editor.closeEditors();
  await editor.openFile('src/cart.js');
  await editor.lens('GO from Claude').click();
  project.write({ 'src/cart.js': `${project.read('src/cart.js')}// edited\n`, 'notes.txt': 'another file\n' });
  await editor.lens('changed since review').waitFor();
  await editor.lens('All 2 files').waitFor();
  await editor.pageText(/stale, because src\/cart\.js/, /DECIDE/i);
  await editor.row(/^decide, stale · Review/).waitFor();
  await editor.screenshot('stale');
});

test("Source Control's menu reviews what is staged, and Ctrl+C in the terminal cancels", async () => {
  const { editor, project, claude, runs } = fixture;
  claude.script([{ hang: true }]);
  project.git('add', 'notes.txt');
  await editor.palette('Source Control: Focus on Changes View');
  await editor.pressOnHover(editor.row(/^Staged Changes/), 'Review staged changes');
  await editor.terminalText(/Review staged changes \(1 file.*Running for/s);
  await editor.page.locator('.xterm-screen:visible').click();
  await editor.typingInTerminal();
  await editor.page.keyboard.press('Control+c');
  await editor.terminalText(/CANCELLED +You cancelled the run/);
  expect((await runs())[0]).toMatchObject({ outcome: 'cancelled', subject: { files: [{ path: 'notes.txt' }] } });
});

test('a run from the command line shows in Runs, and its killed runner is noticed', async () => {
  const { editor, project, env, runs } = fixture;
  await editor.openSidebar();
  await editor.row(/^cancelled · Review/).waitFor();
  const { json } = await cockpit(['review', '--detach', '--json'], { cwd: project.root, env });
  await editor.row(/^running · Review/).click();
  await editor.terminalText(/Review by Claude.*Running for/s);
  const brief = await until(async () => (await runs())[0].briefPath, 'the brief');
  const { runner } = JSON.parse(fs.readFileSync(brief.replace('brief.md', 'run.json'), 'utf8'));
  process.kill(runner.pid, 'SIGKILL');
  await editor.row(/^interrupted · Review/).waitFor();
  await editor.terminalText(/no verdict \(interrupted\)/);
  expect((await runs())[0]).toMatchObject({ id: json.id, outcome: 'interrupted', recommendation: 'unverified' });
});

test('a usage limit asks where the job goes, shows in the sidebar, and the agent session resumes', async () => {
  const { editor, codex, claude, runs } = fixture;
  useReviewer('codex');
  const resets_at = Math.floor(Date.now() / 1000) + 3 * 24 * 3600;
  codex.script([
    { sh: 'git status' },
    { status: 429, body: { error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at } } },
  ]);
  const claudeRequests = claude.requests.length;
  await editor.palette('Cockpit: Review uncommitted changes');
  // A toast goes away by itself, unless the mouse is on it.
  await editor.notification('usage limit').hover();
  await editor.row(/Codex is at its usage limit/).waitFor();
  await editor.pageText(/usage limit/);
  await editor.lens('under review').waitFor({ state: 'hidden' });
  await editor.screenshot('limit');
  codex.script(reviewSteps(GO));
  await editor.notification('usage limit').getByRole('button', { name: 'Resume' }).click();
  await editor.answer('Launch it anyway');
  await editor.pageText(/VERDICT: GO/);
  const [resumed, limited] = await runs();
  expect(limited.outcome).toBe('usage-limit');
  expect(resumed).toMatchObject({ recommendation: 'ship', sessionId: limited.sessionId });
  expect(claude.requests.length).toBe(claudeRequests);
});

test('a broken config names its line, and opens there', async () => {
  const { editor, configPath } = fixture;
  fs.writeFileSync(configPath, '# mine\n[defaults]\ncode-review = codex\n');
  await editor.palette('Cockpit: Review uncommitted changes');
  await editor.notification('config.toml:3').getByRole('button', { name: 'Open config.toml' }).click();
  await editor.cursorAt(3);
  expect(fs.readFileSync(configPath, 'utf8')).toContain('code-review = codex');
});

test('an error in the editor offers Unstuck', async () => {
  const { editor, project, codex, configPath, runs } = fixture;
  fs.writeFileSync(configPath, '[defaults]\nunstuck = "codex"\n');
  project.write({ 'broken.json': '{ "a": 1, }\n' });
  codex.script([
    { sh: 'cat broken.json' },
    { text: 'VERDICT: DONE\n\nFINDINGS\n1. [low] A trailing comma\n   Location: broken.json:1\n\nUNVERIFIED\nnone' },
  ]);
  await editor.openFile('broken.json');
  await editor.page.locator('.squiggly-error').first().waitFor();
  await editor.palette('Go to Next Problem (Error, Warning, Info)');
  await editor.page.locator('.marker-widget').waitFor();
  await editor.quickFixes('Ask another agent why');
  await editor.page.keyboard.press('Enter');
  await editor.pick('with Codex');
  await editor.pageText(/A trailing comma/);
  expect((await runs())[0]).toMatchObject({
    role: 'unstuck',
    recommendation: 'read',
    asked: expect.stringContaining('broken.json:1'),
  });
});

test('a clean tree offers the last commit, and a self route hands the job back', async () => {
  const { editor, project, runs } = fixture;
  useReviewer('self');
  project.commit('Add coupons');
  const before = (await runs()).length;
  await editor.palette('Cockpit: Review uncommitted changes');
  await editor.pick('The last commit');
  await editor.notification('Copied to the clipboard').waitFor();
  await editor.clipboard(/^Review commit/);
  expect(await runs()).toHaveLength(before);
});

test('Doctor, the scorecard and the walkthrough are pages', async () => {
  const { editor } = fixture;
  await editor.palette('Notifications: Clear All Notifications');
  await editor.closeEditors();
  await editor.hidePanel();
  await editor.palette('Cockpit: Doctor: check the agent CLIs');
  await editor.pageText(/0\.177\.3/, 'untested');
  await editor.screenshot('doctor');
  await editor.palette("Cockpit: Show the agents' scorecard");
  await editor.pageText(/^Scorecard/, 'Codex');
  await editor.screenshot('scorecard');
  await editor.palette('Welcome: Open Walkthrough...');
  await editor.pick('Get started with Harness Cockpit');
  await editor.page.getByText('Get a second opinion').first().waitFor();
  await editor.screenshot('walkthrough');
});

test('Doctor tries a backend, and gives a report for a bug', async () => {
  const { editor, codex } = fixture;
  await editor.closeEditors();
  await editor.palette('Cockpit: Doctor: check the agent CLIs');
  await editor.pageText(/0\.177\.3/);
  codex.script([({ exchange }) => ({ read: `${exchange}/changes.diff` }), { text: GO }]);
  const page = editor.webview();
  await page.getByRole('button', { name: 'Try a backend' }).click();
  await editor.pick('OpenAI Codex CLI');
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await editor.pageText(/works: .* read the change/);
  await editor.screenshot('doctor-trial');
  await page.getByRole('button', { name: 'Copy a report' }).click();
  await editor.page.locator('.view-line', { hasText: /Harness\sCockpit\sreport/ }).waitFor();
  await editor.screenshot('doctor-report');
});
