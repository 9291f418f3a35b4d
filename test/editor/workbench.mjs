// What a person sees and does in the editor, found by role and label wherever the editor gives one.
import fs from 'node:fs';
import path from 'node:path';
import { until } from '../support/until.mjs';

/** Long, since a busy machine is slow. COCKPIT_TEST_PATIENCE shortens it, in seconds, while a test is being written. */
export const PATIENCE_MS = 1000 * (process.env.COCKPIT_TEST_PATIENCE ?? 60);
const BRIEFLY = { timeout: 5000 };
const SCREENSHOTS = path.resolve(import.meta.dirname, '../.artifacts');
const { contributes } = JSON.parse(fs.readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const THEMES = {
  dark: ['Dark Modern', 'vs-dark'],
  light: ['Light Modern', 'vs'],
  contrast: ['Dark High Contrast', 'hc-black'],
};

export function workbench(page) {
  const input = page.locator('.quick-input-widget .quick-input-box input');
  const pickRows = page.locator('.quick-input-list .monaco-list-row');
  const rowNamed = (label) => {
    // The highlighted start of a longer name would also pass for the exact text.
    const whole = new RegExp(`^${label.replace(/[^\w ]/g, '\\$&')}$`);
    return pickRows.filter({ has: page.locator('.label-name', { hasText: whole }) }).first();
  };
  const textEditor = (file, state = '') =>
    page.locator(`.editor-instance .monaco-editor${state}[data-uri${file && `$="${file}"`}]:visible`).first();

  /**
   * Opens a pick until the row has been clicked: a command or a file may become known after the list was made, and
   * whatever takes the keyboard closes the list.
   */
  async function quickAccess(text, row, toBeListed = BRIEFLY, then = undefined) {
    await until(async () => {
      try {
        await page.keyboard.press('F1');
        await input.fill(text, BRIEFLY);
        await row.waitFor(toBeListed);
        await row.click(BRIEFLY);
        if (!then) return true;
        await page.locator('.quick-input-title', { hasText: 'More commands' }).waitFor(BRIEFLY);
        await input.fill(then, BRIEFLY);
        await rowNamed(then).click(BRIEFLY);
        return true;
      } catch {
        await page.keyboard.press('Escape');
        // A webview may be swallowing the key.
        await page.locator('.part.statusbar').click({ position: { x: 700, y: 5 } });
        return false;
      }
    }, `"${text}" to be offered`);
  }

  const editor = {
    page,
    ready: () => page.locator('.monaco-workbench .statusbar-item').first().waitFor({ timeout: 120_000 }),
    /** Ours are named "Cockpit: TITLE" here, and are found in the palette or under More commands. */
    palette(label) {
      const title = /^Cockpit: (.*)/.exec(label)?.[1];
      const own = contributes.commands.find((each) => each.title === title);
      const isMore = contributes.menus.commandPalette.some(
        ({ command, when }) => command === own?.command && when === 'false',
      );
      const listed = isMore
        ? 'Harness Cockpit: More commands…'
        : title
          ? `${own?.category ?? 'Harness Cockpit'}: ${title}`
          : label;
      // Commands need no search, so one that is not listed at once will not be.
      return quickAccess(`>${listed}`, rowNamed(listed), { timeout: 1500 }, isMore && title);
    },
    async openFile(file) {
      await quickAccess(file, pickRows.filter({ hasText: path.basename(file) }).first());
      await editor.typingIn(file);
    },
    /** A tab shows before its text has loaded, and the text before it has the keyboard. */
    showing: (file) => textEditor(file).waitFor(),
    typingIn: (file) => textEditor(file, '.focused').waitFor(),
    typingInTerminal: () => page.locator('.xterm.focus:visible').waitFor(),
    async goToLine(line) {
      await quickAccess(`:${line}`, pickRows.filter({ hasText: new RegExp(`go to line ${line}\\b`, 'i') }));
      await editor.cursorAt(line);
      await editor.typingIn('');
    },
    async closeEditors() {
      await editor.palette('View: Close All Editors');
      await page.locator('.editor-group-container .tab').first().waitFor({ state: 'detached' });
    },
    /** Opens the list with this fix at its top. The editor drops the request when diagnostics change under it. */
    quickFixes(first) {
      const row = page.locator('.action-widget .monaco-list-row.focused', { hasText: first });
      return retried(`the quick fix "${first}"`, async () => {
        await page.keyboard.press('Escape');
        await editor.palette('Quick Fix...');
        await row.waitFor(BRIEFLY);
      });
    },
    openSidebar: () => editor.palette('Cockpit: Focus on Runs View'),
    pickRows,
    async pick(text) {
      const row = pickRows.filter({ hasText: text }).first();
      await row.waitFor();
      // A tooltip that has opened under the resting pointer would cover the row for good.
      await page.mouse.move(0, 0);
      await row.click();
    },
    /** Answers the input box that has this title. */
    async type(title, text) {
      await page.locator('.quick-input-title', { hasText: title }).waitFor();
      await input.fill(text);
      await input.press('Enter');
    },
    dialog: page.locator('.monaco-dialog-box'),
    answer: (name) => editor.dialog.getByRole('button', { name }).click(),
    notification: (text) => page.locator('.notification-toast .notification-list-item', { hasText: text }).last(),
    lens: (text) => page.locator('.codelens-decoration a:visible', { hasText: text }).last(),
    row: (name) => page.getByRole('treeitem', { name }).first(),
    /** For a button that shows only under the pointer. A list that changes may move its row away from there. */
    pressOnHover: (area, name, holder = area) =>
      retried(`"${name}" to be pressed`, async () => {
        await area.hover(BRIEFLY);
        await holder.getByRole('button', { name }).click(BRIEFLY);
      }),
    press: (name) => editor.webview().getByRole('button', { name }).first().click(),
    webview: () => page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame'),
    /** The editor hears late that a page has the focus, and would then take it from code that a button has opened. */
    async enterVerdict() {
      await editor.webview().locator('h1').click();
      await page.locator('.editor-group-container.active .tab.active', { hasText: 'Verdict' }).waitFor();
    },
    /** Waits for the visible page to hold each of the texts and patterns at once, and gives all that it says. */
    pageText: (...wanted) =>
      shows(() => editor.webview().locator('main').innerText({ timeout: 2000 }), wanted, 'the page'),
    /** The rows on screen: no scrollback, and long lines wrapped. */
    terminalText: (...wanted) =>
      shows(
        async () => {
          const rows = await page.locator('.xterm-rows:visible > div').allTextContents();
          return rows.map((row) => row.replaceAll('\u00a0', ' ').trimEnd()).join('\n');
        },
        wanted,
        'the terminal',
      ),
    clipboard: (...wanted) => shows(() => page.evaluate(() => navigator.clipboard.readText()), wanted, 'the clipboard'),
    cursorAt: (line) => page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor(),
    async problems(...wanted) {
      await editor.palette('Problems: Focus on Problems View');
      return shows(() => page.locator('.markers-panel').innerText(), wanted, 'Problems');
    },
    async reload() {
      await Promise.all([page.waitForEvent('load'), editor.palette('Developer: Reload Window')]);
      await editor.ready();
    },
    async theme(name) {
      const [label, kind] = THEMES[name];
      await editor.palette('Preferences: Color Theme');
      await pickRows.filter({ hasText: 'Modern' }).first().waitFor();
      await input.fill(label);
      await pickRows
        .filter({ has: page.getByText(label, { exact: true }) })
        .first()
        .click();
      await page.locator(`.monaco-workbench.${kind}`).waitFor();
    },
    async hidePanel() {
      await page.locator('.part.panel').waitFor();
      await editor.palette('View: Toggle Panel Visibility');
      await page.locator('.part.panel').waitFor({ state: 'hidden' });
    },
    /** Kept in test/.artifacts, for a person to look at. */
    async screenshot(name) {
      await page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`) });
    },
  };
  return editor;
}

/** Does again what the editor may undo by itself, as a person would. */
function retried(what, act) {
  const succeeds = () =>
    act().then(
      () => true,
      () => false,
    );
  return until(succeeds, what, PATIENCE_MS);
}

async function shows(read, wanted, where) {
  let text = '';
  const matches = async () => {
    text = await read().catch(() => text);
    return wanted.every((each) => (typeof each === 'string' ? text.includes(each) : each.test(text)));
  };
  await until(matches, `${where} to show ${wanted.join(' and ')}`, PATIENCE_MS).catch((error) => {
    throw new Error(`${error.message}. It shows:\n${text}`);
  });
  return text;
}
