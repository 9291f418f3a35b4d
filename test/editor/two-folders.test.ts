import { expect, test } from 'vitest';
import { cockpit } from '../support/cli';
import { makeCockpit } from '../support/make-cockpit.mjs';
import { folder, repository } from '../support/sandbox';
import { editorFixture, eventually } from './fixture';

const BLOCKED = 'VERDICT: BLOCKED, which database?\n\nUNVERIFIED\nAll.\n';
const desk = folder();
const [shop, blog] = ['shop', 'blog'].map((name) => folder({}, desk.at(name)));

const fixture = editorFixture(() => {
  makeCockpit(shop.root, 2);
  shop.commit('Add the till', { 'till.js': 'exports.till = 0;\n' });
  blog.write({ 'post.js': 'exports.post = 0;\n' });
  repository({}, blog.root);
  desk.write({ 'both.code-workspace': JSON.stringify({ folders: [{ path: 'shop' }, { path: 'blog' }] }) });
  return { project: shop, folder: desk.at('both.code-workspace'), settings: { 'git.enabled': false } };
});

/** Leaves a writer's run in the project that can be continued, or undone. */
async function blockedIn(project, task) {
  fixture.codex.script([{ write: project.at('new.js'), content: 'exports.a = 1;\n' }, { text: BLOCKED }]);
  const args = ['implement', task, '--backend', 'codex', '--gate', 'true', '--yes', '--json'];
  expect((await cockpit(args, { cwd: project.root, env: fixture.env })).json.changedFiles).toEqual(['new.js']);
}

const title = () => fixture.editor.page.locator('.quick-input-title:visible');
const showsTitle = (text) => eventually(() => title().allInnerTexts()).toEqual([expect.stringMatching(text)]);

async function dismiss() {
  await fixture.editor.page.keyboard.press('Escape');
  await title().waitFor({ state: 'hidden' });
}

test('with a file of one folder open, no command acts on the other unasked', async () => {
  const { editor } = fixture;
  await blockedIn(shop, 'Count the stock');
  await editor.openFile(blog.at('post.js'));
  for (const [command, question] of [
    ['Undo run', 'Which run?'],
    ['Continue the slice', 'Which run?'],
    ['New prompt', 'Which cockpit?'],
    ['Close session', 'Which cockpit?'],
    ['Run the queue', 'Which cockpit?'],
  ]) {
    await editor.palette(`Cockpit: ${command}`);
    await showsTitle(question);
    expect(await editor.pickRows.allInnerTexts()).toEqual([expect.stringContaining('shop')]);
    if (command === 'Continue the slice') await editor.screenshot('two-folders-which-run');
    await dismiss();
  }
  expect(await fixture.runs()).toHaveLength(1);
});

test("the open file's folder is taken, and each later question names it", async () => {
  const { editor } = fixture;
  await blockedIn(blog, 'Sort the posts');
  await editor.palette('Cockpit: Undo run');
  await showsTitle(/^blog: .*Sort the posts/);
  await editor.screenshot('two-folders-undo');
  await editor.page.keyboard.press('Enter');
  await eventually(() => blog.has('new.js')).toBe(false);
  expect(shop.has('new.js')).toBe(true);

  await editor.pageText(/restored/);
  await editor.closeEditors();
  await editor.openFile(shop.at('till.js'));
  await editor.palette('Cockpit: Second opinion');
  await showsTitle(/^shop: /);
  await dismiss();
});

test('with no file open it asks, and offers a folder that has no cockpit', async () => {
  const { editor } = fixture;
  await editor.closeEditors();
  await editor.palette('Cockpit: Verify: run the tests and other gates');
  await showsTitle('In which folder?');
  expect(await editor.pickRows.allInnerTexts()).toEqual(['shop', 'blog'].map((name) => expect.stringContaining(name)));
  await dismiss();

  await editor.palette('Cockpit: Continue the slice');
  await editor.pick(/Count the stock.*shop/s);
  await showsTitle(/^shop: /);
  await dismiss();
});
