// A morning on the web app: from the page to a picture, a comment on a line, Try it and a pull request.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROUTES, reviews } from '../jobs/writing/support';
import { edits } from '../proof/support';
import { evening } from '../stacks/evening';
import { web } from '../stacks/projects/web.mjs';
import { done, finding } from '../support/reports.mjs';
import { folder } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { startEditor } from './driver.mjs';
import { eventually } from './fixture';

const screen = { ...web.slices.find(({ title }) => title === 'Screen'), needs: 'none' };
const PAGE = {
  'index.html':
    '<!doctype html>\n<html lang="en">\n\t<body>\n\t\t<main></main>\n\t\t<script type="module" src="/src/main.tsx"></script>\n\t</body>\n</html>\n',
  'src/main.tsx': `import { createRoot } from "react-dom/client";
import { Budget } from "./Budget";

const main = document.querySelector("main");
if (main) createRoot(main).render(<Budget name="Food" cap={900} />);
`,
};
const REPORT = 'DONE\n- `src/Budget.tsx`: the first page shows a budget with its cap\n\nSCREENS\n- /';
const bolder = { 'src/Budget.tsx': screen.files['src/Budget.tsx'].replace('{name}', '{name} budget') };

test('a picture, a comment that is acted on, Try it and a pull request', { timeout: 600_000 }, async () => {
  const turns = [
    [...edits({ ...screen.files, ...PAGE }), done(REPORT)],
    [...edits(bolder), done(REPORT)],
  ];
  const user = standIn({ claude: [{ byBrief: { [screen.must]: turns } }], codex: [] });
  const nit = finding('The cap has no currency', 'src/Budget.tsx:7', '<output>{money(cap)}</output>', 'low');
  user.script('codex', reviews('GO', [nit]), reviews('GO', [], '$ALL_FIXED'));
  user.config(`${ROUTES}[cockpit]\nmutant_seconds = 15\n`);
  const { project, env, run } = await evening({ ...web, slices: [screen] }, user.env);
  for (const name of ['gh', 'glab'])
    fs.rmSync(path.join(user.env.PATH.split(path.delimiter)[1], name), { force: true });
  const remote = folder();
  remote.git('init', '-q', '--bare', '-b', 'main');
  project.git('remote', 'add', 'origin', remote.root);
  project.git('push', '-q', '--no-verify', 'origin', 'main');
  await run('profile', '--trust-gates', '--preview', 'npx vite');
  const { json: queue } = await run('queue', 'run', '--max', '1', '--yes', '--allow-unconfined', '--json');
  expect(queue.slices[0], JSON.stringify(queue.slices[0])).toMatchObject({
    result: 'shipped',
    screens: [{ page: '/' }],
  });

  const editor = await startEditor({ folder: project.root, env });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot('failed-reading');
    await editor.close();
  });
  const { page } = editor;
  const press = (name) => editor.webview().getByRole('button', { name }).first().click();
  const line = (text) => page.locator('.view-line:visible', { hasText: text }).last();
  const morning = async () => {
    await editor.closeEditors();
    await editor.palette('Cockpit: Show the morning page');
  };
  await editor.notification('The queue has ended').getByRole('button', { name: 'Open the morning' }).click();
  await editor.pageText(/The first page shows a budget with its cap/, /lines? tested/);
  const picture = editor.webview().getByRole('img', { name: '/ (new)' });
  await eventually(() => picture.evaluate((image) => image.naturalWidth)).toBe(1280);
  await editor.screenshot('reading-page');

  await press('Read the night');
  await page.locator('.multiDiffEditor .view-line', { hasText: 'money(cap)' }).first().waitFor();
  const places = page.locator('.statusbar-item', { hasText: /places? left/ });
  const [before] = /\d+/.exec(await places.innerText());
  await editor.screenshot('reading-diff');
  await line('<section>').click();
  await page.keyboard.press('Control+Alt+n');
  await eventually(() => places.innerText()).toMatch(
    new RegExp(`${before - 1 || 'No'} places? left. Here: Open finding`),
  );
  await editor.cursorAt(7);

  // The night's diff is still open, and takes comments.
  await page.locator('.tab', { hasText: 'The night' }).click();
  await page.locator('.multiDiffEditor .view-line:visible', { hasText: '<h2>' }).last().click();
  await page.locator('.multiDiffEditor .comment-range-glyph.line-hover:visible').last().click();
  await page.locator('.review-widget:visible .comment-form .monaco-editor').click();
  await page.keyboard.insertText('Say that it is a budget');
  await page.locator('.review-widget:visible').getByRole('button', { name: 'Add comment' }).click();
  await page.locator('.review-widget:visible', { hasText: 'not sent yet' }).waitFor();
  await editor.screenshot('reading-comment');

  await editor.reload();
  await morning();
  await editor.pageText(/not sent\s+src\/Budget\.tsx:6: Say that it is a budget/);
  await press('Send 1 comment to the writers');
  await editor.pageText(/RUNNING/);
  await expect
    .poll(async () => (await run('runs', 'show', queue.id, '--json')).json.recommendation, { timeout: 240_000 })
    .toBe('ship');
  await editor.pageText(/done\s+Your comment on src\/Budget\.tsx line 6: Say that it is a budget/);
  await editor.hidePanel();
  await editor.screenshot('reading-answered');
  await press('Read what changed since you looked');
  await line('{name} budget').waitFor();
  expect(await page.locator('.multiDiffEntry:visible').count()).toBe(1);
  await editor.screenshot('reading-since');
  await morning();
  await press('Mark as read');
  await editor.pageText('✓ read');

  await press('Try it');
  const [url] = /http:\/\/localhost:\d+(?= until)/.exec(await editor.terminalText(/The app is at/));
  expect(await (await fetch(`${url}/src/Budget.tsx`)).text()).toContain(' budget');
  await editor.screenshot('reading-try');
  await page.bringToFront();
  await editor.palette('Terminal: Kill the Active Terminal Instance');
  await eventually(() =>
    fetch(url).then(
      () => 'running',
      () => 'stopped',
    ),
  ).toBe('stopped');

  await press('Open a pull request');
  await editor.dialog.getByText('Push screen to origin?').waitFor();
  await editor.screenshot('reading-push');
  await editor.answer('Push to origin');
  await editor.notification('Pushed screen to origin').getByRole('button', { name: 'Copy the description' }).click();
  await editor.clipboard(/What changes.*Screen.*Evidence.*Opened in a browser/s);
  expect(remote.git('show', 'screen:src/Budget.tsx')).toContain('{name} budget');
});
